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

constexpr int tile_loads = 9;  // that a thread has in flight

template <class T>
struct alignas(16) Run {
  T values[tile_run];
};

// Of packed real lines. Values and taps lie in shared memory by their phase in the step, so that each phase is a
// convolution with no step, along which a thread slides its run of outputs.
template <class T>
__device__ void convolve_tile(const TiledConvolution& tiled) {
  const Convolution& job = tiled.sum;
  extern __shared__ uint4 shared[];
  const int step = job.step, taps = job.taps, threads = blockDim.x, outputs = threads * tile_run, own = threadIdx.x;
  T* const values = reinterpret_cast<T*>(shared);
  T* const weights = values + step * tiled.pitch;
  const u32 tile = job.begin + blockIdx.x, row = tile / tiled.row_tiles;
  const i64 first_output = i64{tile - row * tiled.row_tiles} * outputs,
            start = job.first + first_output * step - (taps - 1);
  const T* const in = static_cast<const T*>(job.in) + row * job.size + start;
  const int span = outputs * step + taps - 1, low = max(-start, i64{0}), high = min(job.size - start, i64{span});
  int place = own / step, phase = own % step;
  const int more_places = threads / step, more_phases = threads % step;
#pragma unroll 1
  for (int at = own; at < span; at += tile_loads * threads) {
    T loaded[tile_loads];
#pragma unroll
    for (int k = 0; k < tile_loads; ++k)
      loaded[k] = at + k * threads >= low && at + k * threads < high ? __ldg(in + at + k * threads) : 0;
#pragma unroll
    for (int k = 0; k < tile_loads; ++k) {
      if (at + k * threads < span) values[phase * tiled.pitch + place] = loaded[k];
      place += more_places, phase += more_phases;
      if (phase >= step) ++place, phase -= step;
    }
  }
#pragma unroll 1
  for (int at = own; at < taps; at += threads)
    weights[at % step * tiled.depth + at / step] = __ldg(static_cast<const T*>(job.kernel) + taps - 1 - at);
  __syncthreads();

  Run<T> sums{};
#pragma unroll 1
  for (phase = 0; phase < min(step, taps); ++phase) {
    const Run<T>* runs = reinterpret_cast<const Run<T>*>(values + phase * tiled.pitch) + own;
    const Run<T>* some_taps = reinterpret_cast<const Run<T>*>(weights + phase * tiled.depth);
    Run<T> earlier = *runs;
#pragma unroll 2
    for (int left = taps - phase; left > 0; left -= tile_run * step) {
      const Run<T> later = *++runs, factors = *some_taps++;
#pragma unroll
      for (int tap = 0; tap < tile_run; ++tap) {
        if (tap * step >= left) break;
#pragma unroll
        for (int k = 0; k < tile_run; ++k) {
          const T value = (k + tap < tile_run ? earlier : later).values[(k + tap) % tile_run];
          sums.values[k] = fma(value, factors.values[tap], sums.values[k]);
        }
      }
      earlier = later;
    }
  }

  __syncthreads();
  reinterpret_cast<Run<T>*>(values)[own] = sums;
  __syncthreads();
  T* const out = static_cast<T*>(job.out) + row * job.count + first_output;
  const int count = min(job.count - first_output, i64{outputs});
#pragma unroll
  for (int k = 0; k < tile_run; ++k) {
    if (own + k * threads < count) out[own + k * threads] = values[own + k * threads];
  }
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
GRAFT_KERNEL(convolve_tile_f32, TiledConvolution, ) { convolve_tile<f32>(a); }
GRAFT_KERNEL(convolve_tile_f64, TiledConvolution, ) { convolve_tile<f64>(a); }
GRAFT_KERNEL(resample_f32, Resampling, ) { resample<f32>(a.sum, a.up); }
GRAFT_KERNEL(resample_f64, Resampling, ) { resample<f64>(a.sum, a.up); }

}  // namespace graft::cuda
