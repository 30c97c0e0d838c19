// Arguments of the resizing and warping kernels.
#pragma once

#include "backend/geometry_interpolation.h"
#include "cuda/strips.h"

namespace graft::cuda {

constexpr i32 resize_strip = 16;
constexpr i32 area_strip = 8;
constexpr i32 warp_strip = 8;

// A thread's column is one element of a row, so channels need no loop.
struct ResizeArguments {
  StripOrigin origin;
  Image source;
  Image target;
};
static_assert(sizeof(ResizeArguments) == 160);

struct WarpArguments {
  StripOrigin origin;
  Surface source;
  Image target;
  Mapping mapping;
  i32 is_affine_and_small;  // Offsets within one source image fit 32 bits.
  i32 unused;
};
static_assert(sizeof(WarpArguments) == 448);

}  // namespace graft::cuda
