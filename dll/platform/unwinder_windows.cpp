// On x86, MinGW's start-up code looks for libgcc_s_dw2-1.dll, and if the host has loaded that, gives it this module's
// unwind tables. Our own, static unwinder then finds none, and the first throw aborts the host. So the linker sends the
// module's GetModuleHandleA here (see dll/bridge/CMakeLists.txt), where that library is never found.
#if defined(__MINGW32__) && defined(__i386__)
#include <windows.h>

#include <string_view>

namespace {

HMODULE WINAPI find_module_but_libgcc(const char* name) {
  HMODULE module = nullptr;
  if (!name || !std::string_view(name).starts_with("libgcc_s"))
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, name, &module);
  return module;
}

}  // namespace

extern const decltype(&GetModuleHandleA) wrapped_import __asm__("___wrap__imp__GetModuleHandleA@4");
constinit const decltype(&GetModuleHandleA) wrapped_import = find_module_but_libgcc;
#endif
