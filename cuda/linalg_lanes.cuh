// What the kernels that factor matrices share. Their code is mostly loops, and is kept small.
#pragma once

#include "backend/linalg_arithmetic.h"
#include "cuda/kernel.cuh"
#include "cuda/warp.cuh"

#define GRAFT_ROLLED _Pragma("unroll 1")
// Unrolls for reals alone.
#define GRAFT_UNROLLED(count) GRAFT_PRAGMA(unroll(sizeof(T) == sizeof(RealOf<T>) ? count : 1))
#define GRAFT_PRAGMA(text) _Pragma(#text)

namespace graft::cuda {

using namespace field;

template <typename T>
__device__ T shuffled(T value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}
template <typename Real>
__device__ Complex<Real> shuffled(Complex<Real> value, int lane) {
  return {shuffled(value.real, lane), shuffled(value.imaginary, lane)};
}

template <typename T>
__device__ __noinline__ T quotient(T a, T b) {
  return a / b;
}

// The elements that a thread loads before it stores any, since the compiler cannot tell that they lie apart.
template <typename T>
constexpr int batch_of = sizeof(T) == sizeof(RealOf<T>) ? 8 : 2;

template <typename T>
__device__ void exchange(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

template <typename Real>
struct Pivot {
  Real size;
  int row;

  // Gives each aligned group of lanes its first largest.
  __device__ void agree(int lanes) {
#if __CUDA_ARCH__ >= 800
    // Sizes are -1 or not negative, so their bits have their order.
    if (lanes == warp_lanes) {
      i32 words[sizeof size / 4];
      memcpy(words, &size, sizeof size);
      bool leads = true;
      for (int at = sizeof size / 4 - 1, flip = 0; at >= 0; --at, flip = INT_MIN) {
        const i32 most = __reduce_max_sync(all_lanes, leads ? words[at] ^ flip : INT_MIN) ^ flip;
        leads = leads && words[at] == most;
        words[at] = most;
      }
      memcpy(&size, words, sizeof size);
      row = __reduce_min_sync(all_lanes, leads ? row : INT_MAX);
      return;
    }
#endif
    GRAFT_ROLLED for (int distance = lanes / 2; distance > 0; distance /= 2) {
      const Pivot other{shuffled(size, threadIdx.x ^ distance), shuffled(row, threadIdx.x ^ distance)};
      if (other.size > size || (other.size == size && other.row < row)) *this = other;
    }
  }
};

}  // namespace graft::cuda
