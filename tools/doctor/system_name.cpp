#include "system_name.h"

#ifdef _WIN32
#include <windows.h>

// GetVersionEx gives no later version than a program's manifest names.
std::string system_name() {
  const HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
  const auto address = reinterpret_cast<void*>(GetProcAddress(ntdll, "RtlGetVersion"));
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  if (address) reinterpret_cast<LONG(WINAPI*)(OSVERSIONINFOW*)>(address)(&version);
  return "Windows " + std::to_string(version.dwMajorVersion) + "." + std::to_string(version.dwMinorVersion) + "." +
         std::to_string(version.dwBuildNumber) + (GetProcAddress(ntdll, "wine_get_version") ? ", by Wine" : "");
}

#else
#include <sys/utsname.h>

std::string system_name() {
  utsname names{};
  uname(&names);
  return std::string(names.sysname) + " " + names.release;
}

#endif
