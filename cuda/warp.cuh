// What the 32 threads of a warp do together. Every lane must call, and the order of additions is fixed.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int warp_lanes = 32;
constexpr u32 all_lanes = 0xffffffffU;

// Gives the total to every lane of each aligned group of `width` lanes.
template <typename T>
__device__ T warp_sum(T value, int width = warp_lanes) {
  for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

template <typename T>
__device__ T warp_inclusive_sum(T value, int lane) {
#pragma unroll
  for (int distance = 1; distance < warp_lanes; distance *= 2) {
    const T earlier = __shfl_up_sync(all_lanes, value, distance);
    if (lane >= distance) value += earlier;
  }
  return value;
}

}  // namespace graft::cuda
