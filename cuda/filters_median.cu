// Median filters. NaN counts as larger than any number.
#include <cub/block/block_radix_sort.cuh>

#include "backend/filters_median_network.h"
#include "cuda/filters_tiles.cuh"
#include "cuda/kernel.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

// Maps pixels to unsigned keys of the same order.
struct Keys {
  Type type;

  __device__ u32 top_bit() const { return type == Type::f32 ? 1U << 31 : 1U << 15; }
  __device__ f32 offset() const { return type == Type::i16 ? 32768.0F : 0.0F; }
  __device__ u32 operator()(f32 value) const {
    if (type != Type::f32) return u32(value + offset());
    return value != value ? ~0U : __float_as_uint(value) ^ (u32(__float_as_int(value) >> 31) | 1U << 31);
  }
  __device__ f32 value(u32 key) const {
    return type != Type::f32 ? f32(key) - offset() : __uint_as_float(key ^ (u32(i32(~key) >> 31) | 1U << 31));
  }
};

#if __CUDA_ARCH__ >= 800
struct NanLast {
  using Value = f32;
  __device__ f32 operator()(f32 value) const { return value; }
  static __device__ f32 pixel(f32 value) { return value; }
  static __device__ f32 low(f32 a, f32 b) { return fminf(a, b); }
  static __device__ f32 high(f32 a, f32 b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
};
#else  // no maximum keeps a NaN, so compare keys
struct NanLast {
  using Value = u32;
  __device__ u32 operator()(f32 value) const { return Keys{Type::f32}(value); }
  static __device__ f32 pixel(u32 key) { return Keys{Type::f32}.value(key); }
  static __device__ u32 low(u32 a, u32 b) { return min(a, b); }
  static __device__ u32 high(u32 a, u32 b) { return max(a, b); }
};
#endif

template <int side>
__device__ __forceinline__ void by_network(const FilterArguments& a) {
  constexpr int pitch = filter_tile + side - 1;
  __shared__ NanLast::Value pixels[(filter_tile + filter_batch) * pitch];
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  load_region(a, tile.in, region_of(a, tile, {0, 0, side, side}, filter_tile, pitch), pixels, NanLast{});
  __syncthreads();
  const auto* values = pixels + run_row() * pitch + run_column();
  NanLast::Value middles[filter_run];
  MedianNetwork<NanLast>::column<side>([&](int y, int x) { return values[y * pitch + x]; }, middles);
  f32 medians[filter_run];
  for (int i = 0; i < filter_run; ++i) medians[i] = NanLast::pixel(middles[i]);
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), medians);
}

// One thread's counts of u8 values. Bins share words, and change by atomics, since those do not wait for a result.
template <int count_bits>
class Histogram {
 public:
  static constexpr u32 per_word = 32 / count_bits, words = 256 / per_word;

  __device__ explicit Histogram(u32* first) : first_(first) {
    for (u32 bin = 0; bin < 256; bin += per_word) word(bin) = 0;
  }

  __device__ void count(u32 value, u32 change) {
    atomicAdd(&word(value), change << value % per_word * count_bits);
    if (value < level_) below_ += change;
  }

  // Moves the level to the band that holds the rank, which is seldom far, and then looks through that band. The
  // counts are nonsense if a pixel changed between entering and leaving, so the level has bounds of its own.
  __device__ u32 value_at(u32 rank) {
    while (below_ > rank && level_ > 0) below_ -= band_total(level_ -= band);
    for (u32 next; (next = below_ + band_total(level_)) <= rank && level_ < 256 - band; level_ += band) below_ = next;
    u32 value = level_;
#pragma unroll
    for (u32 i = 0, counted = below_; i < band - 1; ++i) {
      counted += word(level_ / band * band + i) >> i % per_word * count_bits & count_mask;
      value += counted <= rank;
    }
    return value;
  }

  template <class Visit>
  __device__ void for_each_word(Visit visit) {
#pragma unroll 1
    for (u32 bin = 0; bin < 256; bin += per_word) visit(word(bin));
    visit(level_);
    visit(below_);
  }

 private:
  static constexpr u32 band = 16, count_mask = ~0U >> (32 - count_bits);

  __device__ u32& word(u32 bin) const { return first_[bin / per_word * median_histogram_threads]; }
  __device__ u32 band_total(u32 level) const {
    u32 total = 0;
    for (u32 i = 0; i < band / per_word; ++i) total += (&word(level))[i * median_histogram_threads];
    return total * (~0U / count_mask) >> (32 - count_bits);  // adds the counts of a word up in its top one
  }

