// Prefix sums that repeat bit for bit, and the positions of a mask's set bytes.
//
// A row is summed in one pass. The usual look-back adds whichever partial sums happen to be ready, so its rounding
// varies. Here tile number t always adds the same nodes of a 32-ary tree: at each level, those to the left of its
// ancestor under the same parent. A node is written by the last tile below it and depends on no node of its own level,
// so no chain of waits is longer than the tree is high.
//
// The sum up to any thread follows one order of additions, that of the whole row, with zeros in place of later values.
// Rounding keeps order, so such sums never fall where values are positive, nor rise where they are negative.
#include <type_traits>

#include "cuda/kernel.cuh"
#include "cuda/scans.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

constexpr int scan_warps = scan_threads / warp_lanes;
#if __CUDA_ARCH__ >= 800
constexpr int row_blocks = 5;  // on a multiprocessor
#else
constexpr int row_blocks = 4;
#endif
constexpr u32 last_child = (1U << scan_tree_bits) - 1;
constexpr u64 written = u64{1} << 32;

// The sum through a value, which is `part` into a run of `total`. Rounding must not take it past the sum at the run's
// end.
template <typename T>
__device__ T sum_within(T start, T part, T total, T end) {
  T sum = start + part;
  if constexpr (!std::is_integral_v<T>) {
    if (part <= total) sum = fmin(sum, end);
    if (part >= total) sum = fmax(sum, end);
  }
  return sum;
}

// The few consecutive values that one thread sums. Totals of runs are carried in 64 bits, but within a run f32 stays in
// f32 unless that overflows.
template <typename T, int size>
struct Run {
  using Carry = std::conditional_t<std::is_same_v<T, f32>, f64, T>;
  T* values;
  bool is_narrow = false;

  __device__ Carry total() {
    if constexpr (std::is_same_v<T, f32>) {
      const f32 sum = total_in<f32>();
      is_narrow = isfinite(sum);
      if (is_narrow) return sum;
    }
    return total_in<Carry>();
  }

  // Given the sums before the run and through it, and its total().
  __device__ void accumulate(Carry start, Carry end, Carry total) {
    if constexpr (std::is_same_v<T, f32>) {
      if (is_narrow && isfinite(static_cast<f32>(start))) return accumulate_in<f32>(start, end, total);
    }
    accumulate_in<Carry>(start, end, total);
  }

 private:
  template <typename Sum>
  __device__ Sum total_in() const {
    Sum sum = values[0];
#pragma unroll
    for (int i = 1; i < size; ++i) sum += values[i];
    return sum;
  }

  template <typename Sum>
  __device__ void accumulate_in(Sum start, Sum end, Sum total) {
    Sum part = 0;
#pragma unroll
    for (int i = 0; i < size - 1; ++i) values[i] = sum_within(start, part += values[i], total, end);
    values[size - 1] = end;
  }
};

// The sum through each lane. It adds pairs, and pairs of pairs, whichever the lane (Sklansky's scan).
template <typename Carry>
__device__ Carry sum_through_lane(Carry value, int lane) {
#pragma unroll
  for (int half = 1; half < warp_lanes; half *= 2) {
    const Carry left = __shfl_sync(all_lanes, value, half - 1, 2 * half);
    if (lane & half) value += left;
  }
  return value;
}

template <typename Carry>
__device__ void write_node(ScanNode* node, Carry sum) {
  u64 bits;
  memcpy(&bits, &sum, sizeof bits);
  asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(node), "l"(written | (bits & (written - 1))),
               "l"(written | (bits >> 32)));
}

template <typename Carry>
__device__ Carry await_node(const ScanNode* node) {
  u64 low, high;
  do {
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(node));
  } while (!(low & high & written));
  const u64 bits = (high << 32) | (low & (written - 1));
  Carry sum;
  memcpy(&sum, &bits, sizeof sum);
  return sum;
}

// A tile's ancestor in the tree.
struct Ancestor {
  ScanNode* level;
  u32 level_size;
  u32 index;

  __device__ void climb() {
    level += level_size;
    level_size >>= scan_tree_bits;
    index >>= scan_tree_bits;
  }

  __device__ u32 child() const { return index & last_child; }

  // Adds `own` and the nodes to its left, in pairs. `left_sums` may receive what each step added to it.
  template <typename Carry>
  __device__ Carry sum_through(Carry own, u32 lane, Carry* left_sums = nullptr) const {
    Carry sum = lane < child() ? await_node<Carry>(level + (index - child()) + lane) : lane == child() ? own : Carry{0};
#pragma unroll
    for (int bit = 0; bit < scan_tree_bits; ++bit) {
      const Carry other = __shfl_xor_sync(all_lanes, sum, 1 << bit);
      if (left_sums && lane == child()) left_sums[bit] = other;
      sum += other;
    }
    return sum;
  }
};

