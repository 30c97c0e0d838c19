// The blob table, by integer atomics.
//
// A thread keeps the totals of the blob that it is walking down in registers, and neighbours that end on the same blob
// merge theirs, so a large blob costs one set of atomics per 1,024 pixels. Real greys are summed in fixed point: a
// first pass finds each blob's area and extremes, and so the finest scale at which its sum cannot overflow.
#include "cuda/blobs.h"
#include "cuda/kernel.cuh"

namespace graft::cuda {
namespace {

constexpr u32 whole_warp = 0xffffffffU;
constexpr u64 nan_key = ~u64{0};
constexpr i32 rows_in_flight = 8;

template <class Bits>
constexpr Bits sign_bit = ~(~Bits{0} >> 1);

template <class Bits>
__device__ Bits ordered(Bits bits) {
  return (bits & sign_bit<Bits>) != 0 ? ~bits : bits | sign_bit<Bits>;
}

template <class Bits>
__device__ Bits bits_of(Bits key) {
  return (key & sign_bit<Bits>) != 0 ? key ^ sign_bit<Bits> : ~key;
}

// Greys narrower than f64 have keys of f32, in the upper half: f64 is slow on most GPUs.
__device__ u64 key_of(f32 value) { return u64{ordered(__float_as_uint(value))} << 32; }
__device__ u64 key_of(f64 value) { return ordered(static_cast<u64>(__double_as_longlong(value))); }

// The lowest and the highest key are NaNs.
__device__ f64 value_of(u64 key, Type grey) {
  if (grey == Type::f64) return __longlong_as_double(static_cast<i64>(bits_of(key)));
  return __uint_as_float(bits_of(static_cast<u32>(key >> 32)));
}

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
  constexpr bool is_real = std::is_floating_point_v<T>;
  const auto value = static_cast<std::conditional_t<is_real, T, f32>>(grey);
  const bool is_nan = is_real && isnan(value);
  sums.not_darkest = max(sums.not_darkest, is_nan ? nan_key : ~key_of(value));
  sums.brightest = max(sums.brightest, is_nan ? nan_key : key_of(value));
  sums.grey_sum += is_real ? llrint(ldexp(value, shift)) : static_cast<i64>(grey);
}

// Calls body with a value of the greys' stored type. T is f32, f64, or i32 for all the integer pixel types.
template <class T, class Body>
__device__ void with_stored_type(Type type, Body body) {
  if constexpr (std::is_floating_point_v<T>) {
    body(T{});
  } else {
    with_pixel_type(type, body);
  }
}

template <class T>
__device__ void gather(const BlobArguments& a) {
  const Strip strip(a.origin, blob_strip);
  const i32 end = strip.column < a.labels.columns() ? min(strip.row + blob_strip, a.labels.rows()) : 0;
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
    with_stored_type<T>(a.grey.type, [&](auto stored) {
#pragma unroll
      for (i32 i = 0; i < rows_in_flight; ++i) {
        const bool wanted = labels[i] != 0 && a.grey.data != nullptr;
        greys[i] = wanted ? a.grey.row<decltype(stored)>(strip.image, top + i)[strip.column] : 0;
      }
    });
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

GRAFT_STRIP_KERNEL(blobs_gather, i32, BlobArguments, gather<Pixel>(a))
GRAFT_STRIP_KERNEL(blobs_gather, f32, BlobArguments, gather<Pixel>(a))
GRAFT_STRIP_KERNEL(blobs_gather, f64, BlobArguments, gather<Pixel>(a))

// Chooses each blob's shift from a first pass, and clears its totals for the second.
GRAFT_KERNEL(blobs_rescale, BlobArguments, __launch_bounds__(blob_threads)) {
  const i64 blob = blob_of_thread();
  if (blob >= a.count) return;
  BlobSums& sums = a.sums[blob];
  i32 exponent = 0;
  frexp(fmax(fabs(value_of(~sums.not_darkest, a.grey.type)), fabs(value_of(sums.brightest, a.grey.type))), &exponent);
  a.shifts[blob] = __clzll(static_cast<i64>(sums.shape.area)) - 1 - exponent;
  sums = {};
}

GRAFT_KERNEL(blobs_table, BlobArguments, __launch_bounds__(blob_threads)) {
  const i64 blob = blob_of_thread();
  if (blob >= a.count) return;
  const BlobSums sums = a.sums[blob];
  BlobGreys greys{NAN, NAN, NAN};
  if (a.grey.data != nullptr) {
    greys.minimum = value_of(~sums.not_darkest, a.grey.type);
    greys.maximum = value_of(sums.brightest, a.grey.type);
    const f64 scaled = static_cast<f64>(static_cast<i64>(sums.grey_sum)) / static_cast<f64>(sums.shape.area);
    const bool is_finite = isfinite(greys.minimum) && isfinite(greys.maximum);
    // ldexp clamps its exponent, and ptxas can lose the sign of a negated one there. Each half is within f64's range.
    const i32 shift = a.shifts != nullptr ? a.shifts[blob] : 0;
    const f64 mean = scaled / ldexp(1.0, shift / 2) / ldexp(1.0, shift - shift / 2);
    greys.mean = is_finite ? mean : greys.minimum + greys.maximum;
  }
  write_blob(sums.shape, greys, a.table + blob * blob_columns);
}

}  // namespace graft::cuda
