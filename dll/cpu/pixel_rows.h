// The loop that the CPU's geometry, colour and labelling share.
#pragma once

#include "backend/image.h"
#include "core/parallel.h"
#include "core/type.h"

namespace graft::cpu {

// Calls body(image, row) for every row of a batch, on several threads.
inline void for_each_pixel_row(const Image& pixels, FunctionRef<void(i64, i32)> body) {
  constexpr i64 piece = 1 << 15;
  parallel_for(pixels.count * pixels.rows(), ceil_div(piece, pixels.columns()), [&](i64 begin, i64 end) {
    for (i64 row = begin; row < end; ++row) body(row / pixels.rows(), static_cast<i32>(row % pixels.rows()));
  });
}

}  // namespace graft::cpu
