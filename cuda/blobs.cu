// The blob table, by integer atomics.
//
// A thread keeps the totals of the blob that it is walking down in registers, and neighbours that end on the same blob
// merge theirs, so a large blob costs one set of atomics per 1,024 pixels. Greys of f32 are summed in fixed point: a
// first pass finds each blob's area and extremes, and so the finest scale at which its sum cannot overflow.
#include "cuda/blobs.h"

namespace graft::cuda {
namespace {

constexpr u32 whole_warp = 0xffffffffU;
constexpr u32 sign_bit = 0x80000000U;
constexpr u32 nan_key = 0xffffffffU;
constexpr i32 rows_in_flight = 8;

__device__ u32 key_of(f32 value) {
  const u32 bits = __float_as_uint(value);
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

// The lowest and the highest key are NaNs.
__device__ f32 value_of(u32 key) { return __uint_as_float((key & sign_bit) != 0 ? key ^ sign_bit : ~key); }

// Calls add(field, field) on the sums and raise(field, field) on the maxima.
template <class Add, class Raise>
__device__ void for_each_field(BlobSums& into, const BlobSums& from, Add add, Raise raise) {
  add(into.shape.area, from.shape.area);
  add(into.shape.row_sum, from.shape.row_sum);
  add(into.shape.column_sum, from.shape.column_sum);
  add(into.grey_sum, from.grey_sum);
  raise(into.shape.not_image, from.shape.not_image);
  raise(into.shape.not_top, from.shape.not_top);
  raise(into.shape.not_left, from.shape.not_left);
  raise(into.shape.bottom, from.shape.bottom);
  raise(into.shape.right, from.shape.right);
  raise(into.not_darkest, from.not_darkest);
  raise(into.brightest, from.brightest);
}

__device__ u32* for_atomics(u32& field) { return &field; }
__device__ unsigned long long* for_atomics(u64& field) { return reinterpret_cast<unsigned long long*>(&field); }

__device__ void publish(BlobSums& total, const BlobSums& part) {
  for_each_field(
      total, part, [](u64& field, u64 value) { atomicAdd(for_atomics(field), value); },
      [](auto& field, auto value) { atomicMax(for_atomics(field), value); });
}

// Gathers each stretch of lanes that have the same label in its first lane, and says whether this is one.
__device__ bool merge_neighbours(i32 label, BlobSums& sums) {
  const u32 lane = threadIdx.x % 32;
  const bool leads = __shfl_up_sync(whole_warp, label, 1) != label || lane == 0;
  const u32 later_leaders = __ballot_sync(whole_warp, leads) >> lane >> 1;
  const u32 followers = later_leaders != 0 ? __ffs(static_cast<i32>(later_leaders)) - 1 : 31 - lane;
#pragma unroll 1
  for (u32 distance = 1; __any_sync(whole_warp, label != 0 && distance <= followers) != 0; distance *= 2) {
    const auto fetch = [&](auto value) {
      const auto other = __shfl_down_sync(whole_warp, value, distance);
      return distance <= followers ? other : 0;
    };
    for_each_field(
        sums, sums, [&](u64& field, u64 value) { field += fetch(value); },
        [&](auto& field, auto value) { field = max(field, fetch(value)); });
  }
  return leads;
}

template <class T>
__device__ void add_pixel(BlobSums& sums, i64 image, u32 row, u32 column, T grey, i32 shift) {
  BlobShape& shape = sums.shape;
  shape = {shape.area + 1,
           shape.row_sum + row,
           shape.column_sum + column,
           ~static_cast<u64>(image),
           max(shape.not_top, ~row),
           ~column,
           row,
           column};
  const auto value = static_cast<f32>(grey);
  const bool is_nan = std::is_same_v<T, f32> && isnan(value);
  sums.not_darkest = max(sums.not_darkest, is_nan ? nan_key : ~key_of(value));
  sums.brightest = max(sums.brightest, is_nan ? nan_key : key_of(value));
  sums.grey_sum += std::is_same_v<T, f32> ? __float2ll_rn(ldexpf(value, shift)) : static_cast<i64>(grey);
}

template <class T>
__device__ void gather(const BlobArguments& a) {
  const Strip strip(a.origin, blob_strip);
  const i32 end = strip.column < a.labels.columns ? min(strip.row + blob_strip, a.labels.rows) : 0;
  BlobSums sums{};
  i32 current = 0;
  i32 shift = 0;
#pragma unroll 1
  for (i32 top = strip.row; top < end; top += rows_in_flight) {
    i32 labels[rows_in_flight];
    T greys[rows_in_flight];
#pragma unroll
    for (i32 i = 0; i < rows_in_flight; ++i) {
      const i32 label = top + i < end ? a.labels.row<i32>(strip.image, top + i)[strip.column] : 0;
      labels[i] = label > 0 && label <= a.count ? label : 0;
    }
#pragma unroll
    for (i32 i = 0; i < rows_in_flight; ++i) {
      greys[i] = labels[i] != 0 && a.grey.data != nullptr ? a.grey.row<T>(strip.image, top + i)[strip.column] : T{};
    }
#pragma unroll
    for (i32 i = 0; i < rows_in_flight; ++i) {
      if (labels[i] == 0) continue;
      if (labels[i] != current) {
        if (current != 0) publish(a.sums[current - 1], sums);
        sums = {};
        current = labels[i];
        if (a.shifts != nullptr) shift = a.shifts[current - 1];
      }
      add_pixel(sums, strip.image, top + i, strip.column, greys[i], shift);
    }
  }
  if (merge_neighbours(current, sums) && current != 0) publish(a.sums[current - 1], sums);
}

__device__ i64 blob_of_thread() { return i64{blockIdx.x} * blob_threads + threadIdx.x; }

}  // namespace

GRAFT_STRIP_KERNELS(blobs_gather, BlobArguments, gather<Pixel>(a))

// Chooses each blob's shift from a first pass, and clears its totals for the second.
extern "C" __global__ void __launch_bounds__(blob_threads) blobs_rescale(const BlobArguments a) {
  const i64 blob = blob_of_thread();
  if (blob >= a.count) return;
  BlobSums& sums = a.sums[blob];
  i32 exponent = 0;
  frexpf(fmaxf(fabsf(value_of(~sums.not_darkest)), fabsf(value_of(sums.brightest))), &exponent);
  a.shifts[blob] = __clzll(static_cast<i64>(sums.shape.area)) - 1 - exponent;
  sums = {};
}

extern "C" __global__ void __launch_bounds__(blob_threads) blobs_table(const BlobArguments a) {
  const i64 blob = blob_of_thread();
  if (blob >= a.count) return;
  const BlobSums sums = a.sums[blob];
  BlobGreys greys{NAN, NAN, NAN};
  if (a.grey.data != nullptr) {
    greys.minimum = value_of(~sums.not_darkest);
    greys.maximum = value_of(sums.brightest);
    const f64 sum = ldexp(static_cast<f64>(static_cast<i64>(sums.grey_sum)), a.shifts != nullptr ? -a.shifts[blob] : 0);
    const f64 extremes = greys.minimum + greys.maximum;
    greys.mean = isfinite(extremes) ? sum / static_cast<f64>(sums.shape.area) : extremes;
  }
  write_blob(sums.shape, greys, a.table + blob * blob_columns);
}

}  // namespace graft::cuda
