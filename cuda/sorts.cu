// Stable sorts of the rows of a packed array. Values move as plain words, and their keys are worked out at each use, so
// that signed zeros and NaN payloads survive.
//
// Long rows take the Onesweep radix sort (Adinets and Merrill, 2022): one pass counts every digit, and then each byte
// of the key takes one pass, in which a tile learns where its values go by looking back at the tiles before it.
// Short rows take a bitonic network over (key, position) pairs.
#include "cuda/kernel.cuh"
#include "cuda/sorts_digits.cuh"

namespace graft::cuda {
namespace {

// The lanes whose digit agrees with this one's in one bit. In C++ the choice of complement costs twice as much.
__device__ u32 lanes_agreeing(u32 digit, u32 bit) {
  u32 lanes;
  asm volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(digit & bit));
  return lanes;
}

// The lanes that hold the same digit as this one.
__device__ u32 lanes_with(u32 digit) {
  u32 lanes = all_lanes;
#pragma unroll
  for (u32 bit = 1; bit < sort_digits; bit *= 4) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;"
        : "+r"(lanes)
        : "r"(lanes_agreeing(digit, bit)), "r"(lanes_agreeing(digit, 2 * bit)));
  }
  return lanes;
}

// What the tiles of a pass tell one another about one digit: first a tile's own count, and then where its last value
// with that digit ends. The top byte says which, and grows with the pass, so nothing is cleared between passes.
class Progress {
 public:
  __device__ Progress(const SortPassArguments& a, u32 ticket)
      : own_(a.progress + u64{ticket} * sort_digits + threadIdx.x), counted_(u64(2 * a.pass + 1) << stage_shift) {}

  __device__ void tell_count(u32 count) const { *own_ = counted_ | count; }
  __device__ void tell_end(u64 end) const { *own_ = placed() | end; }

  // Reads several tiles at once, since each round trip to memory is long. A row's first tile tells only its end.
  __device__ u64 await_start(u32 tile) const {
    u64 start = 0;
    for (const volatile u64* nearest = own_ - sort_digits;; nearest -= window * sort_digits, tile -= window) {
      u64 words[window];
#pragma unroll
      for (int i = 0; i < window; ++i) words[i] = i < tile ? nearest[-i * sort_digits] : 0;
#pragma unroll
      for (int i = 0; i < window; ++i) {
        while (words[i] < counted_) words[i] = nearest[-i * sort_digits];
        start += words[i];
        if (words[i] >= placed()) return start & ((u64{1} << stage_shift) - 1);
      }
    }
  }

 private:
  static constexpr int stage_shift = 56;
  static constexpr int window = 4;

  __device__ u64 placed() const { return counted_ + (u64{1} << stage_shift); }

  volatile u64* own_;
  u64 counted_;
};

template <typename Word, bool with_indices>
struct Tile {
  static constexpr int items = sort_items(sizeof(Word), with_indices);
  static constexpr int size = items * sort_threads;

  Word words[size];  // in order of digit
  u32 indices[with_indices ? size : 1];
  u16 cursors[sort_warps][sort_digits];  // first each warp's counts, and then where its values of each digit start
  i64 shifts[sort_digits];               // from a place in the tile to the place in the output
};

