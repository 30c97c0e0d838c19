// Convex hulls and thinning, for one blob and one pixel. Device code includes this too.
#pragma once

#include <cmath>

#include "backend/segments_grid.h"

namespace graft {

// One row of a blob's box. Side 0 is the left, and its columns are negated, so that both sides are maxima.
struct HullRow {
  static constexpr i32 vacant = -(1 << 30);

  i32 reach[2];
  i32 corner[2];  // scratch: the rows of the hull's corners
};

// As in scikit-image, a pixel is the diamond through the middles of its sides, and the convex image is the pixels whose
// centres lie in the hull of a blob's diamonds.
struct Hulls {
  const i64* ends;  // of each blob's rows
  HullRow* rows;
  f64* results;  // for each blob, its convex image's number of pixels and greatest diameter
  i64 capacity;  // of rows; blobs past it get NaN
  f64 row_spacing, column_spacing;

  GRAFT_ANYWHERE void measure(i32 blob) const {
    const i64 first = blob == 0 ? 0 : ends[blob - 1];
    f64* const result = results + 2 * i64{blob};
    result[0] = result[1] = NAN;
    if (ends[blob] > capacity || ends[blob] == first) return;
    HullRow* const own = rows + first;
    const auto height = static_cast<i32>(ends[blob] - first);
    i32 corners[2];
    for (int side = 0; side < 2; ++side) {
      widen(own, side, find_corners(own, height, side));
      corners[side] = find_corners(own, height, side);
    }
    i64 area = 0;
    for (i32 row = 0; row < height; ++row) area += i64{own[row].reach[0]} + own[row].reach[1] + 1;
    f64 longest = 0;
    for (i32 left = 0; left < corners[0]; ++left) {
      for (i32 right = 0; right < corners[1]; ++right) {
        const i32 from = own[left].corner[0];
        const i32 to = own[right].corner[1];
        const f64 down = std::fabs(static_cast<f64>(to - from)) * row_spacing;
        const f64 across = std::fabs(static_cast<f64>(own[from].reach[0] + own[to].reach[1])) * column_spacing;
        const f64 tips =
            std::fmax((2 * down + row_spacing) * row_spacing, (2 * across + column_spacing) * column_spacing);
        longest = std::fmax(longest, down * down + across * across + tips);
      }
    }
    result[0] = static_cast<f64>(area);
    result[1] = std::sqrt(longest);
  }

 private:
  // Andrew's monotone chain. Gives the number of corners.
  GRAFT_ANYWHERE static i32 find_corners(HullRow* own, i32 height, int side) {
    i32 count = 0;
    for (i32 row = 0; row < height; ++row) {
      const i64 reach = own[row].reach[side];
      if (reach == HullRow::vacant) continue;
      for (; count >= 2; --count) {
        const i32 older = own[count - 2].corner[side];
        const i32 newer = own[count - 1].corner[side];
        const i64 base = own[older].reach[side];
        if ((own[newer].reach[side] - base) * (row - older) > (reach - base) * (newer - older)) break;
      }
      own[count++].corner[side] = row;
    }
    return count;
  }

  // From the hull of the centres to the convex image. A diamond adds half a pixel, or half of an edge's slope.
  GRAFT_ANYWHERE static void widen(HullRow* own, int side, i32 corners) {
    i64 from = corners > 0 ? own[own[0].corner[side]].reach[side] : 0;
    for (i32 edge = 1; edge < corners; ++edge) {
      const i32 top = own[edge - 1].corner[side];
      const i32 height = own[edge].corner[side] - top;
      const i64 rise = own[top + height].reach[side] - from;
      for (i32 k = 0; k <= height; ++k) {
        const i64 slope = rise > 0 ? (k < height ? rise : 0) : (k > 0 ? -rise : 0);
        const i64 twice = 2 * rise * k + (slope > height ? slope : height);
        const i64 reach = from + (twice - (twice < 0 ? 2 * height - 1 : 0)) / (2 * height);
        if (reach > own[top + k].reach[side]) own[top + k].reach[side] = static_cast<i32>(reach);
      }
      from += rise;
    }
  }
};
static_assert(sizeof(Hulls) == 48);

// Whether Guo and Hall's thinning removes a set pixel, in the first or the second half of a round.
GRAFT_ANYWHERE inline bool is_thinned(const VoxelGrid& grid, const u8* pixels, i32 at, bool second_half) {
  const u32 faces = grid.faces_at(at);
  u32 ring = 0;  // anticlockwise from the east
  for (i32 k = 0; k < 8; ++k) {
    const i32 y = k % 4 == 0 ? 0 : k < 4 ? -1 : 1;
    const i32 x = k % 4 == 2 ? 0 : k > 2 && k < 6 ? -1 : 1;
    const bool inside = (faces & VoxelGrid::face_bits(false, false, y<0, y> 0, x<0, x> 0)) == 0;
    if (inside && pixels[at + y * grid.columns + x] != 0) ring |= 1U << k;
  }
  ring = (ring | ring << 8 | ring << 16) >> (second_half ? 4 : 0);
  const auto among_sides = [](u32 bits) { return (bits & 1) + (bits >> 2 & 1) + (bits >> 4 & 1) + (bits >> 6 & 1); };
  const u32 pairs = ring | ring >> 1;
  const u32 fewer = among_sides(pairs) < among_sides(pairs >> 1) ? among_sides(pairs) : among_sides(pairs >> 1);
  return among_sides(~ring & pairs >> 1) == 1 && fewer >= 2 && fewer <= 3 &&
         ((pairs >> 1 | ~ring >> 7) & ring & 1) == 0;
}

}  // namespace graft
