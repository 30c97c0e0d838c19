// Arguments and tile sizes of the kernels in filters.cu and median.cu.
#pragma once

#include "backend/image_border.h"
#include "core/numbers.h"

namespace graft::cuda {

constexpr int filter_threads = 256;
constexpr int filter_tile = 64;                          // the side of the square of results that a block makes
constexpr int filter_batch = 16;                         // rows reach shared memory in whole batches
constexpr int filter_part = 33;                          // a window with a longer side is worked through in parts
constexpr int filter_pitch = filter_tile + filter_part;  // odd, so rows and columns both spread over the banks

constexpr int line_run = 32;  // the shortest window of the line kernels
constexpr int line_tile_length = filter_threads - line_run;
constexpr int line_tile_width = 32;

constexpr int bilateral_tile = 32;
constexpr int bilateral_part = 17;
constexpr int bilateral_pitch = bilateral_tile + bilateral_part - 1;

constexpr int histogram_threads = 32;

enum class Pixel : i32 { u8, u16, i16, f32 };

// One side of a filter. Strides are in bytes.
struct FilterImage {
  u8* data;
  i64 image_stride, row_stride, column_stride, channel_stride;
  Pixel type;
  f32 gain;  // multiplies values as they are read, or before they are written
};

// The grid is (tile column * channels + channel, tile row, image); a launch covers a box of it.
struct FilterArguments {
  FilterImage in, out;
  i64 height, width;
  i64 first_block[3];
  const f32* weights;  // the window, row by row; null in a separable filter
  i32 channels;
  i32 rows, columns, top, left;  // the window, and the place in it of the result's own pixel
  Border border;
  f32 fill;
  f32 range_scale;   // bilateral: a difference d weighs 2^-(d * range_scale)^2
  i32 strip_height;  // median by histogram: the rows that a block makes
  i32 unused;
  f32 column_taps[filter_part], row_taps[filter_part];
};
static_assert(sizeof(FilterArguments) == 448);

}  // namespace graft::cuda
