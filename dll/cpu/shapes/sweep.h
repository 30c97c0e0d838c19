#pragma once

#include "backend/shapes_sweep.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Scores ShapeSweep::run places of a row.
GRAFT_DECLARE_SIMD(void sweep_run(const ShapeSweep& job, i64 row, i64 column);)

}  // namespace graft::cpu
