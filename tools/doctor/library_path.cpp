#include "library_path.h"

#ifdef _WIN32
#include <windows.h>

std::filesystem::path library_beside_program() {
  std::wstring program(32768, 0);
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  return std::filesystem::path(program).replace_filename("graft.dll");
}

#else

std::filesystem::path library_beside_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("libgraft.so");
}

#endif
