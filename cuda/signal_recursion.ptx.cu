// Recursive filters, in parallel along time. gpu/signal/recursion.cpp describes the method.
#include "cuda/signal_recursion.h"

#include "cuda/kernel.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

// The compiler must not fuse these, or the rounding errors below would be lost.
__device__ f32 plus(f32 a, f32 b) { return __fadd_rn(a, b); }
__device__ f64 plus(f64 a, f64 b) { return __dadd_rn(a, b); }
__device__ f32 times(f32 a, f32 b) { return __fmul_rn(a, b); }
__device__ f64 times(f64 a, f64 b) { return __dmul_rn(a, b); }

template <class Real>
__device__ Pair<Real> times(Pair<Real> a, Pair<Real> b) {
  const Real high = times(a.high, b.high);
  return {high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high)))};
}

// Knuth's two-sum. `low` may outgrow the last place of `high`, until the pair is tidied.
template <class Real>
__device__ Pair<Real> multiply_add(Pair<Real> a, Pair<Real> b, Pair<Real> c) {
  const Pair<Real> product = times(a, b);
  const Real high = plus(product.high, c.high), taken = high - product.high;
  return {high, (product.high - (high - taken)) + (c.high - taken) + product.low + c.low};
}
__device__ f64 multiply_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }

__device__ Pair<f32> tidied(Pair<f32> a) {
  const f32 high = a.high + a.low;
  return {high, a.low - (high - a.high)};
}
__device__ f64 tidied(f64 a) { return a; }

__device__ void assign(f64& to, f64 from) { to = from; }
__device__ void assign(Pair<f32>& to, f32 from) { to = {from, 0}; }
__device__ void assign(f32& to, Pair<f32> from) { to = from.high; }
__device__ void assign(f64& to, Pair<f32> from) { to = f64{from.high} + f64{from.low}; }
__device__ void assign(Pair<f32>& to, f64 from) {
  to.high = static_cast<f32>(from);
  to.low = static_cast<f32>(from - to.high);
}

template <class Number>
struct SectionFilter {
  static constexpr int capacity = 2 * most_sections;
  const Sections<Number>& job;
  Number z[capacity];

  __device__ i64 order() const { return 2; }
  __device__ f64 scale(int k) const { return job.scales[k / 2]; }

  template <class T>
  __device__ void step(T& value) {
    Number x;
    assign(x, value);
#pragma unroll
    for (int s = 0; s < most_sections; ++s) {
      if (2 * s >= job.chunks.states) break;
      const Number* c = job.coefficients[s];
      const Number y = tidied(multiply_add(c[0], x, z[2 * s]));
      z[2 * s] = multiply_add(c[3], y, multiply_add(c[1], x, z[2 * s + 1]));
      z[2 * s + 1] = multiply_add(c[4], y, times(c[2], x));
      x = y;
    }
    assign(value, x);
  }
};

struct DirectFilter {
  static constexpr int capacity = most_states;
  const DirectForm& job;
  f64 z[capacity + 1];

  __device__ i64 order() const { return job.chunks.states; }
  __device__ f64 scale(int /*k*/) const { return 1; }

  __device__ void step(f64& value) {
    const f64 x = value;
    value = fma(job.b[0], x, z[0]);
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (k >= job.chunks.states) break;
      z[k] = fma(job.minus_a[k + 1], value, fma(job.b[k + 1], x, z[k + 1]));
    }
  }
};

// A warp's samples pass through a tile with a row for each thread, so that memory is read and written in order.
template <class T>
struct Tile {
  T values[warp_lanes][warp_lanes + 1];
  i64 starts[warp_lanes];
  int counts[warp_lanes];

  // Calls move(value in the tile, offset in the signal) for the samples from `done` on.
  template <class Move>
  __device__ void exchange(const Chunks& job, int done, int lane, Move move) {
    const bool along_time = job.width < 8;
    const i64 step = job.backward ? -job.width : job.width;
    __syncwarp();
#pragma unroll 8
    for (int turn = 0; turn < warp_lanes; ++turn) {
      const int row = along_time ? turn : lane, t = along_time ? lane : turn;
      if (done + t < counts[row]) move(values[row][t], starts[row] + (done + t) * step);
    }
    __syncwarp();
  }
};

