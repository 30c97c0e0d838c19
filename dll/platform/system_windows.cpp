#include <malloc.h>
#include <windows.h>

#include <bit>

#include "platform/system.h"

namespace graft::platform {

bool process_is_exiting() noexcept {
  using Query = BOOLEAN(NTAPI*)();
  static const auto query =
      reinterpret_cast<Query>(find_symbol(GetModuleHandleW(L"ntdll"), "RtlDllShutdownInProgress"));
  return query && query();
}

void pin_module() noexcept {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&pin_module), &self);
}

void* open_driver() noexcept {
  DWORD dialogs = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &dialogs);
  HMODULE library = LoadLibraryExW(L"nvcuda.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  SetThreadErrorMode(dialogs, nullptr);
  return library;
}

void* find_symbol(void* library, const char* name) noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// The C runtime's getenv keeps a copy that misses what a host with another runtime sets.
std::string environment(const char* name) {
  std::string value(GetEnvironmentVariableA(name, nullptr, 0), '\0');
  value.resize(GetEnvironmentVariableA(name, value.data(), static_cast<DWORD>(value.size())));
  return value;
}

// Asked once: under Wine, threads that ask together can be told 0.
std::int64_t physical_memory() noexcept {
  static const std::int64_t bytes = [] {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return static_cast<std::int64_t>(status.ullTotalPhys);
  }();
  return bytes;
}

int allowed_processors() noexcept {
  DWORD_PTR allowed = 0, all = 0;
  return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) ? std::popcount(allowed) : 0;
}

std::byte* allocate_aligned(std::int64_t bytes) noexcept {
  return static_cast<std::byte*>(_aligned_malloc(static_cast<std::size_t>(bytes), 64));
}

void free_aligned(std::byte* memory) noexcept { _aligned_free(memory); }

}  // namespace graft::platform
