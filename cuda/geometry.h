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
  f32 keys_a;
  i32 unused;
};
static_assert(sizeof(ResizeArguments) == 168);

struct WarpArguments {
  StripOrigin origin;
  Surface source;
  Image target;
  Mapping mapping;
  const Mapping* mappings;  // Unless null, these stand for that one.
  i32 mapping_step;         // From image to image: 0 or 1.
  i32 is_small;             // Offsets within one source image fit 32 bits.
};
static_assert(sizeof(WarpArguments) == 544);

constexpr i32 mapping_threads = 64;

struct MappingArguments {
  WarpMatrices matrices;
  Image target;
  Mapping* mappings;
};
static_assert(sizeof(MappingArguments) == 104);

}  // namespace graft::cuda
