#pragma once

#include "gpu/formulas/layout.h"

namespace graft::gpu {

// The PTX module for a pass and a class of layout. It holds none of the user's text.
std::string emit_kernel(const Layout& layout);

}  // namespace graft::gpu
