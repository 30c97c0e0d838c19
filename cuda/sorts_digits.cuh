// Keys and their digits, for sorting and selecting.
#pragma once

#include "cuda/sorts.h"
#include "cuda/warp.cuh"

namespace graft::cuda {

constexpr int sort_warps = sort_threads / warp_lanes;

// Keys of reals: both zeros are equal, and every NaN is equal and last, in either direction.
template <typename Word>
__device__ Word key_of(Word word, const SortOrder& order) {
  if constexpr (sizeof(Word) == 4) {
    // The sum turns -0 into 0, and the GPU gives every NaN result the bits 0x7fffffff.
    const u32 bits = __float_as_uint(__fmaf_rn(__uint_as_float(word), order.flip ? -1.0F : 1.0F, 0.0F));
    const u32 real_key = bits ^ (static_cast<u32>(static_cast<i32>(bits) >> 31) | 0x80000000U);
    return order.is_real ? real_key : word ^ static_cast<u32>(order.flip);
  } else if constexpr (sizeof(Word) == 8) {
    constexpr u64 sign = u64{1} << 63, infinity = u64{0x7ff} << 52;
    const u64 bits = word ^ order.flip, magnitude = word & ~sign;
    const u64 real_key = magnitude > infinity ? ~u64{0} : bits & sign ? sign - magnitude : sign + magnitude;
    return order.is_real ? real_key : bits;
  } else {
    return word ^ static_cast<Word>(order.flip);
  }
}

template <typename Word>
__device__ u32 digit_of(Word key, int pass) {
  return __byte_perm(sizeof(Word) == 8 && pass >= 4 ? u64{key} >> 32 : key, 0, 0x4440 | (pass & 3));
}

// The sum of the values of the threads before this one.
template <typename T>
__device__ T sum_of_lower_digits(T value) {
  __shared__ T warp_totals[sort_warps];
  const int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes;
  T sum = warp_inclusive_sum(value, lane);
  if (lane == warp_lanes - 1) warp_totals[warp] = sum;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < sort_warps - 1; ++i) sum += i < warp ? warp_totals[i] : 0;
  return sum - value;
}

}  // namespace graft::cuda
