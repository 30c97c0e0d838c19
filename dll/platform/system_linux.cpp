#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "platform/system.h"

namespace graft::platform {

// Threads live on while exit handlers run, and the library has no static destructors, so calls stay safe.
bool process_is_exiting() noexcept { return false; }

// Linking with -z nodelete has done it.
void pin_module() noexcept {}

void* open_driver() noexcept { return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::int64_t physical_memory() noexcept { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int allowed_processors() noexcept {
  cpu_set_t allowed;
  return sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
}

std::byte* allocate_aligned(std::int64_t bytes) noexcept {
  constexpr std::int64_t huge_page = 2 << 20;
  const bool huge = bytes >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : 64, bytes) != 0) return nullptr;
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

void free_aligned(std::byte* memory) noexcept { std::free(memory); }

}  // namespace graft::platform
