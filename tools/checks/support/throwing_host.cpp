// A C++ host as MinGW builds it by default, so that it loads the shared libgcc before Graft. Both must be able to
// throw.
#include <cstdio>
#include <stdexcept>

#include "graft_loader.h"

int wmain(int /*count*/, wchar_t** arguments) {
  graft_context context = nullptr;
  graft_formula formula = nullptr;
  if (graft_load(arguments[1]) != GRAFT_OK || graft_context_create(GRAFT_DEVICE_CPU, &context) != GRAFT_OK) return 1;
  try {
    if (graft_formula_create(context, "x +", &formula) == GRAFT_ERROR_FORMULA) throw std::runtime_error("a status");
  } catch (const std::exception& error) {
    std::printf("The host got %s\n", error.what());
  }
  return 0;
}