// For each bit b that is set in the tile's number, finds the sum of the 2^b earlier tiles that it stands for. Warp w
// does the bits of level w. Warp 0 also writes the nodes that this tile completes.
template <typename Carry>
__device__ void exchange_totals(Ancestor node, Carry total, Carry* bit_sums, int warp, int lane) {
  if (warp == 0 && lane == 0) write_node(node.level + node.index, total);
  for (int level = 0; level < warp; ++level) node.climb();
  if (node.index == 0) return;
  total = node.sum_through(total, lane, bit_sums + warp * scan_tree_bits);
  while (warp == 0 && node.child() == last_child) {
    node.climb();
    if (lane == 0) write_node(node.level + node.index, total);
    if (node.child() == last_child) total = node.sum_through(total, lane);
  }
}

template <typename T>
__device__ void scan_rows(const ScanRowsArguments& a) {
  constexpr int items = scan_thread_bytes / sizeof(T);
  using Carry = typename Run<T, items>::Carry;
  extern __shared__ u64 staging[];  // a run and one item of padding per thread
  __shared__ Carry warp_totals[scan_warps], bit_sums[scan_warps * scan_tree_bits];
  __shared__ u64 ticket;
  const int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes, warps = blockDim.x / warp_lanes;

  i64 row = a.first_tile + blockIdx.x;
  u32 tile = 0;
  if (a.row_tiles > 1) {
    // Tiles are numbered as they start, so that none waits for one that is not running.
    if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<unsigned long long*>(a.ticket), 1ULL);
    __syncthreads();
    row = ticket / a.row_tiles;
    tile = ticket - row * a.row_tiles;
  }
  const i64 first = (i64{tile} * warps + warp) * (warp_lanes * items) + lane;
  const int remaining = max(min(a.length - first, i64{warp_lanes * items}), i64{0});
  const T* input = static_cast<const T*>(a.input) + row * a.length + first;
  T* output = static_cast<T*>(a.output) + row * a.length + first;

  // Memory is read and written in stripes across the warp, and summed in runs.
  T* const stripes = reinterpret_cast<T*>(staging) + warp * warp_lanes * (items + 1) + lane + lane / items;
  T* const own = reinterpret_cast<T*>(staging) + threadIdx.x * (items + 1);
  constexpr int stripe = warp_lanes + warp_lanes / items;
  T loaded[items];
#pragma unroll
  for (int i = 0; i < items; ++i) loaded[i] = i * warp_lanes < remaining ? input[i * warp_lanes] : T{0};
#pragma unroll
  for (int i = 0; i < items; ++i) stripes[i * stripe] = loaded[i];
  __syncwarp();

  Run<T, items> run{own};
  const Carry total = run.total();
  Carry end = sum_through_lane(total, lane);
  if (lane == warp_lanes - 1) warp_totals[warp] = end;
  Carry start = __shfl_up_sync(all_lanes, end, 1);
  if (lane == 0) start = 0;
  __syncthreads();
  // Warp 0 has no earlier warps, and adds up the whole tile instead.
  Carry warps_sum = 0;
#pragma unroll
  for (int i = 0; i < scan_warps; ++i) {
    if (i < (warp == 0 ? warps : warp)) warps_sum += warp_totals[i];
  }
  if (warp != 0) start += warps_sum, end += warps_sum;
  if (a.row_tiles > 1) {
    exchange_totals({a.tree + row * a.row_nodes, a.row_tiles, tile}, warps_sum, bit_sums, warp, lane);
    __syncthreads();
    for (u32 bits = tile; bits != 0; bits &= bits - 1) {
      const Carry earlier = bit_sums[__ffs(bits) - 1];
      start += earlier, end += earlier;
    }
  }
  run.accumulate(start, end, total);
  __syncwarp();
#pragma unroll
  for (int i = 0; i < items; ++i) {
    if (i * warp_lanes < remaining) output[i * warp_lanes] = stripes[i * stripe];
  }
}

