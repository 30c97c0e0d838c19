// Bilinear demosaicing of one pixel, which both back ends share.
#pragma once

#include "core/pixels.h"

namespace graft {

struct Mosaic {
  i32 red_row;  // The parities of the red pixels.
  i32 red_column;
  i32 red_channel;  // 0 or 2 in the result; blue is the other.
  f32 opaque;
};

// Three neighbouring pixels of one row.
struct BayerTriple {
  f32 centre;
  f32 sides;  // Their mean.

  // For an index at most one step outside. Mirroring keeps the pattern of colours going past the edges.
  GRAFT_ANYWHERE static i32 mirrored(i32 index, i32 size) {
    return size == 1 ? 0 : index < 0 ? 1 : index == size ? size - 2 : index;
  }

  template <class T>
  GRAFT_ANYWHERE static BayerTriple read(const T* row, i32 column, i32 columns) {
    const auto half = [&](i32 index) { return 0.5F * static_cast<f32>(row[mirrored(index, columns)]); };
    return {static_cast<f32>(row[column]), half(column - 1) + half(column + 1)};
  }
};

template <class T>
GRAFT_ANYWHERE void demosaic_pixel(const Mosaic& mosaic, i32 row, i32 column, BayerTriple above, BayerTriple level,
                                   BayerTriple below, i32 channels, T* pixel) {
  const bool on_red_row = (row & 1) == mosaic.red_row;
  const bool is_green = on_red_row != ((column & 1) == mosaic.red_column);
  const f32 vertical = 0.5F * above.centre + 0.5F * below.centre;
  const f32 this_rows_colour = is_green ? level.sides : level.centre;
  const f32 other_colour = is_green ? vertical : 0.5F * above.sides + 0.5F * below.sides;
  const i32 this_rows_channel = on_red_row ? mosaic.red_channel : 2 - mosaic.red_channel;
  pixel[this_rows_channel] = to_pixel<T>(this_rows_colour);
  pixel[1] = to_pixel<T>(is_green ? level.centre : 0.5F * vertical + 0.5F * level.sides);
  pixel[2 - this_rows_channel] = to_pixel<T>(other_colour);
  if (channels == 4) pixel[3] = to_pixel<T>(mosaic.opaque);
}

}  // namespace graft
