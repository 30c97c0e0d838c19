// Linear filters, morphology and the bilateral filter. A maximum is the minimum between two gains of -1.
#include "cuda/filters_tiles.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

extern __shared__ f32 pixels[];

struct Sum {
  static __device__ f32 identity() { return 0; }
  static __device__ f32 add(f32 total, f32 value, f32 weight = 1) { return fmaf(value, weight, total); }
};

struct Minimum {
  static __device__ f32 identity() { return __int_as_float(0x7f800000); }
  static __device__ f32 add(f32 least, f32 value, f32 /*weight*/ = 1) {
#if __CUDA_ARCH__ >= 800
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(least) : "f"(value));
    return least;
#else
    return value < least || value != value ? value : least;
#endif
  }
};

template <class Op>
struct Run {
  f32 totals[filter_run];

  __device__ Run() {
#pragma unroll
    for (f32& total : totals) total = Op::identity();
  }

  template <int step>
  __device__ __forceinline__ void add(const f32* values, const f32* weights, int taps) {
    slide<step>(
        values, taps, [&](int tap) { return weights[tap]; },
        [&](int i, f32 value, f32 weight) { totals[i] = Op::add(totals[i], value, weight); });
  }

  // The same for an odd number of weights with no zero, which stay where the arguments are.
  template <int step>
  __device__ __forceinline__ void add_all(const f32* values, const f32 (&weights)[filter_part], int taps) {
    f32 held[filter_run + filter_part - 1];
#pragma unroll
    for (int i = 0; i < filter_run - 1; ++i) held[i] = values[i * step];
#pragma unroll
    for (int tap = 0; tap < filter_part; ++tap) {
      if (tap % 2 == 1 && tap >= taps) return;
      held[tap + filter_run - 1] = values[(tap + filter_run - 1) * step];
#pragma unroll
      for (int i = 0; i < filter_run; ++i) totals[i] = Op::add(totals[i], held[tap + i], weights[tap]);
    }
  }

  // Sets the totals of windows whose weights are all one, at nearly the same cost for any length.
  template <int step>
  __device__ __forceinline__ void cover(const f32* values, int length) {
    if (length >= 15) return cover_in_groups<16, step>(values, length);
    if (length >= 7) return cover_in_groups<8, step>(values, length);
    if (length >= 3) return cover_in_groups<4, step>(values, length);
    cover_in_groups<2, step>(values, length);
  }

 private:
  // The windows of a group of neighbours are the part that they all share, some values before it and some after.
  template <int group, int step>
  __device__ __forceinline__ void cover_in_groups(const f32* values, int length) {
    constexpr int groups = filter_run / group;
    f32 shared[groups];
    for (f32& total : shared) total = Op::identity();
#pragma unroll 2
    for (int i = group - 1; i < length; ++i) {
      for (int g = 0; g < groups; ++g) shared[g] = Op::add(shared[g], values[(g * group + i) * step]);
    }
    for (int g = 0; g < groups; ++g) {
      f32* own = totals + g * group;
      const f32* first = values + g * group * step;
      own[group - 1] = shared[g];
      for (int i = group - 2; i >= 0; --i) own[i] = Op::add(own[i + 1], first[i * step]);
      f32 after;
      for (int i = 1; i < group; ++i) {
        const f32 value = first[(length + i - 1) * step];
        after = i == 1 ? value : Op::add(after, value);
        own[i] = Op::add(own[i], after);
      }
    }
  }
};

// Both passes of a window that fits in one part: along the rows, in place in shared memory, then down the columns.
template <class Op, class Across, class Down>
__device__ __forceinline__ void two_passes(const FilterArguments& a, Across across, Down down) {
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  const Region region = region_of(a, tile, {0, 0, a.rows, a.columns});
  load_region(a, tile.in, region, pixels);
  __syncthreads();

  // A warp has 16 rows to itself and takes two runs of each at a time, which is free of bank conflicts.
  static_assert(filter_batch == 16, "each warp's rows must have room");
  const int first_row = threadIdx.x / warp_lanes * 16, lane = threadIdx.x % warp_lanes;
  if (first_row < region.rows) {
    const int row = first_row + lane % 16;
#pragma unroll 1
    for (int column = lane / 16 * filter_run; column < filter_tile; column += 2 * filter_run) {
      f32* values = pixels + row * filter_pitch + column;
      Run<Op> run;
      across(run, values);
      __syncwarp();
#pragma unroll
      for (int i = 0; i < filter_run; ++i) values[i] = run.totals[i];
    }
  }
  __syncthreads();

  Run<Op> run;
  down(run, pixels + run_row() * filter_pitch + run_column());
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), run.totals);
}

