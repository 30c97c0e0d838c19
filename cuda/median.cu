// Median filters. NaN counts as larger than any number.
#include <cub/block/block_radix_sort.cuh>

#include "core/median_network.h"
#include "cuda/filter_tiles.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

struct NanLast {
  using Value = f32;
  static __device__ f32 low(f32 a, f32 b) { return fminf(a, b); }
  static __device__ f32 high(f32 a, f32 b) {
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a > b || a != a ? a : b;
#endif
  }
};

template <int side>
__device__ __forceinline__ void by_network(const FilterArguments& a) {
  constexpr int pitch = filter_tile + side - 1;
  __shared__ f32 pixels[(filter_tile + filter_batch) * pitch];
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  load_region(a, tile.in, region_of(a, tile, {0, 0, side, side}, filter_tile, pitch), pixels);
  __syncthreads();
  const f32* values = pixels + run_row() * pitch + run_column();
  f32 medians[filter_run];
  MedianNetwork<NanLast>::column<side>([&](int y, int x) { return values[y * pitch + x]; }, medians);
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), medians);
}

// Huang's sliding histogram, for u8: a thread walks down a column, adding a row and removing one at each step, so the
// cost grows only with the window's width. Bins share words, and change by atomics since those do not wait for a
// result.
template <int count_bits>
class Histogram {
 public:
  __device__ explicit Histogram(u32* words) : words_(words + threadIdx.x) {
    for (int i = 0; i < 256 / per_word; ++i) words_[i * histogram_threads] = 0;
  }

  template <int change>
  __device__ void count(u32 value) {
    atomicAdd(&words_[value / per_word * histogram_threads], u32(change) << shift(value));
    if (value < level_) below_ += u32(change);
  }

  __device__ u32 value_at(u32 rank) {
    while (below_ > rank) below_ -= bin(--level_);
    for (u32 next; (next = below_ + bin(level_)) <= rank; ++level_) below_ = next;
    return level_;
  }

 private:
  static constexpr u32 per_word = 32 / count_bits;
  static __device__ u32 shift(u32 value) { return value % per_word * count_bits; }
  __device__ u32 bin(u32 value) const {
    return words_[value / per_word * histogram_threads] >> shift(value) & ~0U >> (32 - count_bits);
  }

  u32* words_;
  u32 level_ = 128, below_ = 0;  // how many values lie below the level
};

template <int count_bits>
__device__ __forceinline__ void by_histogram(const FilterArguments& a) {
  __shared__ u32 words[256 * count_bits / 32 * histogram_threads];
  const Tile tile = locate_tile(a, a.strip_height, histogram_threads);
  const i64 x = tile.x + threadIdx.x, left = x - a.left;
  if (x >= a.width) return;
  const bool inside = tile.x >= a.left && tile.x - a.left + histogram_threads + a.columns <= a.width;
  Histogram<count_bits> histogram(words);

  // Calls visit with each value of the window's row y.
  const auto scan = [&](i64 y, auto visit) {
    y = border_index(y, a.height, a.border);
    const u8* row = tile.in + y * a.in.row_stride;
    if (inside && y >= 0) {
      constexpr int batch = 8;
      row += left * a.in.column_stride;
#pragma unroll 1
      for (int first = 0; first < a.columns; first += batch) {
        u8 values[batch];
#pragma unroll
        for (int i = 0; i < batch; ++i, row += a.in.column_stride) {
          if (first + i < a.columns) values[i] = __ldg(row);
        }
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          if (first + i < a.columns) visit(values[i]);
        }
      }
      return;
    }
#pragma unroll 4
    for (int i = 0; i < a.columns; ++i) {
      const i64 column = border_index(left + i, a.width, a.border);
      visit(y < 0 || column < 0 ? u8(a.fill) : __ldg(row + column * a.in.column_stride));
    }
  };

  const i64 end = min(tile.y + a.strip_height, a.height);
  for (i64 y = tile.y - (a.rows - 1); y < end; ++y) {
    scan(y - a.top + a.rows - 1, [&](u32 value) { histogram.template count<1>(value); });
    if (y < tile.y) continue;
    const f32 median[] = {f32(histogram.value_at(a.rows * a.columns / 2))};
    store_column(a, tile.out, y, x, median);
    scan(y - a.top, [&](u32 value) { histogram.template count<-1>(value); });
  }
}

