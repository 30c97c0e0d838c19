// The exhaustive search for a shape, as both back ends see it. Device code includes this too.
#pragma once

#include "core/numbers.h"

namespace graft {

// One edge point of a shape in one pose: its place from the corner of the shape's reach, and its unit normal.
struct alignas(16) ShapeTap {
  i32 row, column;
  f32 down, across;
};

// At each place, the best of all poses' sums of the taps' normals times the directions under them. All is packed.
struct ShapeSweep {
  static constexpr i32 run = 32;  // `columns` is a multiple of this

  const f32* down;  // Two planes of directions, which hold all that the taps reach.
  const f32* across;
  const ShapeTap* taps;  // (poses, points)
  f32* best;             // (rows, columns); never below 0
  i32 rows, columns, pitch;
  i32 poses, points;
  f32 negative_gain;  // -1 if a negative sum counts by its size, else 0
};
static_assert(sizeof(ShapeSweep) == 56);

}  // namespace graft
