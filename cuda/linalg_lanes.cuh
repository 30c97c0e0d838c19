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
    GRAFT_ROLLED for (int distance = lanes / 2; distance > 0; distance /= 2) {
      const Pivot other{shuffled(size, threadIdx.x ^ distance), shuffled(row, threadIdx.x ^ distance)};
      if (other.size > size || (other.size == size && other.row < row)) *this = other;
    }
  }
};

}  // namespace graft::cuda