// Maps pixels to unsigned keys of the same order.
struct Keys {
  Pixel type;

  __device__ u32 top_bit() const { return type == Pixel::f32 ? 1U << 31 : 1U << 15; }
  __device__ f32 offset() const { return type == Pixel::i16 ? 32768.0F : 0.0F; }
  __device__ u32 operator()(f32 value) const {
    if (type != Pixel::f32) return u32(value + offset());
    return value != value ? ~0U : __float_as_uint(value) ^ (u32(__float_as_int(value) >> 31) | 1U << 31);
  }
  __device__ f32 value(u32 key) const {
    return type != Pixel::f32 ? f32(key) - offset() : __uint_as_float(key ^ (u32(i32(~key) >> 31) | 1U << 31));
  }
};

// A warp holds one coordinate per lane. For each window along that axis, finds the lanes that lie in it, as a bit mask.
// The coordinates are compared a bit at a time, all 32 at once.
__device__ __forceinline__ void mark_windows(u32 coordinate, int length, u32 (&masks)[filter_tile]) {
  constexpr int bits = 6;
  static_assert(1 << bits == filter_tile);
  u32 planes[bits];
#pragma unroll
  for (int bit = 0; bit < bits; ++bit) planes[bit] = __ballot_sync(all_lanes, coordinate >> bit & 1);
  for (int first = threadIdx.x % 32; first <= filter_tile - length; first += 32) {
    const int last = first + length - 1;
    u32 before = 0, after = 0;
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) {
      before = first >> bit & 1 ? before | ~planes[bit] : before & ~planes[bit];
      after = last >> bit & 1 ? after & planes[bit] : after | planes[bit];
    }
    masks[first] = ~(before | after);
  }
}

// The position of the set bit that has `skipped` others below it.
__device__ __forceinline__ int select_bit(u32 mask, int skipped) {
  int position = 0;
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    if (__popc(mask & ((1U << (position + step)) - 1)) <= skipped) position += step;
  }
  return position;
}

