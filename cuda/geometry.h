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
  Pixels source;
  Pixels target;
  i32 target_is_f32;  // Only the area kernels can change the type.
  i32 unused;
};
static_assert(sizeof(ResizeArguments) == 120);

struct WarpArguments {
  StripOrigin origin;
  Surface source;
  Pixels target;
  Mapping mapping;
  i32 is_affine_and_small;  // Offsets within one source image fit 32 bits.
  i32 unused;
};
static_assert(sizeof(WarpArguments) == 352);

}  // namespace graft::cuda
