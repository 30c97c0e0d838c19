// Colour conversion and bilinear demosaicing of one pixel, which both back ends share.
#pragma once

#include "backend/image.h"

namespace graft {

struct Recolouring {
  i32 source_channels;  // 1, 3 or 4.
  i32 target_channels;
  i32 source_red;  // 0 or 2; blue is the other.
  i32 target_red;
  f32 opaque;
  i32 unused;
};

template <class Real>
GRAFT_ANYWHERE Real grey_of(Real red, Real green, Real blue) {
  return 0.299F * red + 0.587F * green + 0.114F * blue;
}

template <class T>
struct Rgba {
  T red;
  T green;
  T blue;
  T alpha;

  GRAFT_ANYWHERE static Rgba read(const Recolouring& how, const T* pixel) {
    const T alpha = how.source_channels == 4 ? pixel[3] : static_cast<T>(how.opaque);
    if (how.source_channels == 1) return {*pixel, *pixel, *pixel, alpha};
    return {pixel[how.source_red], pixel[1], pixel[2 - how.source_red], alpha};
  }

  GRAFT_ANYWHERE void write(const Recolouring& how, T* pixel) const {
    if (how.target_channels == 1) {
      *pixel = to_pixel<T>(grey_of<f32>(red, green, blue));
      return;
    }
    pixel[how.target_red] = red;
    pixel[1] = green;
    pixel[2 - how.target_red] = blue;
    if (how.target_channels == 4) pixel[3] = alpha;
  }
};

struct Mosaic {
  i32 red_row;  // The parities of the red pixels.
  i32 red_column;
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
GRAFT_ANYWHERE Rgba<T> demosaic_pixel(Mosaic mosaic, f32 opaque, i32 row, i32 column, BayerTriple above,
                                      BayerTriple level, BayerTriple below) {
  const bool on_red_row = (row & 1) == mosaic.red_row;
  const bool is_green = on_red_row != ((column & 1) == mosaic.red_column);
  const f32 vertical = 0.5F * above.centre + 0.5F * below.centre;
  const T this_rows = to_pixel<T>(is_green ? level.sides : level.centre);
  const T other_rows = to_pixel<T>(is_green ? vertical : 0.5F * above.sides + 0.5F * below.sides);
  const T green = to_pixel<T>(is_green ? level.centre : 0.5F * vertical + 0.5F * level.sides);
  return {on_red_row ? this_rows : other_rows, green, on_red_row ? other_rows : this_rows, static_cast<T>(opaque)};
}

}  // namespace graft
