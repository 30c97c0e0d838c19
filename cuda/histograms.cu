// Histograms. A block counts in shared memory, in as many interleaved copies of the bins as fit: with 32 copies each
// lane has a bank to itself, so that a flat image costs no more than a random one.
#include "cuda/for_each_value.cuh"
#include "cuda/histograms.h"
#include "cuda/kernel.cuh"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

__shared__ u32 counters[histogram_counters];

template <typename Edge>
class Bins {
 public:
  __device__ explicit Bins(const HistogramArguments& a)
      : edges_(static_cast<const Edge*>(a.edges)),
        count_(a.bins),
        low_(edges_[0]),
        high_(edges_[count_]),
        scale_(count_ / static_cast<f32>(high_ - low_)) {}

  // Guesses that the bins are even, and searches if that was wrong. Gives -1 for a value outside them all.
  __device__ int find(Edge value) const {
    if (!(value >= low_ && value <= high_)) return -1;
    const int guess = min(max(__float2int_rz(static_cast<f32>(value - low_) * scale_), 0), count_ - 1);
    int first = 0, last = count_ - 1;
    if (value < __ldg(edges_ + guess)) {
      last = guess - 1;
    } else if (value < __ldg(edges_ + guess + 1)) {
      return guess;
    } else {
      first = guess;
    }
    while (first < last) {
      const int middle = (first + last + 1) / 2;
      if (value < __ldg(edges_ + middle)) {
        last = middle - 1;
      } else {
        first = middle;
      }
    }
    return first;
  }

 private:
  const Edge* edges_;
  int count_;
  Edge low_, high_;
  f32 scale_;
};

template <typename T>
struct Piece {
  const T* values;
  int size;
  u64* counts;

  __device__ explicit Piece(const HistogramArguments& a) {
    const i64 block = a.first_block + blockIdx.x, row = block / a.row_pieces;
    const i64 start = (block - row * a.row_pieces) * a.piece;
    values = static_cast<const T*>(a.input) + row * a.length + start;
    size = min(a.piece, a.length - start);
    counts = a.counts + row * a.bins;
  }

  template <typename Visit>
  __device__ void for_each(Visit visit) const {
    for_each_value<histogram_threads>(values, size, visit);
  }

  __device__ void add(int bin, u32 count) const {
    if (bin >= 0 && count != 0) atomicAdd(reinterpret_cast<unsigned long long*>(counts + bin), count);
  }
};

// Counts `key_of(value)` where that is not negative, and adds each key's count to `bin_of(key)`.
template <typename T, typename KeyOf, typename BinOf>
__device__ void count_in_block(const Piece<T>& piece, int keys, int copies, KeyOf key_of, BinOf bin_of) {
  for (int i = threadIdx.x; i < keys * copies; i += histogram_threads) counters[i] = 0;
  __syncthreads();
  u32* const own = counters + (threadIdx.x & (copies - 1));
  piece.for_each([&](T value) {
    if (const int key = key_of(value); key >= 0) atomicAdd(own + key * copies, 1);
  });
  __syncthreads();
  for (int key = threadIdx.x; key < keys; key += histogram_threads) {
    u32 count = 0;
    for (int copy = 0; copy < copies; ++copy) count += counters[key * copies + ((copy + key) & (copies - 1))];
    piece.add(bin_of(key), count);
  }
}

// With more bins than counters, a counter belongs to the first of its bins that comes, and the others go to global
// memory. Data that crowds into some thousand neighbouring bins, as a camera's does, would queue there.
template <typename T, typename Edge>
__device__ void count_through_cache(const Piece<T>& piece, const Bins<Edge>& bins) {
  constexpr int slots = histogram_counters / 2, vacant = -1;
  int* const owners = reinterpret_cast<int*>(counters + slots);
  for (int i = threadIdx.x; i < slots; i += histogram_threads) counters[i] = 0, owners[i] = vacant;
  __syncthreads();
  int last = -1;
  u32 repeats = 0;
  const auto hand_on = [&] {
    if (last < 0) return;
    const int slot = last & (slots - 1), owner = atomicCAS(owners + slot, vacant, last);
    if (owner == vacant || owner == last) {
      atomicAdd(counters + slot, repeats);
    } else {
      piece.add(last, repeats);
    }
  };
  piece.for_each([&](T value) {
    if (const int bin = bins.find(value); bin != last) {
      hand_on();
      last = bin;
      repeats = 0;
    }
    ++repeats;
  });
  hand_on();
  __syncthreads();
  for (int i = threadIdx.x; i < slots; i += histogram_threads) piece.add(owners[i], counters[i]);
}

template <typename T, typename Edge>
__device__ void count_values(const HistogramArguments& a) {
  const Piece<T> piece(a);
  const Bins<Edge> bins(a);
  if (a.bins > histogram_counters) return count_through_cache(piece, bins);
  const int copies = min(1 << (31 - __clz(histogram_counters / a.bins)), warp_lanes);
  count_in_block(
      piece, a.bins, copies, [&](T value) { return bins.find(value); }, [](int key) { return key; });
}

}  // namespace

extern "C" {

GRAFT_KERNEL(histogram_u8, HistogramArguments, __launch_bounds__(histogram_threads)) {
  count_in_block(
      Piece<u8>(a), 256, warp_lanes, [](u8 value) { return int{value}; },
      [&](int key) { return a.edges ? Bins<f32>(a).find(key) : key; });
}

GRAFT_KERNEL(histogram_u16, HistogramArguments, __launch_bounds__(histogram_threads)) { count_values<u16, f32>(a); }

GRAFT_KERNEL(histogram_f32, HistogramArguments, __launch_bounds__(histogram_threads)) { count_values<f32, f32>(a); }

GRAFT_KERNEL(histogram_f64, HistogramArguments, __launch_bounds__(histogram_threads)) { count_values<f64, f64>(a); }

}  // extern "C"
}  // namespace graft::cuda
