// Arguments of the kernel that searches for a shape.
#pragma once

#include "backend/shapes_sweep.h"

namespace graft::cuda {

constexpr i32 sweep_threads = 128;

struct SweepArguments {
  ShapeSweep job;
  i64 first_block;
  i32 resumes;  // `best` holds the scores of earlier poses.
  i32 unused;
};
static_assert(sizeof(SweepArguments) == 72);

}  // namespace graft::cuda
