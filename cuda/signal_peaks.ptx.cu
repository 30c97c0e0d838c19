#include "cuda/kernel.cuh"
#include "cuda/signal_events.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

template <class T>
__device__ void measure_peak(const Measuring& job) {
  const i64 index = job.begin + i64{blockIdx.x} * peak_threads + threadIdx.x;
  if (index < job.end) PeakMeter<T>(job.peaks).visit(index);
}

}  // namespace

GRAFT_KERNEL(measure_peaks_f32, Measuring, ) { measure_peak<f32>(a); }
GRAFT_KERNEL(measure_peaks_f64, Measuring, ) { measure_peak<f64>(a); }

// Tries 32 places against those that are kept, and then the survivors against each other, in their order.
GRAFT_KERNEL(space_out, Spacing, ) {
  volatile i64* cells = a.cells;
  for (i64 last = a.end - 1; last >= a.begin; last -= warp_lanes) {
    const i64 turn = last - threadIdx.x;
    i64* const slot = turn >= a.begin ? a.places + a.order[turn] : nullptr;
    const i64 place = slot ? *slot : -1;
    bool kept = place >= 0 && !is_crowded(cells, place, a.distance);
    for (u32 waiting = __ballot_sync(all_lanes, kept); waiting != 0;) {
      const int winner = __ffs(waiting) - 1;
      const i64 gap = __shfl_sync(all_lanes, place, winner) - place;
      if (threadIdx.x > winner && max(gap, -gap) < a.distance) kept = false;
      waiting = (waiting & (waiting - 1)) & __ballot_sync(all_lanes, kept);
    }
    __syncwarp();
    if (kept)
      cells[place / a.distance + 1] = place;
    else if (slot)
      *slot = -1;
    __syncwarp();
  }
}

}  // namespace graft::cuda
