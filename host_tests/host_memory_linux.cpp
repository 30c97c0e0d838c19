// Fails the library's Nth host allocation, by standing in for malloc. A sanitiser has a malloc of its own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <dlfcn.h>

#include <atomic>

#include "self_tests.h"
#include "support/library.h"
#include "support/rig.h"

extern "C" void* __libc_malloc(std::size_t bytes);

namespace {

std::atomic<i64> allocations_left = -1;
std::uintptr_t library_start = 0, library_end = 0;

void find_library() {
  Dl_info found{};
  const auto inside = reinterpret_cast<char*>(graft_loader_find(open_module(library_path()), "graft_version"));
  dladdr(inside, &found);
  const void* start = found.dli_fbase;
  library_start = reinterpret_cast<std::uintptr_t>(start);
  library_end = library_start;
  while (dladdr(reinterpret_cast<void*>(library_end), &found) != 0 && found.dli_fbase == start) library_end += 4096;
}

}  // namespace

extern "C" void* malloc(std::size_t bytes) {
  const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  return caller >= library_start && caller < library_end && allocations_left.fetch_sub(1) == 0 ? nullptr
                                                                                               : __libc_malloc(bytes);
}

TEST_CASE("Failing the Nth host allocation gives a status or a recovery, and leaks no array", "[.host-failures]") {
  find_library();
  const graft::Context context(static_cast<graft::Device>(EACH_DEVICE));
  for (const SelfTest& test : self_tests()) {
    // The first runs also parse and compile. Whatever is done by then, every allocation of a last run is failed.
    i64 failures = 0;
    for (bool reached = true; reached; ++failures) {
      CAPTURE(test.family, failures);
      allocations_left = failures;
      try {
        test.compute(context);
      } catch (const graft::Error& error) {
        REQUIRE(error.status() == graft::Status::out_of_memory);
      }
      reached = allocations_left.exchange(-1) < 0;
      context.trim();
      REQUIRE(context.usage(graft::Usage::bytes_in_use) == 0);
    }
    CHECK(failures > 10);
    if (context.device() == graft::Device::cpu) CHECK(test.compute(context) == Approx(test.expected));
  }
}

#endif
