// Errors, devices, and the lives of handles on many threads.
#include <array>
#include <atomic>
#include <thread>

#include "../dll/abi/key_ring.h"
#include "support/formula.h"

using std::vector;

TEST_CASE("A handle that is stale, foreign or of another kind is an error", "[handles]") {
  Rig rig(EACH_DEVICE);
  Rig other(GRAFT_DEVICE_CPU);
  graft_array array = rig.array<u8>({1});
  graft_array view = slice(array, 0, 0, 1);
  CHECK(reinterpret_cast<std::uintptr_t>(view) < 0x80000000);
  FAILS(try_formula(other, "a", {{"a", array}}), GRAFT_ERROR_HANDLE, "another context");
  FAILS(graft_context_wait(reinterpret_cast<graft_context>(array)), GRAFT_ERROR_HANDLE,
        "is a graft_array, but must be a graft_context");
  FAILS(graft_array_fill(nullptr, 0), GRAFT_ERROR_HANDLE, "graft_array_fill: array is null");
  FAILS(graft_array_fill(reinterpret_cast<graft_array>(&rig), 0), GRAFT_ERROR_HANDLE, "not a live handle");
  OK(graft_release(array));
  FAILS(graft_release(array), GRAFT_ERROR_HANDLE, "not a live handle");
  OK(graft_release(nullptr));
  CHECK(values_of<u8>(view) == vector<u8>{1});
}

TEST_CASE("Children keep their context alive; closing it or shutting down frees them", "[handles]") {
  const graft_device device = EACH_DEVICE;
  const bool shuts_down = GENERATE(false, true);
  graft_context context = nullptr;
  graft_array array = nullptr;
  OK(graft_context_create(device, &context));
  OK(graft_array_create(context, GRAFT_I32, nullptr, 0, &array));
  OK(graft_release(context));
  OK(graft_array_fill(array, 7));
  CHECK(values_of<i32>(array) == vector<i32>{7});
  OK(graft_array_context(array, &context));
  OK(shuts_down ? graft_shutdown() : graft_context_close(context));

  Rig later(device);
  CHECK(values_of<i32>(later.array<i32>({8})) == vector<i32>{8});
  FAILS(graft_array_fill(array, 7), GRAFT_ERROR_HANDLE, "not a live handle");
  FAILS(graft_context_wait(context), GRAFT_ERROR_HANDLE, "not a live handle");
}

// The library's own ring takes minutes to go round.
TEST_CASE("Keys that go round pass over those that are live, or closed and not yet released", "[handles]") {
  using graft::abi::first_key;
  using graft::abi::Key;
  graft::abi::KeyRing ring(first_key + 9, 2);
  const auto take = [&](int count) {
    vector<Key> keys(count);
    for (Key& key : keys) key = ring.take([](Key taken) { return taken == first_key + 7; }) - first_key;
    return keys;
  };
  ring.reserve(first_key + 1);
  ring.reserve(first_key + 2);
  CHECK(take(8) == vector<Key>{0, 3, 4, 5, 6, 8, 9, 0});
  ring.release(first_key + 1);
  CHECK(take(2) == vector<Key>{1, 3});
  for (const Key key : {3, 4, 5}) ring.reserve(first_key + key);
  CHECK(take(8) == vector<Key>{6, 8, 9, 0, 1, 2, 3, 6});
}

TEST_CASE("The last error belongs to its thread, and survives being read into a short buffer", "[handles]") {
  FAILS(graft_context_create(-9, nullptr), GRAFT_ERROR_ARGUMENT, "graft_context_create");
  const std::string whole = last_error();
  std::thread([] { graft_context_wait(nullptr); }).join();
  std::array<char, 8> start{};
  graft_int32 length = 0;
  CHECK(graft_last_error(start.data(), 6, &length) == GRAFT_ERROR_BUFFER);
  CHECK(start.data() == std::string("graft"));
  CHECK(length == std::ssize(whole));
  OK(graft_last_error(nullptr, 0, &length));
  CHECK(last_error() == whole);
}

TEST_CASE("Devices describe themselves, and AUTO can say why it chose the CPU", "[handles]") {
  graft_int32 major = 0;
  graft_int32 count = -1;
  OK(graft_version(&major, nullptr, nullptr));
  CHECK(major == GRAFT_VERSION_MAJOR);
  OK(graft_device_count(&count));
  i64 memory = 0;
  OK(graft_device_property(EACH_DEVICE, GRAFT_PROPERTY_MEMORY, &memory));
  CHECK(memory > 1 << 28);
  graft_context context = nullptr;
  CHECK(graft_context_create(count, &context) >= GRAFT_ERROR_NO_DRIVER);
  if (count > 0 || std::getenv("GRAFT_DEVICE")) return;
  const Rig rig(GRAFT_DEVICE_AUTO);
  std::array<char, 512> reason{};
  OK(graft_context_fallback_reason(rig.context(), reason.data(), reason.size(), nullptr));
  CHECK_THAT(reason.data(), Catch::Contains("NVIDIA driver"));
}

TEST_CASE("Threads that share a context get their own results", "[handles]") {
  const Rig rig(EACH_DEVICE);
  std::atomic<int> right = 0;
  const auto work = [&](int number) {
    const i64 count = 300'000;
    const vector<i32> mine(count, number);
    graft_array array = nullptr;
    graft_formula total = nullptr;
    graft_array_create(rig.context(), GRAFT_I32, &count, 1, &array);
    graft_formula_create(rig.context(), "sum(a + 1)", &total);
    for (int round = 0; round < 10; ++round) {
      graft_array result = nullptr;
      i64 sum = 0;
      graft_array_upload(array, mine.data(), count * 4, nullptr, 0);
      graft_formula_apply(total, &array, 1, nullptr, &result);
      graft_array_download(result, &sum, 8, nullptr, 0);
      right += sum == count * (number + 1) && graft_release(result) == GRAFT_OK;
    }
  };
  {
    vector<std::jthread> threads(20);
    for (int number = 0; std::jthread & thread : threads) thread = std::jthread(work, number++);
  }
  CHECK(right == 200);
}

TEST_CASE("Downloading and releasing during a shutdown give the right data or a status", "[handles]") {
  const graft_device device = EACH_DEVICE;
  const vector<f32> sent = ramp<f32>(1 << 20);
  for (int round = 0; round < 4; ++round) {
    graft_context context = nullptr;
    graft_array array = nullptr;
    const i64 count = std::ssize(sent);
    OK(graft_context_create(device, &context));
    OK(graft_array_create(context, GRAFT_F32, &count, 1, &array));
    OK(graft_array_upload(array, sent.data(), count * 4, nullptr, 0));
    vector<f32> received(sent.size());
    graft_status status = GRAFT_OK;
    {
      const std::jthread downloading(
          [&] { status = graft_array_download(array, received.data(), count * 4, nullptr, 0); });
      std::this_thread::sleep_for(std::chrono::microseconds(300 * round));
      const std::jthread releasing([&] { graft_release(array); });
      OK(graft_shutdown());
    }
    CHECK((status == GRAFT_OK ? received == sent : status == GRAFT_ERROR_HANDLE || status == GRAFT_ERROR_DEVICE_LOST));
  }
}
