// How the GPU back end treats the driver. tools/checks/stand_in.sh runs these against the stand-in driver.
#include <cstdlib>

#include "self_tests.h"
#include "support/formula.h"
#include "support/stand_in.h"

using std::vector;

namespace {

constexpr int cuda_out_of_memory = 2;
constexpr int cuda_operating_system = 304;
constexpr int cuda_illegal_address = 700;

// The stand-in skips the kernels, so the answer means nothing.
graft_status exercise(const SelfTest& test) {
  try {
    test.compute(graft::Context(graft::Device::gpu));
    return GRAFT_OK;
  } catch (const graft::Error& error) {
    return static_cast<graft_status>(error.status());
  }
}

}  // namespace

TEST_CASE("The driver is not opened until a GPU is wanted, and then with no dialog", "[.driver-opening]") {
  OK(graft_version(nullptr, nullptr, nullptr));
  const graft::Context cpu(graft::Device::cpu);
  REQUIRE(!is_loaded(driver_file));
  const graft::Context gpu(graft::Device::gpu);
  REQUIRE(is_loaded(driver_file));
#ifdef _WIN32
  CHECK(stand_in().loaded_without_dialogs != 0);
#endif
}

TEST_CASE("Every family keeps the driver's rules", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  for (const SelfTest& test : self_tests()) OK(exercise(test));
  check_clean_shutdown(driver);
}

TEST_CASE("Transfers are ordered, and pin no more than the ring", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  {
    Rig rig(GRAFT_DEVICE_GPU);
    const i64 count = GENERATE(100, (2 << 20) - 1, 25 << 20);
    graft_array array = nullptr;
    OK(graft_array_create(rig.context(), GRAFT_I32, &count, 1, &array));
    vector<i32> sent = ramp<i32>(count);
    OK(graft_array_upload(array, sent.data(), count * 4, nullptr, 0));
    std::ranges::fill(sent, 0);  // The copies are still waiting in the stream.
    CHECK((values_of<i32>(array) == ramp<i32>(count)));
    CHECK(driver.pinned_bytes <= 64 << 20);
  }
  check_clean_shutdown(driver);
}

TEST_CASE("A transfer never waits for another context's work", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context busy(graft::Device::gpu), other(graft::Device::gpu);
  const vector<u8> frame(32 << 20, 7);
  const graft::Array one = busy.upload(vector<u8>{1});
  const graft::Array witness = busy.create_host_array(graft::Type::u8, {1});
  if (driver.pinned_bytes == 0) return;  // Then its copies are not in the background.
  busy.wait();
  u8& seen = *static_cast<u8*>(witness.map());
  seen = 0;
  // The stand-in runs a queue only as far as something waits for it, so this copy shows any wait for the upload.
  one.copy_to(witness);
  const graft::Array waiting = busy.upload(frame);
  CHECK((other.upload(frame).to_vector<u8>() == frame));
  CHECK(seen == 0);
  CHECK(driver.pinned_bytes <= (64 << 20) + 1);
  busy.wait();
  CHECK(seen == 1);
}

TEST_CASE("Contexts share the card's budget, and give up their caches for each other", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context first(graft::Device::gpu), second(graft::Device::gpu);
  const i64 budget = first.usage(graft::Usage::budget), part = budget / 100 * 53;  // Two would fit the card.
  graft_array refused = nullptr;
  {
    const graft::Array held = first.create_array(graft::Type::u8, {part});
    FAILS(graft_array_create(second.handle(), GRAFT_U8, &part, 1, &refused), GRAFT_ERROR_OUT_OF_MEMORY,
          "other contexts on the device use");
  }
  const graft::Array made = second.create_array(graft::Type::u8, {part});
  CHECK(first.usage(graft::Usage::bytes_cached) == 0);
  CHECK(driver.device_bytes <= budget);
}