template <class T, class Filter>
__device__ void filter_chunk(const Chunks& job, Filter filter) {
  __shared__ Tile<T> tiles[recursion_threads / warp_lanes];
  Tile<T>& tile = tiles[threadIdx.x / warp_lanes];
  const int lane = threadIdx.x % warp_lanes;
  const i64 thread = job.begin + i64{blockIdx.x} * recursion_threads + threadIdx.x;
  if (thread - lane >= job.end) return;
  const i64 chunks = job.out ? job.chunks : job.chunks - 1;
  const i64 place = thread / job.width, column = thread - place * job.width;
  const i64 row = place / chunks, chunk = place - row * chunks;
  const i64 first = chunk * job.length;
  const int count = thread < job.end ? static_cast<int>(min(job.length, job.size - first)) : 0;
  tile.starts[lane] = (row * job.size + (job.backward ? job.size - 1 - first : first)) * job.width + column;
  tile.counts[lane] = count;

  // The states pass through the thread's own memory, so that only short code is repeated for each.
  f64 states[Filter::capacity] = {};
  const i64 link = ((row * (job.chunks - 1) + chunk) * job.width + column) * job.states;
  const auto outside = [&](int k) {
    const int stage = filter.order() == 2 ? k / 2 : 0;
    return stage * job.stage_stride + ((row - stage) * filter.order() + k) * job.width + column;
  };
  if (count > 0 && (chunk == 0 || job.out)) {
#pragma unroll 1
    for (int k = 0; k < job.states; ++k) {
      states[k] = chunk == 0 ? job.before[outside(k)] : job.links[link - job.width * job.states + k];
    }
  }
#pragma unroll
  for (int k = 0; k < Filter::capacity; ++k) {
    if (k < job.states) assign(filter.z[k], states[k] * filter.scale(k));
  }

  for (int done = 0; done < job.length; done += warp_lanes) {
    tile.exchange(job, done, lane, [&](T& value, i64 at) { value = static_cast<const T*>(job.in)[at]; });
    const int run = min(count - done, warp_lanes);
#pragma unroll 1
    for (int t = 0; t < run; ++t) filter.step(tile.values[lane][t]);
    if (job.out) tile.exchange(job, done, lane, [&](T& value, i64 at) { static_cast<T*>(job.out)[at] = value; });
  }

  if (count == 0 || (job.out && chunk + 1 < chunks)) return;
#pragma unroll
  for (int k = 0; k < Filter::capacity; ++k) {
    if (k < job.states) assign(states[k], filter.z[k]);
    // The scale is a power of two, so this is its reciprocal.
    if (k < job.states) states[k] *= __longlong_as_double((i64{2046} << 52) - __double_as_longlong(filter.scale(k)));
  }
#pragma unroll 1
  for (int k = 0; k < job.states; ++k) (job.out ? job.after[outside(k)] : job.links[link + k]) = states[k];
}

}  // namespace

GRAFT_KERNEL(sections_f32, Sections<Pair<f32>>, __launch_bounds__(recursion_threads)) {
  filter_chunk<f32>(a.chunks, SectionFilter<Pair<f32>>{a});
}

GRAFT_KERNEL(sections_f64, Sections<f64>, __launch_bounds__(recursion_threads)) {
  filter_chunk<f64>(a.chunks, SectionFilter<f64>{a});
}

GRAFT_KERNEL(direct_form, DirectForm, __launch_bounds__(recursion_threads)) {
  filter_chunk<f64>(a.chunks, DirectFilter{a});
}

// A lane holds one value of the state.
GRAFT_KERNEL(join_links, Linking, __launch_bounds__(recursion_threads)) {
  const int k = threadIdx.x % a.lanes;
  const i64 item = a.begin + i64{blockIdx.x} * (recursion_threads / a.lanes) + threadIdx.x / a.lanes;
  const bool is_active = item < a.end && k < a.states;
  const i64 groups = a.is_summing ? a.groups - 1 : a.groups;
  const i64 place = item / a.width, column = item - place * a.width;
  const i64 row = place / groups, group = place - row * groups;
  const i64 stride = a.width * a.states;
  const i64 total = (row * (a.groups - 1) + group) * stride + column * a.states + k;
  f64* link = a.links + (row * a.count + group * links_per_group) * stride + column * a.states + k;
  f64 state = is_active && !a.is_summing && group > 0 ? a.totals[total - stride] : 0;
#pragma unroll 1
  for (int turn = 0; turn < min(a.count, i64{links_per_group}); ++turn, link += stride) {
    const bool has_link = is_active && group * links_per_group + turn < a.count;
    Pair<f64> sum{has_link ? *link : 0, 0};
#pragma unroll 2
    for (int j = 0; j < a.states; ++j) {
      const f64 value = __shfl_sync(all_lanes, state, j, a.lanes);
      // An unstable filter's step may have overflowed, but it stays at rest until something drives it.
      if (!has_link || __double_as_longlong(value) << 1 == 0) continue;
      const Pair<f64> weight = a.step[j * a.states + k];
      if (a.is_exact)
        sum = multiply_add(weight, {value, 0}, sum);
      else
        sum.high = fma(weight.high, value, sum.high);
    }
    state = sum.high + sum.low;
    if (has_link && !a.is_summing) *link = state;
  }
  if (is_active && a.is_summing) a.totals[total] = state;
}

}  // namespace graft::cuda