  u32* first_;
  u32 level_ = 128, below_ = 0;  // the start of a band, and how many values lie below it
};

// Huang's sliding histogram: a thread walks down a column, adding a row and removing one at each step, so the cost
// grows only with the window's width. The warp reads those rows together, and passes their values from lane to lane.
// A step is a row.
template <int count_bits>
__device__ __forceinline__ void by_histogram(const FilterArguments& a) {
  static_assert(median_histogram_threads == warp_lanes);
  __shared__ u32 words[Histogram<count_bits>::words * warp_lanes];
  const int lane = threadIdx.x;
  const Tile tile = locate_tile(a, a.strip_height, warp_lanes);
  Histogram<count_bits> histogram(words + lane);

  const auto state = [&](auto visit) { histogram.for_each_word(visit); };
  resume(a.steps, state);

  const u8* const plane = static_cast<const u8*>(a.in.data) + tile.in;
  const i64 start = tile.y - (a.rows - 1), end = min(start + a.steps.end, a.in.height);
  for (i64 y = start + a.steps.first; y < end; ++y) {
    const i64 entering = border_index(y - a.top + a.rows - 1, a.in.height, a.border);
    const i64 leaving = y > tile.y ? border_index(y - a.top - 1, a.in.height, a.border) : -1;
    const u32 removal = y > tile.y ? ~0U : 0;
    const auto read_both = [&](int first) {
      const i64 x = border_index(tile.x - a.left + first + lane, a.in.width, a.border);
      const auto read = [&](i64 row) {
        return x < 0 || row < 0 ? u32(a.fill) : plane[row * a.in.row_stride + x * a.in.column_stride];
      };
      return uint2{read(entering), read(leaving)};
    };
    uint2 near = read_both(0), far = read_both(warp_lanes);
    for (int first = 0; first < a.columns; first += warp_lanes) {
      const u32 here = near.x | near.y << 8, beyond = far.x | far.y << 8;
      near = far;
      if (first + warp_lanes < a.columns) far = read_both(first + 2 * warp_lanes);
      const int count = min(int{warp_lanes}, a.columns - first);
#pragma unroll 4
      for (int i = 0; i < count; ++i) {
        const u32 both = __shfl_sync(all_lanes, lane >= i ? here : beyond, lane + i);
        histogram.count(both & 0xFF, 1);
        histogram.count(both >> 8, removal);
      }
    }
    if (y < tile.y) continue;
    const f32 median[] = {f32(histogram.value_at(a.rows * a.columns / 2))};
    store_column(a, tile.out, y, tile.x + lane, median);
  }
  suspend(a.steps, state);
}

