#pragma once

#include "core/numbers.h"

namespace graft::cuda {

inline constexpr int transpose_threads = 512;

// The side of a tile, in elements. Small elements get larger tiles, so that a row of one fills a cache line.
GRAFT_ANYWHERE constexpr int transpose_tile(i64 element_size) {
  return element_size <= 2 ? 128 : element_size == 4 ? 64 : 32;
}

// The source is packed along rows and the destination along columns. Strides are in elements.
struct Transpose {
  const void* source;
  void* destination;
  i64 rows, columns;
  i64 source_image_stride, source_column_stride;
  i64 destination_image_stride, destination_row_stride;
  u32 tiles_down, tiles_across;
  i64 first_tile;
};
static_assert(sizeof(Transpose) == 80);

}  // namespace graft::cuda