TEST_CASE("Trimming frees FFT plans, their kernels and the staging slots", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  const graft::Array line = gpu.create_array(graft::Type::c64, {256});
  const StandInControl before = driver;
  for (i64 length = 2; length < 40; ++length) line.slice(0, 0, length).fft();
  CHECK(gpu.usage(graft::Usage::compilations) > 20);
  gpu.wait();
  gpu.trim();
  CHECK(driver.live_objects == before.live_objects);
  CHECK(driver.device_bytes == before.device_bytes);
  CHECK(driver.pinned_bytes == before.pinned_bytes);
}

TEST_CASE("Work is only queued; a fence flushes it", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  const graft::Array frame = gpu.upload(vector<u8>(10'000), {100, 100});
  const auto work = [&] { gpu.evaluate("sum(a)", {{"a", frame.gaussian(2, 2).fft().convert(graft::Type::c128)}}); };
  work();
  const StandInControl before = driver;
  work();
  CHECK(driver.launches > before.launches);
  CHECK(driver.live_objects == before.live_objects);
  CHECK(driver.flushes == before.flushes);
  CHECK(gpu.create_fence().poll());
  CHECK(driver.synchronisations == before.synchronisations);
}

TEST_CASE("A full GPU is trimmed and tried again", "[.stand-in]") {
  StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  gpu.create_array(graft::Type::u8, {1 << 20});
  driver.failure = cuda_out_of_memory;
  driver.failing_call = driver.calls + 1;
  const graft::Array larger = gpu.create_array(graft::Type::u8, {8 << 20});
  CHECK(gpu.usage(graft::Usage::bytes_cached) == 0);
}

TEST_CASE("Failing the Nth driver call gives a status or a recovery, and leaks nothing", "[.driver-failures]") {
  StandInControl& driver = stand_in();
  OK(exercise(self_tests().front()));
  driver.failure = GENERATE(cuda_out_of_memory, cuda_operating_system);
  driver.keeps_failing = GENERATE(0, 1);
  for (const SelfTest& test : self_tests()) {
    for (int call = 1;; ++call) {
      CAPTURE(test.family, call, driver.failure, driver.keeps_failing);
      driver.failing_call = INT64_MAX;
      check_clean_shutdown(driver);
      driver.failing_call = driver.calls + call;
      const graft_status status = exercise(test);
      if (driver.calls < driver.failing_call) break;
      REQUIRE((status == GRAFT_OK || status == GRAFT_ERROR_OUT_OF_MEMORY || status == GRAFT_ERROR_DRIVER));
    }
  }
  driver.failing_call = INT64_MAX;
}

// FATAL_ERROR may name the driver's error.
TEST_CASE("A lost device stays lost, and releasing still works", "[.driver-loss]") {
  StandInControl& driver = stand_in();
  graft_context context = nullptr;
  graft_array array = nullptr;
  OK(graft_context_create(GRAFT_DEVICE_GPU, &context));
  OK(graft_array_create(context, GRAFT_F32, nullptr, 0, &array));
  OK(graft_array_fill(array, 1));
  const char* fatal = std::getenv("FATAL_ERROR");
  driver.failure = fatal ? std::stoi(fatal) : cuda_illegal_address;
  driver.failing_call = driver.calls + 1;
  const std::string code = "(" + std::to_string(driver.failure) + ")";
  FAILS(graft_context_wait(context), GRAFT_ERROR_DEVICE_LOST, code);
  for (const SelfTest& test : self_tests()) CHECK(exercise(test) == GRAFT_ERROR_DEVICE_LOST);
  FAILS(graft_array_fill(array, 1), GRAFT_ERROR_DEVICE_LOST, code);
  OK(graft_release(array));
  check_clean_shutdown(driver);
}

// EXPECTED_STATUS and EXPECTED_WORDS come with the profile.
TEST_CASE("A GPU that cannot be used is explained, and AUTO takes the CPU", "[.unusable]") {
  const char* status = std::getenv("EXPECTED_STATUS");
  const char* words = std::getenv("EXPECTED_WORDS");
  REQUIRE((status && words));
  graft_context context = nullptr;
  FAILS(graft_context_create(GRAFT_DEVICE_GPU, &context), std::stoi(status), words);
  const graft::Context automatic;
  CHECK(automatic.device() == graft::Device::cpu);
  CHECK_THAT(automatic.fallback_reason(), Catch::Contains(words));
}
