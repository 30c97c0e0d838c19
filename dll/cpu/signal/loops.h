// The inner loops of backend/signal.h.
#pragma once

#include "backend/signal_cascade.h"
#include "core/view.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Lines that one call filters side by side.
inline constexpr i64 recursion_lanes = 8;

struct Recursion {
  const View &in, &out;
  const Cascade& cascade;
  const View &before, &after;
  bool backward;
};

// These compute the outputs [a, i, :] whose row-major (a, i) is from `begin` to `end`.
GRAFT_DECLARE_SIMD(void convolve_part(const View& in, const View& kernel, const View& out, i64 first, i64 step,
                                      i64 begin, i64 end);)
GRAFT_DECLARE_SIMD(void resample_part(const View& in, const View& phases, const View& out, i64 first, i64 down,
                                      i64 begin, i64 end);)

// Filters up to recursion_lanes lines from the row-major (a, b) `first`. `room` holds the states of that many.
GRAFT_DECLARE_SIMD(void recurse_lines(const Recursion& job, i64 first, i64 count, f64* room);)

}  // namespace graft::cpu