// A warp holds one coordinate per lane. For each window along that axis, finds the lanes that lie in it, as a bit mask.
// The coordinates are compared a bit at a time, all 32 at once.
__device__ __forceinline__ void mark_windows(u32 coordinate, int length, u32 (&masks)[filter_tile]) {
  constexpr int bits = 6;
  static_assert(1 << bits == filter_tile);
  u32 planes[bits];
#pragma unroll
  for (int bit = 0; bit < bits; ++bit) planes[bit] = __ballot_sync(all_lanes, coordinate >> bit & 1);
  for (int first = threadIdx.x % warp_lanes; first <= filter_tile - length; first += warp_lanes) {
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

// For a group of 32 entries of the sorted list: which lie in the windows of each row, and of each column, of results.
struct alignas(16) GroupMasks {
  u32 rows[filter_tile], columns[filter_tile];
};
constexpr int round_groups = 32;

// Four windows, one below another, that count their own pixels along the sorted list until they have passed half.
class Search {
 public:
  static constexpr int windows = 4;
  int row, column, wanted;
  f32 medians[windows];

  Search() = default;
  __device__ Search(u32 number, int height, int width, int rank)
      : row(number / width * windows), column(number % width), wanted(min(height - row, int{windows})) {
    for (int i = 0; i < windows; ++i) tallies_[i] = i < wanted ? rank * 256 + 255 : -1;
  }

  __device__ bool is_done() const { return (tallies_[0] & tallies_[1] & tallies_[2] & tallies_[3]) < 0; }

  __device__ __forceinline__ void pass(const GroupMasks* groups, const u32* keys, const Keys& code) {
    u32 last[windows];  // the last tally that was not negative, which as unsigned is the least
    for (int i = 0; i < windows; ++i) last[i] = tallies_[i];
#pragma unroll 4
    for (int group = 0; group < round_groups; ++group) {
      const u32 columns = groups[group].columns[column];
      const uint4 four = reinterpret_cast<const uint4*>(groups[group].rows)[row / windows];
      const u32 rows[] = {four.x, four.y, four.z, four.w};
      for (int i = 0; i < windows; ++i) {
        tallies_[i] -= __popc(rows[i] & columns) * 256 + 1;
        last[i] = min(last[i], u32(tallies_[i]));
      }
    }
    for (int i = 0; i < windows; ++i) {
      if (tallies_[i] < 0 && i32(last[i]) >= 0) {
        const int group = 255 - last[i] % 256;
        const u32 mask = groups[group].rows[row + i] & groups[group].columns[column];
        medians[i] = code.value(keys[group * warp_lanes + select_bit(mask, last[i] / 256)]);
      }
      tallies_[i] |= 255;
    }
  }

 private:
  int tallies_[windows];  // (pixels still to pass) * 256 + 255 - (groups passed in this round)
};

// For wide pixels, and windows well inside one tile. The block sorts a square of pixels once, for all the windows that
// fit in it.
__device__ __forceinline__ void by_sorting(const FilterArguments& a) {
  using Sort = cub::BlockRadixSort<u32, filter_threads, filter_run, u16>;
  __shared__ u32 keys[filter_tile * filter_tile];
  __shared__ u16 places[filter_tile * filter_tile];
  __shared__ union {
    Sort::TempStorage sort;
    GroupMasks masks[round_groups];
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

  Search searches[filter_run / Search::windows];
  for (int i = 0; i < filter_run / Search::windows; ++i) {
    searches[i] = Search(i * filter_threads + threadIdx.x, height, width, a.rows * a.columns / 2);
  }
  bool searching = true;
#pragma unroll 1
  for (int first = 0; __syncthreads_or(searching); first += round_groups * warp_lanes) {
    for (int group = threadIdx.x / warp_lanes; group < round_groups; group += filter_threads / warp_lanes) {
      const u32 place = places[first + group * warp_lanes + threadIdx.x % warp_lanes];
      mark_windows(place / filter_tile, a.rows, scratch.masks[group].rows);
      mark_windows(place % filter_tile, a.columns, scratch.masks[group].columns);
    }
    __syncthreads();
    searching = false;
#pragma unroll
    for (Search& search : searches) {
      if (!search.is_done()) search.pass(scratch.masks, keys + first, code);
      searching |= !search.is_done();
    }
  }
#pragma unroll
  for (const Search& search : searches) {
    store_column(a, tile.out, tile.y + search.row, tile.x + search.column, search.medians, search.wanted);
  }
}

// Any window and type: finds the median's key a bit at a time, by counting the keys below a guess. A step is a bit.
__device__ __forceinline__ void by_bisection(const FilterArguments& a) {
  extern __shared__ u32 keys[];
  const Tile tile = locate_tile(a, filter_tile, filter_tile);
  const Keys code{a.in.type};
  const bool one_part = a.rows <= filter_part && a.columns <= filter_part;
  const f32 rank = f32(a.rows * a.columns / 2);
  u32 guesses[filter_run] = {};
  const auto state = [&](auto visit) {
#pragma unroll
    for (u32& guess : guesses) visit(guess);
  };
  resume(a.steps, state);
  for (int step = a.steps.first; step < a.steps.end; ++step) {
    const u32 bit = code.top_bit() >> step;
    f32 below[filter_run] = {};  // as f32, which leaves the integer units to the comparisons
    for (u32& guess : guesses) guess |= bit;
    for_each_part<filter_part>(a.rows, a.columns, [&](const Part& part) {
      if (!one_part || step == a.steps.first) {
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
  if (suspend(a.steps, state)) return;
  f32 medians[filter_run];
  for (int i = 0; i < filter_run; ++i) medians[i] = code.value(guesses[i]);
  store_column(a, tile.out, tile.y + run_row(), tile.x + run_column(), medians);
}

}  // namespace

FILTER_KERNEL(median_3, 6) { by_network<3>(a); }
FILTER_KERNEL(median_5, 4) { by_network<5>(a); }
FILTER_KERNEL(median_7, 2) { by_network<7>(a); }
FILTER_KERNEL(median_sorting, 3) { by_sorting(a); }
FILTER_KERNEL(median_bisection, 3) { by_bisection(a); }
GRAFT_KERNEL(median_histogram_8, FilterArguments, ) { by_histogram<8>(a); }
GRAFT_KERNEL(median_histogram_16, FilterArguments, ) { by_histogram<16>(a); }
GRAFT_KERNEL(median_histogram_32, FilterArguments, ) { by_histogram<32>(a); }

}  // namespace graft::cuda
