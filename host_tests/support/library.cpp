#include "support/library.h"

#include <cstdlib>

#include "library_path.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

std::filesystem::path program_folder() { return library_beside_program().parent_path(); }

bool is_proxy() { return std::filesystem::exists(library_path().replace_filename("graft-helper.exe")); }

#ifdef _WIN32

std::filesystem::path library_path() {
  const wchar_t* named = _wgetenv(L"GRAFT_LIBRARY");
  return named ? std::filesystem::absolute(named) : library_beside_program();
}

void* open_module(const std::filesystem::path& path) { return LoadLibraryW(path.c_str()); }
void close_module(void* module) { FreeLibrary(static_cast<HMODULE>(module)); }

#else

std::filesystem::path library_path() {
  const char* named = std::getenv("GRAFT_LIBRARY");
  return named ? named : library_beside_program();
}

void* open_module(const std::filesystem::path& path) { return dlopen(path.c_str(), RTLD_NOW); }
void close_module(void* module) { dlclose(module); }

#endif
