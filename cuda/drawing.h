// Arguments of the kernel that draws.
#pragma once

#include "backend/drawing_spans.h"

namespace graft::cuda {

constexpr i32 drawing_threads = 128;

// A warp takes every `warps`th row of one shape.
struct DrawingArguments {
  Strokes strokes;
  i64 first_block;
  i64 warps;
};
static_assert(sizeof(DrawingArguments) == 160);

}  // namespace graft::cuda
