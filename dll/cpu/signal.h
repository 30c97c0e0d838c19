#pragma once

#include "core/view.h"
#include "cpu/simd.h"

namespace graft::cpu {

// See backend/signal.h. Computes the outputs [a, i, :] whose row-major (a, i) is from `begin` to `end`.
GRAFT_DECLARE_SIMD(void convolve_part(const View& in, const View& kernel, const View& out, i64 first, i64 step,
                                      i64 begin, i64 end);)

}  // namespace graft::cpu
