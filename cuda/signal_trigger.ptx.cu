#include "cuda/kernel.cuh"
#include "cuda/signal_events.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

// Every lane follows the same state through 32 samples, from one that can change it to the next.
__device__ u32 fire_among(u32 reach_fire, u32 reach_arm, int count, TriggerState& state, i64 holdoff) {
  u32 fired = 0;
  int done = 0;
  while (done < count) {
    const u32 ahead = (state.armed != 0 ? reach_fire : reach_arm) >> done;
    if (ahead == 0) break;
    const int skipped = __ffs(ahead) - 1;
    state.pass(skipped);
    fired |= u32{state.take(state.armed != 0, state.armed == 0, holdoff)} << (done + skipped);
    done += skipped + 1;
  }
  state.pass(count - done);
  return fired;
}

template <class T>
__device__ void trigger(const Triggering& job) {
  constexpr int words = 8;  // whose loads are in flight together
  const i64 line = job.first_line + blockIdx.x;
  const i64 row = line / job.width, column = line % job.width;
  const i64 start = row * job.size * job.width + column;
  i64* kept = job.states + row * 2 * job.width + column;
  TriggerState state{kept[0] != 0, kept[job.width]};
  const auto sign = static_cast<T>(job.rule.sign), fire = static_cast<T>(job.rule.fire);
  const auto arm = static_cast<T>(job.rule.arm);
  for (i64 first = job.begin; first < job.end; first += words * warp_lanes) {
    u32 reach_fire = 0, reach_arm = 0;
#pragma unroll
    for (int word = 0; word < words; ++word) {
      const i64 t = first + word * warp_lanes + threadIdx.x;
      const T value = sign * static_cast<const T*>(job.in)[start + min(t, job.end - 1) * job.width];
      reach_fire |= u32{t < job.end && value >= fire} << word;
      reach_arm |= u32{t < job.end && value < arm} << word;
    }
#pragma unroll 1
    for (int word = 0; word < words && first + word * warp_lanes < job.end; ++word) {
      const i64 t = first + word * warp_lanes;
      const int count = static_cast<int>(min(job.end - t, i64{warp_lanes}));
      const u32 fired = fire_among(__ballot_sync(all_lanes, reach_fire >> word & 1),
                                   __ballot_sync(all_lanes, reach_arm >> word & 1), count, state, job.rule.holdoff);
      if (threadIdx.x < count) job.fired[start + (t + threadIdx.x) * job.width] = fired >> threadIdx.x & 1;
    }
  }
  __syncwarp();
  if (threadIdx.x != 0) return;
  kept[0] = state.armed;
  kept[job.width] = state.held;
}

}  // namespace

GRAFT_KERNEL(trigger_f32, Triggering, ) { trigger<f32>(a); }
GRAFT_KERNEL(trigger_f64, Triggering, ) { trigger<f64>(a); }

}  // namespace graft::cuda
