#include "support/library.h"

#include <cstdlib>

#include "library_path.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#endif

constexpr std::size_t page = 4096;

std::filesystem::path program_folder() { return library_beside_program().parent_path(); }

bool is_proxy() { return std::filesystem::exists(library_path().replace_filename("graft-helper.exe")); }

#ifdef _WIN32

std::filesystem::path library_path() {
  const wchar_t* named = _wgetenv(L"GRAFT_LIBRARY");
  return named ? std::filesystem::absolute(named) : library_beside_program();
}

void* open_module(const std::filesystem::path& path) { return LoadLibraryW(path.c_str()); }
void close_module(void* module) { FreeLibrary(static_cast<HMODULE>(module)); }
bool is_loaded(const std::filesystem::path& path) { return GetModuleHandleW(path.c_str()) != nullptr; }

unsigned char* bytes_before_a_trap(std::size_t count) {
  const std::size_t usable = (count / page + 1) * page;
  void* memory = VirtualAlloc(nullptr, usable + page, MEM_RESERVE, PAGE_NOACCESS);
  return static_cast<unsigned char*>(VirtualAlloc(memory, usable, MEM_COMMIT, PAGE_READWRITE)) + usable - count;
}

#else

std::filesystem::path library_path() {
  const char* named = std::getenv("GRAFT_LIBRARY");
  return named ? named : library_beside_program();
}

void* open_module(const std::filesystem::path& path) { return dlopen(path.c_str(), RTLD_NOW); }
void close_module(void* module) { dlclose(module); }
bool is_loaded(const std::filesystem::path& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr; }

unsigned char* bytes_before_a_trap(std::size_t count) {
  const std::size_t usable = (count / page + 1) * page;
  void* memory = mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, usable, PROT_READ | PROT_WRITE);
  return static_cast<unsigned char*>(memory) + usable - count;
}

#endif
