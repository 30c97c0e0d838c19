// The pixels that a shape covers, row by row, which both back ends share. A pixel is covered if its centre is inside,
// or on a top or left side.
#pragma once

#include <cmath>

#include "backend/image.h"

namespace graft {

// From `low` to just before `high`, along a row or down the image.
struct PixelRange {
  static constexpr f64 beyond = 1e300;

  f64 low = beyond, high = -beyond;

  GRAFT_ANYWHERE void include(f64 place) { low = fmin(low, place), high = fmax(high, place); }
  GRAFT_ANYWHERE i32 first(i32 size) const { return static_cast<i32>(ceil(fmin(fmax(low, 0.0), 1.0 * size))); }
  GRAFT_ANYWHERE i32 end(i32 size) const { return static_cast<i32>(ceil(fmin(fmax(high, 0.0), 1.0 * size))); }
};

// Shapes of one kind and colour. Two corners are a line, or if round a centre and a radius; more are a polygon.
struct Strokes {
  Image image;        // with any strides, and not empty
  const f64* points;  // (count, corners, 2)
  i64 count;
  f64 half_thickness;  // 0 fills
  u64 colour[4];
  i32 corners;
  i32 is_round;
  i32 element_bytes;
  i32 unused;

  // None if a value is not finite.
  GRAFT_ANYWHERE PixelRange rows_of(i64 shape) const {
    const f64* const p = points + shape * corners * 2;
    PixelRange rows;
    for (i32 k = 0; k < 2 * corners; k += 2) {
      if (!(fabs(p[k]) + fabs(p[k + 1]) < 1e100)) return {};
      rows.include(p[k]);
    }
    if (is_round != 0) rows = p[2] < 0 ? PixelRange{} : PixelRange{p[0] - p[2], p[0] + p[2]};
    return {rows.low - half_thickness, rows.high + half_thickness};
  }

  // Draws every `step`th pixel of each of a shape's spans in a row, from the `lane`th on.
  GRAFT_ANYWHERE void draw_row(i64 shape, i32 row, i32 lane, i32 step) const {
    const f64* const p = points + shape * corners * 2;
    const bool is_filled = is_round == 0 && half_thickness == 0;
    f64 done = -PixelRange::beyond;
    const i32 spans = is_round != 0 ? 2 : corners == 2 ? 1 : corners;
    for (i32 k = 0; k < spans; ++k) {
      const PixelRange span = is_round != 0 ? ring_span(p, row, k)
                              : is_filled   ? next_inside(p, row, done)
                                            : line_span(p + 2 * k, p + 2 * ((k + 1) % corners), row);
      if (is_filled && span.low == PixelRange::beyond) return;
      done = span.high;
      for (i32 x = span.first(image.columns()) + lane, end = span.end(image.columns()); x < end; x += step) set(row, x);
    }
  }

 private:
  GRAFT_ANYWHERE void set(i64 row, i64 column) const {
    for (i32 channel = 0; channel < image.channels; ++channel) {
      const i64 at = row * image.row_stride + column * image.column_stride + channel * image.channel_stride;
      u8* const bytes = static_cast<u8*>(image.data) + at * element_bytes;
      for (i32 k = 0; k < element_bytes; ++k) bytes[k] = static_cast<u8>(colour[channel] >> 8 * k);
    }
  }

  GRAFT_ANYWHERE static f64 half_chord(f64 radius, f64 rise) {
    return fabs(rise) < radius ? sqrt(radius * radius - rise * rise) : 0;
  }

  // The left half of a ring or a disc, or the right.
  GRAFT_ANYWHERE PixelRange ring_span(const f64* p, i32 row, i32 half) const {
    const f64 outer = half_chord(p[2] + half_thickness, row - p[0]);
    const f64 inner = half_thickness > 0 ? half_chord(p[2] - half_thickness, row - p[0]) : 0;
    return half == 0 ? PixelRange{p[1] - outer, p[1] - inner} : PixelRange{p[1] + inner, p[1] + outer};
  }

  // Where the side from a to b crosses a row, or else far away. An end on the row counts if it is the upper one.
  GRAFT_ANYWHERE static f64 crossing(f64 a_row, f64 a_column, f64 b_row, f64 b_column, i32 row) {
    if ((a_row <= row) == (b_row <= row)) return PixelRange::beyond;
    return a_column + (row - a_row) * (b_column - a_column) / (b_row - a_row);
  }

  // The hull of a line's two round ends and its two straight sides.
  GRAFT_ANYWHERE PixelRange line_span(const f64* a, const f64* b, i32 row) const {
    PixelRange span;
    if (row < fmin(a[0], b[0]) - half_thickness || row > fmax(a[0], b[0]) + half_thickness) return span;
    const f64 down = b[0] - a[0], across = b[1] - a[1];
    const f64 share = half_thickness / sqrt(down * down + across * across + 1e-300);
    for (int side = -1; side <= 1; side += 2) {
      const f64* const end = side < 0 ? a : b;
      if (row >= end[0] - half_thickness && row < end[0] + half_thickness) {
        span.include(end[1] - half_chord(half_thickness, row - end[0]));
        span.include(end[1] + half_chord(half_thickness, row - end[0]));
      }
      const f64 y = side * share * across, x = -side * share * down;
      const f64 column = crossing(a[0] + y, a[1] + x, b[0] + y, b[1] + x, row);
      if (column < PixelRange::beyond) span.include(column);
    }
    return span;
  }

  // A polygon's first span to the right of `done`. Crossings may coincide, so each comes with its parity.
  GRAFT_ANYWHERE PixelRange next_inside(const f64* p, i32 row, f64 done) const {
    f64 bounds[2] = {PixelRange::beyond, PixelRange::beyond};
    for (i32 found = 0, round = 0; found < 2 && round < corners; ++round) {
      f64 next = PixelRange::beyond;
      i32 odd = 0;
      for (i32 k = 0, before = 2 * corners - 2; k < 2 * corners; before = k, k += 2) {
        const f64 column = crossing(p[before], p[before + 1], p[k], p[k + 1], row);
        if (column > done && column <= next) odd = column == next ? odd ^ 1 : 1, next = column;
      }
      if (next == PixelRange::beyond) break;
      if (odd != 0) (found++ == 0 ? bounds[0] : bounds[1]) = next;
      done = next;
    }
    return {bounds[0], bounds[1]};
  }
};
static_assert(sizeof(Strokes) == 144);

}  // namespace graft
