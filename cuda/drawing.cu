// Shapes that overlap write the same bytes, so their order does not matter.
#include "cuda/drawing.h"
#include "cuda/kernel.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {

GRAFT_KERNEL(draw_strokes, DrawingArguments, __launch_bounds__(drawing_threads)) {
  const i64 warp = ((a.first_block + blockIdx.x) * drawing_threads + threadIdx.x) / warp_lanes;
  const i64 shape = warp / a.warps;
  if (shape >= a.strokes.count) return;
  const PixelRange covered = a.strokes.rows_of(shape);
  const i32 end = covered.end(a.strokes.image.rows());
  for (i64 row = covered.first(a.strokes.image.rows()) + warp % a.warps; row < end; row += a.warps)
    a.strokes.draw_row(shape, static_cast<i32>(row), threadIdx.x % warp_lanes, warp_lanes);
}

}  // namespace graft::cuda
