// Prefix sums that repeat bit for bit, and the positions of a mask's set bytes.
//
// A row is summed in one pass. The usual look-back adds whichever partial sums happen to be ready, so its rounding
// varies. Here tile number t always adds the same nodes of a 32-ary tree: at each level, those to the left of its
// ancestor under the same parent. A node is written by the last tile below it and depends on no node of its own level,
// so no chain of waits is longer than the tree is high.
#include "cuda/scans.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

constexpr int scan_warps = scan_threads / warp_lanes;
constexpr u32 last_child = (1U << scan_tree_bits) - 1;
constexpr u64 written = u64{1} << 32;

// The few consecutive values that one thread sums. Totals of runs are carried in 64 bits.
template <typename T, int size>
struct Run {
  using Carry = T;
  T values[size];

  __device__ Carry total() const {
    T sum = values[0];
#pragma unroll
    for (int i = 1; i < size; ++i) sum += values[i];
    return sum;
  }

  __device__ void accumulate(Carry sum) {
#pragma unroll
    for (T& value : values) value = sum += value;
  }
};

// f32 stays in f32 unless that overflows.
template <int size>
struct Run<f32, size> {
  using Carry = f64;
  f32 values[size];

  __device__ f32 narrow_total() const {
    f32 sum = values[0];
#pragma unroll
    for (int i = 1; i < size; ++i) sum += values[i];
    return sum;
  }

  __device__ Carry total() const {
    if (const f32 sum = narrow_total(); isfinite(sum)) return sum;
    f64 sum = 0;
#pragma unroll
    for (const f32 value : values) sum += value;
    return sum;
  }

  __device__ void accumulate(Carry before) {
    const auto start = static_cast<f32>(before);
    if (isfinite(start) && isfinite(narrow_total())) {
      f32 sum = 0;
#pragma unroll
      for (f32& value : values) value = start + (sum += value);
    } else {
#pragma unroll
      for (f32& value : values) value = static_cast<f32>(before += value);
    }
  }
};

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

  template <typename Carry>
  __device__ Carry sum_to_the_left(u32 lane) const {
    return warp_sum(lane < (index & last_child) ? await_node<Carry>(level + (index & ~last_child) + lane) : Carry{0});
  }
};

// Warp w gives the share of level w in the sum of earlier tiles. Warp 0 also writes the nodes that this tile completes.
template <typename Carry>
__device__ Carry exchange_totals(Ancestor node, Carry total, int warp, int lane) {
  if (warp == 0 && lane == 0) write_node(node.level + node.index, total);
  for (int level = 0; level < warp; ++level) node.climb();
  if (node.index == 0) return 0;
  const auto share = node.sum_to_the_left<Carry>(lane);
  if (warp != 0) return share;
  for (Carry left = share; (node.index & last_child) == last_child;) {
    total += left;
    node.climb();
    if (lane == 0) write_node(node.level + node.index, total);
    if ((node.index & last_child) == last_child) left = node.sum_to_the_left<Carry>(lane);
  }
  return share;
}

template <typename T>
__device__ void scan_rows(const ScanRowsArguments& a) {
  constexpr int items = scan_thread_bytes / sizeof(T);
  using Carry = typename Run<T, items>::Carry;
  extern __shared__ u64 staging[];  // a run and one item of padding per thread
  __shared__ Carry warp_totals[scan_warps], level_shares[scan_warps];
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
  Run<T, items> run;
#pragma unroll
  for (int i = 0; i < items; ++i) run.values[i] = i * warp_lanes < remaining ? input[i * warp_lanes] : T{0};
#pragma unroll
  for (int i = 0; i < items; ++i) stripes[i * stripe] = run.values[i];
  __syncwarp();
#pragma unroll
  for (int i = 0; i < items; ++i) run.values[i] = own[i];

  const Carry through_lane = warp_inclusive_sum(run.total(), lane);
  if (lane == warp_lanes - 1) warp_totals[warp] = through_lane;
  Carry before = __shfl_up_sync(all_lanes, through_lane, 1);
  if (lane == 0) before = 0;
  __syncthreads();
  Carry earlier = lane < warp ? warp_totals[lane] : Carry{0};
  if (a.row_tiles > 1) {
    const Carry total = warp == 0 ? warp_sum(warp_totals[lane % scan_warps], scan_warps) : Carry{0};
    const Carry share = exchange_totals({a.tree + row * a.row_nodes, a.row_tiles, tile}, total, warp, lane);
    if (lane == 0) level_shares[warp] = share;
    __syncthreads();
    earlier += level_shares[lane % scan_warps];
  }
  run.accumulate(__shfl_sync(all_lanes, warp_sum(earlier, scan_warps), 0) + before);

#pragma unroll
  for (int i = 0; i < items; ++i) own[i] = run.values[i];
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
    Run<T, scan_column_items> run;
#pragma unroll
    for (int i = 0; i < scan_column_items; ++i) run.values[i] = first + i < length ? input[(first + i) * a.inner] : 0;
    totals[threadIdx.y * blockDim.x + threadIdx.x] = run.total();
    __syncthreads();
    Carry before = 0;
    for (u32 y = 0; y < blockDim.y; ++y) {
      if (y == threadIdx.y) before = above;
      above += totals[y * blockDim.x + threadIdx.x];
    }
    __syncthreads();
    run.accumulate(before);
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
  __global__ void __launch_bounds__(scan_threads, 4) scan_rows_##T(const ScanRowsArguments a) { scan_rows<T>(a); } \
  __global__ void __launch_bounds__(scan_column_threads) scan_columns_##T(const ScanColumnsArguments a) {          \
    scan_columns<T>(a);                                                                                            \
  }
GRAFT_SCAN_KERNELS(f32)
GRAFT_SCAN_KERNELS(f64)
GRAFT_SCAN_KERNELS(u64)

__global__ void __launch_bounds__(mask_threads) count_mask(const MaskArguments a) {
  const i64 tile = a.first_tile + blockIdx.x;
  const MaskPart part(a, tile);
  if (threadIdx.x == 0) a.counts[tile] = part.total;
}

__global__ void __launch_bounds__(mask_threads) list_mask(const MaskArguments a) {
  __shared__ u16 found[mask_tile];
  const i64 tile = a.first_tile + blockIdx.x;
  const i64 start = tile > 0 ? a.counts[tile - 1] : 0;
  if (a.counts[tile] == start) return;
  const MaskPart part(a, tile);
  int next = part.before;
  for (u32 bits = part.bits; bits != 0; bits &= bits - 1) {
    found[next++] = threadIdx.x * mask_thread_bytes + __ffs(bits) - 1;
  }
  __syncthreads();
  // Another thread may have written to the mask since it was counted.
  const i64 count = min(i64{part.total}, a.counts[tile] - start);
  for (int i = threadIdx.x; i < count; i += mask_threads) a.positions[start + i] = tile * mask_tile + found[i];
}

}  // extern "C"
}  // namespace graft::cuda
