#include "cuda/signal.h"

#include "cuda/kernel.cuh"

namespace graft::cuda {
namespace {

template <class Real>
__device__ void accumulate(Real& sum, Real a, Real b) {
  sum += a * b;
}

template <class Pair>
requires requires(Pair pair) { pair.y; }
__device__ void accumulate(Pair& sum, Pair a, Pair b) {
  sum.x = fma(-a.y, b.y, fma(a.x, b.x, sum.x));
  sum.y = fma(a.y, b.x, fma(a.x, b.y, sum.y));
}

// A thread sums one output. Neighbours read the same inputs soon after each other, which the cache serves.
template <class T>
__device__ void convolve(const Convolution& job) {
  const i64 index = job.begin + i64{blockIdx.x} * convolution_threads + threadIdx.x;
  if (index >= job.end) return;
  const i64 place = job.width == 1 ? index : index / job.width;
  const i64 row = place / job.count;
  const i64 position = job.first + (place - row * job.count) * job.step;
  const int lowest = static_cast<int>(max(position - job.size + 1, i64{0}));
  const int end = static_cast<int>(min(position + 1, job.taps));
  const T* in = static_cast<const T*>(job.in) + (row * job.size + position - lowest - place) * job.width + index;
  T sum{};
#pragma unroll 4
  for (int k = lowest; k < end; ++k, in -= job.width) {
    accumulate(sum, __ldg(in), __ldg(static_cast<const T*>(job.kernel) + k));
  }
  static_cast<T*>(job.out)[index] = sum;
}

template <class T>
__device__ void resample(const Convolution& job, i64 up) {
  const i64 index = job.begin + i64{blockIdx.x} * convolution_threads + threadIdx.x;
  if (index >= job.end) return;
  const i64 place = job.width == 1 ? index : index / job.width;
  const i64 row = place / job.count;
  const i64 position = job.first + (place - row * job.count) * job.step;
  const i64 newest = position / up;
  const i64 start = newest - job.taps + 1;
  const i64 lowest = max(start, i64{0});
  const int used = static_cast<int>(max(min(newest + 1, job.size) - lowest, i64{0}));
  const T* in = static_cast<const T*>(job.in) + (row * job.size + lowest - place) * job.width + index;
  // The kernel is (taps, up) here, so that the phases of a warp share cache lines.
  const T* weight = static_cast<const T*>(job.kernel) + (lowest - start - newest) * up + position;
  T sum = 0;
#pragma unroll 4
  for (int k = 0; k < used; ++k, in += job.width, weight += up) sum = fma(__ldg(in), __ldg(weight), sum);
  static_cast<T*>(job.out)[index] = sum;
}

}  // namespace

GRAFT_KERNEL(convolve_f32, Convolution, ) { convolve<f32>(a); }
GRAFT_KERNEL(convolve_f64, Convolution, ) { convolve<f64>(a); }
GRAFT_KERNEL(convolve_c64, Convolution, ) { convolve<float2>(a); }
GRAFT_KERNEL(convolve_c128, Convolution, ) { convolve<double2>(a); }
GRAFT_KERNEL(resample_f32, Resampling, ) { resample<f32>(a.sum, a.up); }
GRAFT_KERNEL(resample_f64, Resampling, ) { resample<f64>(a.sum, a.up); }

}  // namespace graft::cuda