template <bool is_full, typename Word, bool with_indices>
__device__ void sort_tile(const SortPassArguments& a, Tile<Word, with_indices>& shared, u32 ticket, u32 row, u32 tile,
                          int size) {
  constexpr int items = Tile<Word, with_indices>::items;
  const int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes;
  const int first = warp * warp_lanes * items + lane;
  const i64 in_row = i64{tile} * Tile<Word, with_indices>::size + first, in_array = row * a.length + in_row;
  const auto is_present = [&](int place) { return is_full || place < size; };

  Word words[items];
#pragma unroll
  for (int i = 0; i < items; ++i) {
    words[i] = is_present(first + i * warp_lanes) ? static_cast<const Word*>(a.input)[in_array + i * warp_lanes] : 0;
  }

  // Each value's slot packs its digit above its rank among the warp's values with that digit. Absent values take the
  // last digit, which keeps them at the end of the tile.
  u16* const cursors = shared.cursors[warp];
  const u32 lower_lanes = (1U << lane) - 1, higher_lanes = ~1U << lane;
  u32 slots[items];
#pragma unroll
  for (int i = 0; i < items; ++i) {
    const u32 digit =
        is_present(first + i * warp_lanes) ? digit_of(key_of(words[i], a.order), a.pass) : sort_digits - 1;
    const u32 peers = lanes_with(digit);
    const u32 rank = cursors[digit] + __popc(peers & lower_lanes);
    __syncwarp();
    if ((peers & higher_lanes) == 0) cursors[digit] = rank + 1;
    __syncwarp();
    slots[i] = digit * 0x10000 + rank;
  }
  __syncthreads();

  // Each thread also looks after one digit.
  const Progress progress(a, ticket);
  u32 count = 0;
#pragma unroll
  for (const auto& counts : shared.cursors) count += counts[threadIdx.x];
  if (tile > 0) progress.tell_count(count);
  const u32 start_in_tile = sum_of_lower_digits(count);
  u32 cursor = start_in_tile;
#pragma unroll
  for (auto& counts : shared.cursors) {
    const u32 warp_count = counts[threadIdx.x];
    counts[threadIdx.x] = cursor;
    cursor += warp_count;
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < items; ++i) {
    const u32 place = cursors[slots[i] >> 16] + (slots[i] & 0xffff);
    shared.words[place] = words[i];
    if constexpr (with_indices) slots[i] = place;
  }
  if constexpr (with_indices) {
#pragma unroll
    for (int i = 0; i < items; ++i) {
      const bool is_stored = a.input_indices && is_present(first + i * warp_lanes);
      shared.indices[slots[i]] =
          is_stored ? __ldg(a.input_indices + in_array + i * warp_lanes) : in_row + i * warp_lanes;
    }
  }

  const u64* row_counts = a.counts + (u64{row} * sizeof(Word) + a.pass) * sort_digits;
  const u64 start =
      tile > 0 ? progress.await_start(tile) : row * a.length + sum_of_lower_digits(row_counts[threadIdx.x]);
  progress.tell_end(start + count);
  // If the input has changed since it was counted, the values must still land inside their row.
  const u32 absent = threadIdx.x == sort_digits - 1 ? Tile<Word, with_indices>::size - size : 0;
  shared.shifts[threadIdx.x] = min(start, u64(row + 1) * a.length - (count - absent)) - start_in_tile;
  __syncthreads();

  Word* const values = static_cast<Word*>(a.values) + threadIdx.x;
#pragma unroll
  for (int offset = 0; offset < items * sort_threads; offset += sort_threads) {
    const int place = threadIdx.x + offset;
    const Word word = shared.words[place];
    const i64 target = shared.shifts[digit_of(key_of(word, a.order), a.pass)] + offset;
    if (!is_present(place)) continue;
    if (with_indices && a.pass == sizeof(Word) - 1) {
      (static_cast<i64*>(a.indices) + threadIdx.x)[target] = shared.indices[place];
    } else {
      values[target] = word;
      if constexpr (with_indices) (static_cast<u32*>(a.indices) + threadIdx.x)[target] = shared.indices[place];
    }
  }
}

template <typename Word, bool with_indices>
__device__ void sort_pass(const SortPassArguments& a) {
  constexpr int tile_size = Tile<Word, with_indices>::size;
  __shared__ Tile<Word, with_indices> shared;
  __shared__ u32 ticket;
  // Tiles are numbered as they start, so that none waits for one that is not running.
  if (threadIdx.x == 0) ticket = atomicAdd(a.ticket, 1);
  for (auto& counts : shared.cursors) counts[threadIdx.x] = 0;
  __syncthreads();
  const u32 row = ticket / a.row_tiles, tile = ticket % a.row_tiles;
  const int size = min(a.length - i64{tile} * tile_size, i64{tile_size});
  // Only the commonest sort is worth a second copy of the code.
  if (sizeof(Word) == 4 && !with_indices && size == tile_size) {
    sort_tile<true>(a, shared, ticket, row, tile, size);
  } else {
    sort_tile<false>(a, shared, ticket, row, tile, size);
  }
}

// Lanes spread over several copies of the counters, since a real's top byte takes few values.
template <typename Word>
__device__ void count_digits(const SortCountArguments& a) {
  constexpr int passes = sizeof(Word), copies = warp_lanes / passes, batch = passes == 8 ? 4 : 8;
  __shared__ u32 counters[passes * sort_digits * copies];
#pragma unroll 1
  for (int i = threadIdx.x; i < passes * sort_digits * copies; i += sort_count_threads) counters[i] = 0;
  __syncthreads();

  const i64 block = a.first_block + blockIdx.x, row = block / a.row_pieces, start = block % a.row_pieces * a.piece;
  const Word* input = static_cast<const Word*>(a.input) + row * a.length + start;
  const int size = min(a.piece, a.length - start), lane = threadIdx.x % warp_lanes;
#pragma unroll 1
  for (int first = threadIdx.x; first < size; first += batch * sort_count_threads) {
    Word words[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (first + i * sort_count_threads < size) words[i] = input[first + i * sort_count_threads];
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (first + i * sort_count_threads >= size) break;
      const Word key = key_of(words[i], a.order);
#pragma unroll
      for (int step = 0; step < passes; ++step) {
        // Lanes take the passes in different orders, which gives each a bank of its own.
        const int column = lane ^ step;
        atomicAdd(counters + digit_of(key, column % passes) * warp_lanes + column, 1);
      }
    }
  }
  __syncthreads();

#pragma unroll 1
  for (int i = threadIdx.x; i < passes * sort_digits; i += sort_count_threads) {
    const int pass = i % passes, digit = i / passes;
    u32 count = 0;
#pragma unroll 4
    for (int copy = 0; copy < copies; ++copy)
      count += counters[digit * warp_lanes + (copy + digit) % copies * passes + pass];
    u64* total = a.counts + (row * passes + pass) * sort_digits + digit;
    if (count != 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), count);
  }
}