// A block walks down blockDim.x columns, blockDim.y runs at a time.
template <typename T>
__device__ void scan_columns(const ScanColumnsArguments& a) {
  using Carry = typename Run<T, scan_column_items>::Carry;
  __shared__ Carry totals[scan_column_threads];
  const i64 column = a.first_column + i64{blockIdx.x} * blockDim.x + threadIdx.x;
  const i64 start = column / a.inner * a.length * a.inner + column % a.inner;
  const i64 length = column < a.columns ? a.length : 0;
  const T* input = static_cast<const T*>(a.input) + start;
  T* output = static_cast<T*>(a.output) + start;

  Carry above = 0;
  for (i64 top = 0; top < a.length; top += blockDim.y * scan_column_items) {
    const i64 first = top + threadIdx.y * scan_column_items;
    T values[scan_column_items];
    Run<T, scan_column_items> run{values};
#pragma unroll
    for (int i = 0; i < scan_column_items; ++i) run.values[i] = first + i < length ? input[(first + i) * a.inner] : 0;
    const Carry total = run.total();
    totals[threadIdx.y * blockDim.x + threadIdx.x] = total;
    __syncthreads();
    Carry before = 0;
    for (u32 y = 0; y < blockDim.y; ++y) {
      if (y == threadIdx.y) before = above;
      above += totals[y * blockDim.x + threadIdx.x];
    }
    __syncthreads();
    run.accumulate(before, before + total, total);
#pragma unroll
    for (int i = 0; i < scan_column_items; ++i) {
      if (first + i < length) output[(first + i) * a.inner] = run.values[i];
    }
  }
}

// One thread's part of a tile of the mask.
struct MaskPart {
  u32 bits = 0;  // one per byte
  int before;    // set bytes in the parts of earlier threads
  int total;     // and in the whole tile

  __device__ MaskPart(const MaskArguments& a, i64 tile) {
    __shared__ int warp_counts[mask_threads / warp_lanes];
    const i64 first = tile * mask_tile + threadIdx.x * mask_thread_bytes;
    if (reinterpret_cast<u64>(a.mask) % sizeof(uint4) == 0 && first + mask_thread_bytes <= a.length) {
      const uint4 words = *reinterpret_cast<const uint4*>(a.mask + first);
      bits = nonzero_bytes(words.x) | nonzero_bytes(words.y) << 4 | nonzero_bytes(words.z) << 8 |
             nonzero_bytes(words.w) << 12;
    } else {
      for (int i = 0; i < mask_thread_bytes && first + i < a.length; ++i) bits |= (a.mask[first + i] != 0) << i;
    }
    const int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes;
    const int through_lane = warp_inclusive_sum(__popc(bits), lane);
    if (lane == warp_lanes - 1) warp_counts[warp] = through_lane;
    __syncthreads();
    total = 0;
    for (int i = 0; i < mask_threads / warp_lanes; ++i) {
      if (i == warp) before = total + through_lane - __popc(bits);
      total += warp_counts[i];
    }
  }

  // The product moves the low bit of each byte into bits 24 to 27.
  static __device__ u32 nonzero_bytes(u32 word) { return (__vsetne4(word, 0) * 0x01020408U) >> 24; }
};

}  // namespace

extern "C" {

#define GRAFT_SCAN_KERNELS(T)                                                                                      \
  GRAFT_KERNEL(scan_rows_##T, ScanRowsArguments, __launch_bounds__(scan_threads, row_blocks)) { scan_rows<T>(a); } \
  GRAFT_KERNEL(scan_columns_##T, ScanColumnsArguments, __launch_bounds__(scan_column_threads, 2)) {                \
    scan_columns<T>(a);                                                                                            \
  }
GRAFT_SCAN_KERNELS(f32)
GRAFT_SCAN_KERNELS(f64)
GRAFT_SCAN_KERNELS(u64)

GRAFT_KERNEL(count_mask, MaskArguments, __launch_bounds__(mask_threads)) {
  const i64 tile = a.first_tile + blockIdx.x;
  const MaskPart part(a, tile);
  if (threadIdx.x == 0) a.counts[tile] = part.total;
}

GRAFT_KERNEL(list_mask, MaskArguments, __launch_bounds__(mask_threads)) {
  __shared__ u16 found[mask_tile];
  const i64 tile = a.first_tile + blockIdx.x;
  const i64 start = tile > 0 ? a.counts[tile - 1] : 0;
  const i64 end = a.counts[tile] < a.capacity ? a.counts[tile] : a.capacity;
  if (end <= start) return;
  const MaskPart part(a, tile);
  int next = part.before;
  for (u32 bits = part.bits; bits != 0; bits &= bits - 1) {
    found[next++] = threadIdx.x * mask_thread_bytes + __ffs(bits) - 1;
  }
  __syncthreads();
  // Another thread may have written to the mask since it was counted.
  const int count = end - start;
  for (int i = threadIdx.x; i < count; i += mask_threads) {
    a.positions[start + i] = tile * mask_tile + (i < part.total ? found[i] : 0);
  }
}

}  // extern "C"
}  // namespace graft::cuda