__device__ __forceinline__ void separable(const FilterArguments& a) {
  __shared__ f32 column_taps[filter_part], row_taps[filter_part];
  if (threadIdx.x < filter_part) {
    column_taps[threadIdx.x] = a.column_taps[threadIdx.x];
    row_taps[threadIdx.x] = a.row_taps[threadIdx.x];
  }
  two_passes<Sum>(
      a, [&](Run<Sum>& run, const f32* values) { run.add<1>(values, row_taps, a.columns); },
      [&](Run<Sum>& run, const f32* values) { run.add<filter_pitch>(values, column_taps, a.rows); });
}

__device__ __forceinline__ void dense_separable(const FilterArguments& a) {
  two_passes<Sum>(
      a, [&](Run<Sum>& run, const f32* values) { run.add_all<1>(values, a.row_taps, a.columns); },
      [&](Run<Sum>& run, const f32* values) { run.add_all<filter_pitch>(values, a.column_taps, a.rows); });
}

template <class Op>
__device__ __forceinline__ void rectangle(const FilterArguments& a) {
  two_passes<Op>(
      a, [&](Run<Op>& run, const f32* values) { run.template cover<1>(values, a.columns); },
      [&](Run<Op>& run, const f32* values) { run.template cover<filter_pitch>(values, a.rows); });
}

// Any window, a column of weights at a time. A window of one row is transposed, with the tile, to become one column.
template <class Op>
__device__ __forceinline__ void weighted(const FilterArguments& a) {
  __shared__ f32 weights[filter_part][filter_part];
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  const bool transposed = a.rows == 1;
  f32* const values = pixels + run_row() * filter_pitch + run_column();
  Run<Op> run;
  const auto state = [&](auto visit) {
#pragma unroll
    for (f32& total : run.totals) visit(total);
  };
  resume(a.steps, state);
  for_each_step<filter_part>(a, [&](const Part& part) {
    Region region = region_of(a, tile, part);
    if (transposed) region.row_step = 1, region.column_step = filter_pitch;
    const int down = transposed ? part.columns : part.rows, across = transposed ? 1 : part.columns;
    for (u32 i = threadIdx.x; i < down * across; i += filter_threads) {
      const u32 y = i / across, x = i % across;
      weights[x][y] = a.weights[part.y * a.columns + part.x + (transposed ? y : y * a.columns + x)];
    }
    load_region(a, tile.in, region, pixels);
    __syncthreads();
    for (int x = 0; x < across; ++x) run.template add<filter_pitch>(values + x, weights[x], down);
    __syncthreads();
  });
  if (suspend(a.steps, state)) return;

  if (transposed) {
#pragma unroll
    for (int i = 0; i < filter_run; ++i) values[i * filter_pitch] = run.totals[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < filter_run; ++i) run.totals[i] = pixels[run_column() * filter_pitch + run_row() + i];
  }
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), run.totals);
}

// A long window along one axis, at a cost that hardly depends on its length (after van Herk, and Gil and Werman).
// Lines are cut into runs. A window is the end of its own run, some whole runs, and the start of what follows. A thread
// makes one run of results, and the threads of a line share the totals of whole runs. Nothing is ever subtracted, so
// rounding errors do not build up and a NaN spoils only the windows that hold it.
template <class Op>
__device__ __forceinline__ void line(const FilterArguments& a) {
  constexpr int runs = filter_threads / line_tile_width, pitch = line_tile_width + 1;
  __shared__ f32 run_totals[runs][line_tile_width];
  const bool along_rows = a.rows == 1;
  const Tile tile = along_rows ? locate_tile(a, line_tile_width, line_tile_length)
                               : locate_tile(a, line_tile_length, line_tile_width);
  const int length = a.rows * a.columns, last_run = length / line_run;
  const int lane = threadIdx.x % line_tile_width, own = threadIdx.x / line_tile_width;
  f32* const values = pixels + own * line_run * pitch + lane;

  f32 results[line_run];
  f32 rest = Op::identity();
  for (int first = 0, counted = 0;; counted = first + runs, first = min(counted, last_run)) {
    const i64 y = tile.y - a.top, x = tile.x - a.left;
    load_region(a, tile.in,
                along_rows ? Region{y, x + first * line_run, line_tile_width, filter_threads, 1, pitch}
                           : Region{y + first * line_run, x, filter_threads, line_tile_width, pitch, 1},
                pixels);
    __syncthreads();
    f32 total = Op::identity();
#pragma unroll
    for (int i = line_run - 1; i >= 0; --i) {
      total = Op::add(total, values[i * pitch]);
      if (first == 0) results[i] = total;
    }
    run_totals[own][lane] = total;
    __syncthreads();
    for (int run = max(counted, own + 1); run < min(first + runs, own + last_run); ++run) {
      rest = Op::add(rest, run_totals[run - first][lane]);
    }
    if (first == last_run) break;
  }

  const bool busy = own < runs - 1;  // the last run only completes the windows of the one before
  if (busy) {
    const int remainder = length % line_run;
    for (int i = 0; i < remainder; ++i) rest = Op::add(rest, values[i * pitch]);
#pragma unroll
    for (int i = 0; i < line_run; ++i) {
      results[i] = Op::add(results[i], rest);
      rest = Op::add(rest, values[(remainder + i) * pitch]);
    }
  }
  if (along_rows) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < line_run; ++i) values[i * pitch] = results[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < line_run; ++i) results[i] = pixels[threadIdx.x * pitch + i];
  }
  if (busy) {
    store_column(a, tile.out, tile.y + (along_rows ? 0 : own * line_run), tile.x + (along_rows ? threadIdx.x : lane),
                 results);
  }
}

