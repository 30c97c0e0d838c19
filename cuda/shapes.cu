// A thread scores one place. A warp reads each tap together, and then two runs of directions that stay in the cache.
#include "cuda/kernel.cuh"
#include "cuda/shapes.h"

namespace graft::cuda {

GRAFT_KERNEL(sweep_shape, SweepArguments, __launch_bounds__(sweep_threads)) {
  const ShapeSweep& job = a.job;
  const i64 place = (a.first_block + blockIdx.x) * sweep_threads + threadIdx.x;
  if (place >= i64{job.rows} * job.columns) return;
  const i64 corner = place / job.columns * job.pitch + place % job.columns;
  const f32 *down = job.down + corner, *across = job.across + corner;
  f32 best = a.resumes != 0 ? job.best[place] : 0;
  for (i32 pose = 0; pose < job.poses; ++pose) {
    const ShapeTap* const taps = job.taps + pose * job.points;
    f32 sum = 0;
#pragma unroll 8
    for (i32 point = 0; point < job.points; ++point) {
      const ShapeTap tap = taps[point];
      const i32 at = tap.row * job.pitch + tap.column;
      sum += tap.down * __ldg(down + at) + tap.across * __ldg(across + at);
    }
    best = fmaxf(best, fmaxf(sum, job.negative_gain * sum));
  }
  job.best[place] = best;
}

}  // namespace graft::cuda
