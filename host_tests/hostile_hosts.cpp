// Hosts that trap, have little stack, unload the library or exit in the middle. Those with hidden tags each need a
// process of their own.
#include <pthread.h>
#include <xmmintrin.h>

#include <clocale>
#include <latch>
#include <thread>

#include "self_tests.h"
#include "support/formula.h"
#include "support/library.h"

using std::vector;

namespace {

// Empty if it passes.
std::string failure_of(const SelfTest& test, graft_device device) {
  try {
    const f64 result = test.compute(graft::Context(static_cast<graft::Device>(device)));
    return result == Approx(test.expected) ? "" : test.family + (" gave " + std::to_string(result));
  } catch (const graft::Error& error) {
    return error.what();
  }
}

struct FloatState {
  unsigned sse;
  unsigned short x87;

  static FloatState current() {
    FloatState state{_mm_getcsr()};
    __asm__ volatile("fnstcw %0" : "=m"(state.x87));
    return state;
  }
  void install() const {
    _mm_setcsr(sse);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
  }
  bool operator==(const FloatState&) const = default;
};

// Work that is still queued, on a GPU, when this returns.
graft_array leave_work_pending(i64 count = 1 << 20) {
  graft_context context = nullptr;
  graft_array array = nullptr;
  OK(graft_context_create(GRAFT_DEVICE_AUTO, &context));
  OK(graft_array_create(context, GRAFT_F32, &count, 1, &array));
  for (int times = 0; times < 20; ++times) OK(graft_array_fill(array, times));
  OK(graft_release(context));
  return array;
}

void* plugin_holding(graft_array array, graft_status second_release) {
  void* plugin = open_module(program_folder() / "plugin.module");
  REQUIRE(plugin);
  using Hold = void (*)(graft_loader_entry, void*, graft_status);
  reinterpret_cast<Hold>(graft_loader_find(plugin, "hold_until_unloaded"))(
      graft_loader_find(open_module(library_path()), "graft_release"), array, second_release);
  return plugin;
}

}  // namespace

