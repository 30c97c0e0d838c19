// Arguments and tile sizes of the kernels in filters.cu and filters_median.cu.
#pragma once

#include "backend/image.h"
#include "backend/image_border.h"
#include "core/numbers.h"

namespace graft::cuda {

constexpr int filter_threads = 256;
constexpr int filter_tile = 64;                          // the side of the square of results that a block makes
constexpr int filter_batch = 16;                         // rows reach shared memory in whole batches
constexpr int filter_part = 33;                          // a window with a longer side is worked through in parts
constexpr int filter_pitch = filter_tile + filter_part;  // odd, so rows and columns both avoid bank conflicts

constexpr int line_run = 32;  // the shortest window of the line kernels
constexpr int line_tile_length = filter_threads - line_run;
constexpr int line_tile_width = 32;

constexpr int bilateral_tile = 32;
constexpr int bilateral_part = 17;
constexpr int bilateral_pitch = bilateral_tile + bilateral_part - 1;

constexpr int median_histogram_threads = 32;
constexpr int histogram_saved_words = 256 + 2;

constexpr int filter_run = filter_tile * filter_tile / filter_threads;  // the results of a thread, one below another
constexpr int bilateral_run = bilateral_tile * bilateral_tile / filter_threads;

// A large window is too much for one launch even in one block, so a block's work is numbered in steps. A launch does
// some of them, and between launches each thread keeps some words in `saved`.
struct Steps {
  u32* saved;
  i32 first, end;  // of this launch
  i32 count;
  i32 words;
};

// The grid is (tile column * channels + channel, tile row, image); a launch covers a box of it.
struct FilterArguments {
  Image in, out;
  Steps steps;
  f32 gain_in, gain_out;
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
static_assert(sizeof(FilterArguments) == 512);

}  // namespace graft::cuda