// Orders by key and then by position, which makes the network stable.
template <typename Word>
struct Pair {
  u64 packed;
  static __device__ Pair of(Word key, u32 position) { return {u64{key} << 32 | position}; }
  __device__ u32 position() const { return packed; }
  __device__ bool operator<(const Pair& other) const { return packed < other.packed; }
};

template <>
struct alignas(16) Pair<u64> {
  u64 key;
  u32 place;
  static __device__ Pair of(u64 key, u32 position) { return {key, position}; }
  __device__ u32 position() const { return place; }
  __device__ bool operator<(const Pair& other) const {
    return key == other.key ? place < other.place : key < other.key;
  }
};

template <typename T>
__device__ void put_in_order(T& low, T& high) {
  const T first = low, second = high;
  const bool is_reversed = second < first;
  low = is_reversed ? second : first;
  high = is_reversed ? first : second;
}

// A block sorts as many padded rows as fill it. A thread holds four pairs, and so does two stages between barriers.
template <typename Word>
__device__ void sort_short(const ShortSortArguments& a) {
  static_assert(short_sort_length == 4 * short_sort_threads);
  __shared__ Pair<Word> pairs[short_sort_length];
  const int padded = 1 << a.padded_bits;
  const i64 first_row = (a.first_block + blockIdx.x) * (short_sort_length >> a.padded_bits);
  const Word* input = static_cast<const Word*>(a.input);
#pragma unroll 1
  for (int i = threadIdx.x; i < short_sort_length; i += short_sort_threads) {
    const i64 row = first_row + (i >> a.padded_bits);
    const int position = i & (padded - 1);
    const bool is_present = row < a.rows && position < a.length;
    pairs[i] = Pair<Word>::of(is_present ? key_of(input[row * a.length + position], a.order) : ~Word{0}, position);
  }

  for (int run = 2; run <= padded; run *= 2) {
#pragma unroll 1
    for (int span = run; span > 1; span /= 4) {
      // A merge's first stage compares mirrored places, so that every run ascends.
      const int step = max(span / 4, 1), base = (threadIdx.x & -step) * 4 + (threadIdx.x & (step - 1));
      const int upper = span == run ? base ^ (step - 1) : base;
      const int places[] = {base, base + step, upper + 2 * step, upper + 3 * step};
      __syncthreads();
      if ((places[1] & (padded - 1)) >= a.length) continue;  // Padding never moves.
      Pair<Word> p0 = pairs[places[0]], p1 = pairs[places[1]], p2 = pairs[places[2]], p3 = pairs[places[3]];
      if (span > 2) {
        if (span == run) {
          put_in_order(p0, p3);
          put_in_order(p1, p2);
        } else {
          put_in_order(p0, p2);
          put_in_order(p1, p3);
        }
      }
      put_in_order(p0, p1);
      put_in_order(p2, p3);
      pairs[places[0]] = p0, pairs[places[1]] = p1, pairs[places[2]] = p2, pairs[places[3]] = p3;
    }
  }
  __syncthreads();

#pragma unroll 1
  for (int i = threadIdx.x; i < short_sort_length; i += short_sort_threads) {
    const i64 row = first_row + (i >> a.padded_bits), start = row * a.length;
    const int position = i & (padded - 1);
    if (row >= a.rows || position >= a.length) continue;
    if (a.indices) {
      a.indices[start + position] = pairs[i].position();
    } else {
      static_cast<Word*>(a.values)[start + position] = input[start + pairs[i].position()];
    }
  }
}

}  // namespace

#define GRAFT_SORT_KERNELS(Word)                                                                                       \
  GRAFT_KERNEL(sort_short_##Word, ShortSortArguments, __launch_bounds__(short_sort_threads)) { sort_short<Word>(a); }  \
  GRAFT_KERNEL(sort_count_##Word, SortCountArguments, __launch_bounds__(sort_count_threads)) {                         \
    count_digits<Word>(a);                                                                                             \
  }                                                                                                                    \
  GRAFT_KERNEL(sort_pass_##Word, SortPassArguments, __launch_bounds__(sort_threads, 2)) { sort_pass<Word, false>(a); } \
  GRAFT_KERNEL(argsort_pass_##Word, SortPassArguments, __launch_bounds__(sort_threads, 2)) { sort_pass<Word, true>(a); }

GRAFT_SORT_KERNELS(u8)
GRAFT_SORT_KERNELS(u16)
GRAFT_SORT_KERNELS(u32)
GRAFT_SORT_KERNELS(u64)

}  // namespace graft::cuda
