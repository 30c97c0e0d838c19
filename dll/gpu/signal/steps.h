#pragma once

#include <vector>

#include "backend/signal_cascade.h"
#include "cuda/signal_recursion.h"

namespace graft::gpu {

using StepTable = std::vector<cuda::Pair<f64>>;

// What `length` samples of silence do to a filter's state, as a transposed matrix; then the same for links_per_group
// times as many, and so on, for `levels` matrices. `length` is a power of two.
StepTable steps_of_silence(const Cascade& cascade, i64 length, i64 levels);

// For each section a power of two that brings the gain up to its output near 1, and 1 for the last. A design puts all
// of its gain in the first section, where it may be too small for f32.
std::vector<f64> section_scales(const Cascade& cascade);

}  // namespace graft::gpu