TEST_CASE("A host with floating-point traps on gets the usual results, and its state back", "[hosts]") {
  Rig rig(EACH_DEVICE);
  graft_formula formula = nullptr;
  graft_array values = rig.array(vector<f32>(500'000, 1e-40F));
  OK(make_formula(rig,
                  "a = 1 / zero + sqrt(zero - 1) + 1 / (a * 0); out = count(isnan(a) && u8(zero + 2.5) == 2 && b > 0)",
                  {{"a", values}, {"b", values}, {"zero", 0.0}}, &formula));
  const FloatState usual = FloatState::current();
  // Traps as in Delphi, and also rounding upwards, single precision and denormals taken as zero.
  const FloatState hostile{0xD940, 0x0872};
  hostile.install();
  const graft_status status = graft_formula_run(formula);
  const FloatState after = FloatState::current();
  usual.install();
  OK(status);
  CHECK((after == hostile));
  CHECK(values_of<i64>(output(formula)) == vector<i64>{500'000});
}

TEST_CASE("Every family works on a stack of 256 KiB", "[hosts]") {
  struct Job {
    graft_device device;
    std::string failed;
  } job{EACH_DEVICE};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  const auto work = [](void* argument) -> void* {
    Job& given = *static_cast<Job*>(argument);
    for (const SelfTest& test : self_tests()) given.failed += failure_of(test, given.device);
    std::string deep = "1";
    for (int depth = 0; depth < 64; ++depth) deep.insert(0, "0 || 1 && 1 < (1 << 1 + 1 * -1 ** ") += ")";
    if (graft::Context(graft::Device::cpu).evaluate(deep, {}).scalar<int>() != 0) given.failed += deep;
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, work, &job) == 0);
  pthread_join(thread, nullptr);
  INFO(job.failed);
  CHECK(job.failed.empty());
}

TEST_CASE("Short threads that each hit an error get their own message", "[.short-threads]") {
  int right = 0;
  for (int number = 0; number < 10'000; ++number) {
    std::thread([&] {
      right += graft_context_create(-4 - number, nullptr) == GRAFT_ERROR_ARGUMENT &&
               last_error().starts_with("graft_context_create");
    }).join();
  }
  CHECK(right == 10'000);
}

TEST_CASE("A decimal-comma locale changes nothing", "[.locale]") {
  REQUIRE((std::setlocale(LC_ALL, "de_DE.UTF-8") || std::setlocale(LC_ALL, "German")));
  REQUIRE(*std::localeconv()->decimal_point == ',');
  Rig rig(EACH_DEVICE);
  CHECK(evaluate<f32>(rig, "a * 1.5 + 2.5e-1", {{"a", rig.array<f32>({1})}}) == vector<f32>{1.75});
  FAILS(graft_context_set_launch_time(rig.context(), 1234.5), GRAFT_ERROR_ARGUMENT, "1234.5");
}

TEST_CASE("32 threads can race to make the first call", "[.race]") {
  vector<std::string> failures(32);
  std::latch start(32);
  {
    vector<std::jthread> threads(32);
    for (std::size_t number = 0; number < threads.size(); ++number) {
      threads[number] = std::jthread([&, number] {
        start.arrive_and_wait();
        failures[number] = failure_of(self_tests()[number % self_tests().size()], GRAFT_DEVICE_AUTO);
      });
    }
  }
  CHECK(failures == vector<std::string>(32));
}

TEST_CASE("The library can be loaded and unloaded again and again, and the host exit with live handles", "[.unload]") {
  const auto reload = [] {
    void* library = open_module(library_path());
    close_module(library);
    close_module(library);  // The reference that graft_load took.
    OK(graft_load(library_path().c_str()));
  };
  // Until the first context, it really is unloaded.
  for (int cycle = 0; cycle < 1000; ++cycle) {
    reload();
    REQUIRE(graft_version(nullptr, nullptr, nullptr) == GRAFT_OK);
  }
  // From then on it stays, with its threads and its handles.
  for (int cycle = 0; cycle < 1000; ++cycle) {
    graft_array array = leave_work_pending(cycle % 100 == 0 ? 1 << 20 : 1000);
    reload();
    OK(graft_release(array));
  }
  leave_work_pending();
  reload();
}

TEST_CASE("Another library's destructor can release handles, when it is unloaded and at exit", "[.plugin]") {
  graft_array array = leave_work_pending();
  close_module(plugin_holding(array, GRAFT_ERROR_HANDLE));
  FAILS(graft_array_fill(array, 0), GRAFT_ERROR_HANDLE, "not a live handle");
#ifdef _WIN32
  plugin_holding(leave_work_pending(), GRAFT_OK);  // At exit, releasing does nothing.
#else
  plugin_holding(leave_work_pending(), GRAFT_ERROR_HANDLE);
#endif
}

#ifdef __i386__
TEST_CASE("A Win32 caller's stack may be aligned to only 4 bytes", "[hosts]") {
  Rig rig(EACH_DEVICE);
  const int misalignment = GENERATE(0, 4, 8, 12);
  graft_array array = rig.empty(GRAFT_F32, {300'000});
  const auto transfer = [&](const char* name, vector<f32>& data) {
    const std::array<u32, 6> words{reinterpret_cast<u32>(array), reinterpret_cast<u32>(data.data()), 4 * data.size()};
    auto status = reinterpret_cast<graft_status>(graft_loader_find(open_module(library_path()), name));
    const u32* from = words.data();
    int offset = misalignment;
    __asm__ volatile(
        "mov %%esp, %%esi; and $-16, %%esp; sub %%ecx, %%esp\n"
        "push 20(%%edx); push 16(%%edx); push 12(%%edx); push 8(%%edx); push 4(%%edx); push (%%edx)\n"
        "call *%%eax; mov %%esi, %%esp"
        : "+a"(status), "+c"(offset), "+d"(from)
        :
        : "esi", "memory", "cc");
    return status;
  };
  vector<f32> sent = ramp<f32>(300'000), received(sent.size());
  OK(transfer("graft_array_upload", sent));
  OK(transfer("graft_array_download", received));
  CHECK((received == sent));
}
#endif

TEST_CASE("100,000 frames leave memory flat", "[.endurance]") {
  const graft::Context context;
  const vector<u8> pixels(64 * 64, 3);
  const auto frame = [&] {
    return context.evaluate("sum(a)", {{"a", context.upload(pixels, {64, 64}).box(3, 3)}}).scalar<int>();
  };
  frame();
  const i64 allocations = context.usage(graft::Usage::allocations);
  int right = 0;
  for (int number = 0; number < 100'000; ++number) right += frame() == 3 * 64 * 64;
  CHECK(right == 100'000);
  CHECK(context.usage(graft::Usage::allocations) == allocations);
  CHECK(context.usage(graft::Usage::bytes_in_use) == 0);
}
