#include "support/library.h"

#include <cstdlib>

#ifdef _WIN32
#include <windows.h>

std::filesystem::path program_folder() {
  std::wstring path(32768, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return std::filesystem::path(path).parent_path();
}

std::filesystem::path library_path() {
  const wchar_t* named = _wgetenv(L"GRAFT_LIBRARY");
  return named ? named : program_folder() / "graft.dll";
}

#else

std::filesystem::path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::filesystem::path library_path() {
  const char* named = std::getenv("GRAFT_LIBRARY");
  return named ? named : program_folder() / "libgraft.so";
}

#endif

bool is_proxy() { return std::filesystem::exists(library_path().replace_filename("graft-helper.exe")); }