__device__ __forceinline__ f32 range_weight(f32 distance) {
  f32 weight;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(weight) : "f"(-distance * distance));
  return weight;
}

// A block takes all channels, since they share one weight. It averages differences from the centre, so that a flat
// region comes back exactly.
template <int channels>
__device__ __forceinline__ void bilateral(const FilterArguments& a) {
  constexpr int run = bilateral_run, area = bilateral_pitch * bilateral_pitch;
  const Tile tile = locate_tile(a, bilateral_tile, bilateral_tile);
  const int row = threadIdx.x / bilateral_tile * run, column = threadIdx.x % bilateral_tile;
  const f32* const values = pixels + row * bilateral_pitch + column;
  const auto load = [&](const Part& part) {
    const Region region = region_of(a, tile, part, bilateral_tile, bilateral_pitch);
    __syncthreads();
#pragma unroll 1
    for (int c = 0; c < channels; ++c) load_region(a, tile.in + c * a.in.channel_stride, region, pixels + c * area);
    __syncthreads();
  };

  f32 centres[channels][run], sums[channels][run] = {}, totals[run] = {};
  load({a.top, a.left, 1, 1});
  for (int c = 0; c < channels; ++c) {
    for (int i = 0; i < run; ++i) centres[c][i] = values[c * area + i * bilateral_pitch];
  }
  const auto state = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < run; ++i) {
      visit(totals[i]);
      for (int c = 0; c < channels; ++c) visit(sums[c][i]);
    }
  };
  resume(a.steps, state);
  for_each_step<bilateral_part>(a, [&](const Part& part) {
    load(part);
    for (int y = 0; y < part.rows; ++y) {
      const f32* nearness = a.weights + (part.y + y) * a.columns + part.x;
#pragma unroll 2
      for (int x = 0; x < part.columns; ++x) {
        const f32 near = __ldg(nearness + x);
        if (near == 0) continue;
        for (int i = 0; i < run; ++i) {
          f32 differences[channels], distance;
          for (int c = 0; c < channels; ++c) {
            differences[c] = values[c * area + (y + i) * bilateral_pitch + x] - centres[c][i];
            distance = c == 0 ? fabsf(differences[c]) : distance + fabsf(differences[c]);
          }
          const f32 weight = near * range_weight(distance * a.range_scale);
          totals[i] += weight;
          for (int c = 0; c < channels; ++c) sums[c][i] = fmaf(weight, differences[c], sums[c][i]);
        }
      }
    }
  });
  if (suspend(a.steps, state)) return;
#pragma unroll
  for (int c = 0; c < channels; ++c) {
    for (int i = 0; i < run; ++i) centres[c][i] += __fdividef(sums[c][i], totals[i]);
    store_column(a, tile.out + c * a.out.channel_stride, tile.y + row, tile.x + column, centres[c]);
  }
}

}  // namespace

FILTER_KERNEL(separable_sum, 6) { separable(a); }
FILTER_KERNEL(dense_separable_sum, 6) { dense_separable(a); }
FILTER_KERNEL(rectangle_sum, 6) { rectangle<Sum>(a); }
FILTER_KERNEL(rectangle_minimum, 6) { rectangle<Minimum>(a); }
FILTER_KERNEL(weighted_sum, 4) { weighted<Sum>(a); }
FILTER_KERNEL(weighted_minimum, 4) { weighted<Minimum>(a); }
FILTER_KERNEL(line_sum, 3) { line<Sum>(a); }
FILTER_KERNEL(line_minimum, 3) { line<Minimum>(a); }
FILTER_KERNEL(bilateral_1, 4) { bilateral<1>(a); }
FILTER_KERNEL(bilateral_2, 3) { bilateral<2>(a); }
FILTER_KERNEL(bilateral_3, 3) { bilateral<3>(a); }
FILTER_KERNEL(bilateral_4, 3) { bilateral<4>(a); }

}  // namespace graft::cuda