// For wide pixels and windows well inside one tile. The block sorts a square of pixels once, for all the windows that
// fit in it. Each window then counts its own pixels along the sorted list, in groups of 32, until it has passed half.
__device__ __forceinline__ void by_sorting(const FilterArguments& a) {
  constexpr int count = filter_tile * filter_tile, round_groups = 32, warps = filter_threads / 32;
  using Sort = cub::BlockRadixSort<u32, filter_threads, filter_run, u16>;
  struct Masks {
    u32 rows[filter_tile], columns[filter_tile];
  };
  __shared__ u32 keys[count];
  __shared__ u16 places[count];
  __shared__ union {
    Sort::TempStorage sort;
    Masks masks[round_groups];
  } scratch;

  const int height = filter_tile + 1 - a.rows, width = filter_tile + 1 - a.columns;
  const Tile tile = locate_tile(a, height, width);
  const Keys code{a.in.type};
  load_region(a, tile.in, region_of(a, tile, {0, 0, 1, 1}, filter_tile, filter_tile), keys, code);
  __syncthreads();
  u32 own_keys[filter_run];
  u16 own_places[filter_run];
  for (int i = 0; i < filter_run; ++i) own_keys[i] = keys[own_places[i] = i * filter_threads + threadIdx.x];
  Sort(scratch.sort).SortBlockedToStriped(own_keys, own_places, 0, 32 - __clz(code.top_bit()));
  for (int i = 0; i < filter_run; ++i) {
    keys[i * filter_threads + threadIdx.x] = own_keys[i];
    places[i * filter_threads + threadIdx.x] = own_places[i];
  }

  // A tally is (pixels still to pass) * 256 - (groups passed this round) + 255: negative once the median is behind.
  const int wanted = run_column() < width ? max(0, min(filter_run, height - run_row())) : 0;
  int tallies[filter_run];
  f32 medians[filter_run];
  for (int i = 0; i < filter_run; ++i) tallies[i] = i < wanted ? a.rows * a.columns / 2 * 256 + 255 : -1;
  bool searching = wanted > 0;
#pragma unroll 1
  for (int first = 0; __syncthreads_or(searching); first += round_groups * 32) {
    for (int group = threadIdx.x / 32; group < round_groups; group += warps) {
      const u32 place = places[first + group * 32 + threadIdx.x % 32];
      mark_windows(place / filter_tile, a.rows, scratch.masks[group].rows);
      mark_windows(place % filter_tile, a.columns, scratch.masks[group].columns);
    }
    __syncthreads();
    if (!searching) continue;
    u32 least[filter_run];  // as unsigned: the last tally that was not negative
    for (int i = 0; i < filter_run; ++i) least[i] = tallies[i];
#pragma unroll 2
    for (const Masks& masks : scratch.masks) {
      const u32 column = masks.columns[run_column()];
#pragma unroll
      for (int i = 0; i < filter_run; ++i) {
        if (i % 4 == 0 && i >= wanted) break;
        tallies[i] -= __popc(masks.rows[run_row() + i] & column) * 256 + 1;
        least[i] = min(least[i], u32(tallies[i]));
      }
    }
    searching = false;
#pragma unroll
    for (int i = 0; i < filter_run; ++i) {
      if (tallies[i] >= 0) {
        tallies[i] |= 255;
        searching = true;
      } else if (i32(least[i]) >= 0) {
        const int group = 255 - least[i] % 256;
        const u32 mask = scratch.masks[group].rows[run_row() + i] & scratch.masks[group].columns[run_column()];
        medians[i] = code.value(keys[first + group * 32 + select_bit(mask, least[i] / 256)]);
      }
    }
  }
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), medians, wanted);
}

// Any window and type: finds the median's key a bit at a time, by counting the keys below a guess.
__device__ __forceinline__ void by_bisection(const FilterArguments& a) {
  extern __shared__ u32 keys[];
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  const Keys code{a.in.type};
  const bool one_part = a.rows <= filter_part && a.columns <= filter_part;
  const f32 rank = f32(a.rows * a.columns / 2);
  u32 guesses[filter_run] = {};
  for (u32 bit = code.top_bit(); bit != 0; bit >>= 1) {
    f32 below[filter_run] = {};  // as f32, which leaves the integer units to the comparisons
    for (u32& guess : guesses) guess |= bit;
    for_each_part<filter_part>(a.rows, a.columns, [&](const Part& part) {
      if (!one_part || bit == code.top_bit()) {
        __syncthreads();
        load_region(a, tile.in, region_of(a, tile, part), keys, code);
        __syncthreads();
      }
      for (int x = 0; x < part.columns; ++x) {
        slide<filter_pitch>(
            keys + run_row() * filter_pitch + run_column() + x, part.rows, [](int) { return 1.0F; },
            [&](int i, u32 key, f32) {
              if (key < guesses[i]) below[i] += 1;
            });
      }
    });
    for (int i = 0; i < filter_run; ++i) {
      if (below[i] > rank) guesses[i] ^= bit;
    }
  }
  f32 medians[filter_run];
  for (int i = 0; i < filter_run; ++i) medians[i] = code.value(guesses[i]);
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), medians);
}

}  // namespace

FILTER_KERNEL(median_3, 5) { by_network<3>(a); }
FILTER_KERNEL(median_5, 3) { by_network<5>(a); }
FILTER_KERNEL(median_7, 2) { by_network<7>(a); }
FILTER_KERNEL(median_sorting, 3) { by_sorting(a); }
FILTER_KERNEL(median_bisection, 3) { by_bisection(a); }
extern "C" __global__ void median_histogram_16(const FilterArguments a) { by_histogram<16>(a); }
extern "C" __global__ void median_histogram_32(const FilterArguments a) { by_histogram<32>(a); }

}  // namespace graft::cuda
