#pragma once

#include <vector>

#include "routines/array.h"

namespace graft::routines {

// An (H, W) image and `top` levels above it, each half as large. Pixel p of level k lies at (p + 0.5) 2^k - 0.5.
std::vector<Array> shape_pyramid(const Array& plane, int top);

}  // namespace graft::routines
