// Resizing and warping. The source is read through the cache rather than as a texture, whose weights have only 8 bits.
#include "cuda/geometry.h"
#include "cuda/kernel.cuh"

namespace graft::cuda {
namespace {

// Results wait in registers for this many rows, so that their loads are all in flight before the first store.
template <int Taps>
constexpr int rows_in_flight = Taps == 4 ? 2 : 8;

__device__ i32 clamp_index(i32 index, i32 size) { return min(max(index, 0), size - 1); }

template <class T, int Taps>
__device__ void resize(const ResizeArguments& a) {
  struct __align__(16) Row {
    i64 offsets[Taps];
    Blend<Taps> blend;
  };
  __shared__ Row rows[resize_strip];
  const Strip strip(a.origin, resize_strip);
  if (threadIdx.x < resize_strip) {
    Row& row = rows[threadIdx.x];
    row.blend =
        resize_blend<Taps>(strip.row + static_cast<i32>(threadIdx.x), a.source.rows(), a.target.rows(), a.keys_a);
    for (int k = 0; k < Taps; ++k)
      row.offsets[k] = clamp_index(row.blend.first + k, a.source.rows()) * a.source.row_stride;
  }
  __syncthreads();

  const i32 channels = a.source.channels;
  if (strip.column >= a.target.columns() * channels) return;
  const auto across = resize_blend<Taps>(strip.column / channels, a.source.columns(), a.target.columns(), a.keys_a);
  const T* columns[Taps];
  for (int k = 0; k < Taps; ++k) {
    columns[k] = a.source.row<T>(strip.image, 0) +
                 (clamp_index(across.first + k, a.source.columns()) * channels + strip.column % channels);
  }

  T* target = a.target.row<T>(strip.image, strip.row) + strip.column;
  const i32 count = min(resize_strip, a.target.rows() - strip.row);
  for (i32 done = 0; done < count; done += rows_in_flight<Taps>) {
    T results[rows_in_flight<Taps>];
#pragma unroll
    for (int i = 0; i < rows_in_flight<Taps>; ++i) {
      const Row row = rows[done + i];
      results[i] = to_pixel<T>(row.blend.template apply<T>([&](int y) {
        return across.template apply<T>([&](int x) { return static_cast<f32>(__ldg(columns[x] + row.offsets[y])); });
      }));
    }
#pragma unroll
    for (int i = 0; i < rows_in_flight<Taps>; ++i, target += a.target.row_stride) {
      if (done + i < count) *target = results[i];
    }
  }
}

template <class T>
__device__ void resize_by_area(const ResizeArguments& a) {
  const Strip strip(a.origin, area_strip);
  __shared__ Coverage rows[area_strip];
  if (threadIdx.x < area_strip) {
    rows[threadIdx.x] = Coverage::of(strip.row + static_cast<i32>(threadIdx.x), a.source.rows(), a.target.rows());
  }
  __syncthreads();

  const i32 channels = a.source.channels;
  if (strip.column >= a.target.columns() * channels) return;
  const Coverage across = Coverage::of(strip.column / channels, a.source.columns(), a.target.columns());
  const T* source = a.source.row<T>(strip.image, 0) + strip.column % channels;
#pragma unroll 1
  for (i32 i = 0; i < min(area_strip, a.target.rows() - strip.row); ++i) {
    const f32 mean = area_mean(rows[i], across, source, a.source.row_stride, channels);
    if (a.target.type == Type::f32) {
      a.target.row<f32>(strip.image, strip.row + i)[strip.column] = mean;
    } else {
      a.target.row<T>(strip.image, strip.row + i)[strip.column] = to_pixel<T>(mean);
    }
  }
}

// One channel of an affine strip that lies wholly inside the source.
template <class T, int Taps>
__device__ __forceinline__ void warp_inside(const WarpArguments& a, Position position, Position down, const T* source,
                                            T* target, i32 channels) {
  constexpr int group = warp_strip / Taps;
#pragma unroll 1
  for (i32 done = 0; done < warp_strip; done += group) {
    T results[group];
#pragma unroll
    for (int i = 0; i < group; ++i) {
      results[i] = Footprint<T, Taps>(position, a.source.keys_a)
                       .read_inside(source, static_cast<i32>(a.source.pixels.row_stride), channels);
      position = {position.row + down.row, position.column + down.column};
    }
#pragma unroll
    for (int i = 0; i < group; ++i, target += a.target.row_stride) *target = results[i];
  }
}

template <class T, int Taps>
__device__ void warp(const WarpArguments& a) {
  const Strip strip(a.origin, warp_strip);
  if (strip.column >= a.target.columns()) return;
  const i32 channels = a.target.channels;
  const i32 count = min(warp_strip, a.target.rows() - strip.row);
  const T* source = a.source.pixels.row<T>(strip.image, 0);
  T* target = a.target.row<T>(strip.image, strip.row) + strip.column * channels;

  const Mapping* const own = a.mappings != nullptr ? a.mappings + strip.image * a.mapping_step : nullptr;
  const Mapping::Kind kind = own != nullptr ? own->kind : a.mapping.kind;
  if (kind == Mapping::Kind::affine && a.is_small != 0 && count == warp_strip) {
    const Position top =
        own != nullptr ? own->affine_at(strip.row, strip.column) : a.mapping.affine_at(strip.row, strip.column);
    const Position down{own != nullptr ? own->down.row : a.mapping.down.row,
                        own != nullptr ? own->down.column : a.mapping.down.column};
    const Position bottom{top.row + (warp_strip - 1) * down.row, top.column + (warp_strip - 1) * down.column};
    const auto is_inside = [&](Position at) { return Footprint<T, Taps>(at, 0).is_inside(a.source.pixels); };
    if (is_inside(top) && is_inside(bottom)) {
      if (channels == 1) return warp_inside<T, Taps>(a, top, down, source, target, 1);
#pragma unroll 1
      for (i32 c = 0; c < channels; ++c) warp_inside<T, Taps>(a, top, down, source + c, target + c, channels);
      return;
    }
  }
#pragma unroll 1
  for (i32 row = strip.row; row < strip.row + count; ++row, target += a.target.row_stride) {
    sample<T, Taps>(a.source, source, own != nullptr ? own->at(row, strip.column) : a.mapping.at(row, strip.column),
                    target);
  }
}

}  // namespace

GRAFT_KERNEL(warp_mappings, MappingArguments, __launch_bounds__(mapping_threads)) {
  const i64 index = i64{blockIdx.x} * mapping_threads + threadIdx.x;
  if (index < a.matrices.count) a.mappings[index] = a.matrices.mapping(index, a.target);
}

GRAFT_STRIP_KERNELS(resize_nearest, ResizeArguments, resize<Pixel, 1>(a))
GRAFT_STRIP_KERNELS(resize_linear, ResizeArguments, resize<Pixel, 2>(a))
GRAFT_STRIP_KERNELS(resize_cubic, ResizeArguments, resize<Pixel, 4>(a))
GRAFT_STRIP_KERNELS(resize_area, ResizeArguments, resize_by_area<Pixel>(a))
GRAFT_STRIP_KERNELS(warp_nearest, WarpArguments, warp<Pixel, 1>(a))
GRAFT_STRIP_KERNELS(warp_linear, WarpArguments, warp<Pixel, 2>(a))
GRAFT_STRIP_KERNELS(warp_cubic, WarpArguments, warp<Pixel, 4>(a))

}  // namespace graft::cuda
