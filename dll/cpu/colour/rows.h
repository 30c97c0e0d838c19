#pragma once

#include "backend/colour_weights.h"
#include "cpu/simd.h"

namespace graft::cpu {

GRAFT_DECLARE_SIMD(void recolour_row(const Image& source, const Recolouring& how, const Image& target, i64 image,
                                     i32 row);
                   void demosaic_row(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target,
                                     i64 image, i32 row);)

}  // namespace graft::cpu
