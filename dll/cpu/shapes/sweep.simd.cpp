#include "cpu/shapes/sweep.h"

namespace graft::cpu::GRAFT_ISA {

void sweep_run(const ShapeSweep& job, i64 row, i64 column) {
  constexpr int run = ShapeSweep::run;
  f32 best[run] = {};
  const ShapeTap* tap = job.taps;
  for (i32 pose = 0; pose < job.poses; ++pose) {
    f32 sums[run] = {};
    for (const ShapeTap* const end = tap + job.points; tap < end; ++tap) {
      const i64 at = (row + tap->row) * job.pitch + column + tap->column;
      const f32 *down = job.down + at, *across = job.across + at;
      for (int k = 0; k < run; ++k) sums[k] += tap->down * down[k] + tap->across * across[k];
    }
    for (int k = 0; k < run; ++k) {
      const f32 size = sums[k] * (sums[k] < 0 ? job.negative_gain : 1);
      best[k] = size > best[k] ? size : best[k];
    }
  }
  for (int k = 0; k < run; ++k) job.best[row * job.columns + column + k] = best[k];
}

}  // namespace graft::cpu::GRAFT_ISA
