// Packed volumes, and the neighbours of their voxels. Device code includes this too.
#pragma once

#include "core/numbers.h"

namespace graft {

// Volumes one after another, with fewer than 2^31 voxels in all. An image has depth 1.
struct VoxelGrid {
  struct Step {
    i32 offset;
    u32 faces;  // those of the volume from which this step would leave it
  };

  i32 size, depth, rows, columns;
  i32 step_count;
  i32 unused;
  Step steps[26];  // in raster order, so the first half lead to earlier voxels

  // A step changes at most `connectivity` coordinates.
  static VoxelGrid of(i64 count, i64 depth, i64 rows, i64 columns, i32 connectivity) {
    VoxelGrid grid{.size = static_cast<i32>(count * depth * rows * columns),
                   .depth = static_cast<i32>(depth),
                   .rows = static_cast<i32>(rows),
                   .columns = static_cast<i32>(columns)};
    for (i32 place = 0; place < 27; ++place) {
      const i32 z = place / 9 - 1;
      const i32 y = place / 3 % 3 - 1;
      const i32 x = place % 3 - 1;
      const bool fits = (z == 0 || depth > 1) && (y == 0 || rows > 1) && (x == 0 || columns > 1);
      if (place == 13 || !fits || z * z + y * y + x * x > connectivity) continue;
      grid.steps[grid.step_count++] = {static_cast<i32>((z * rows + y) * columns + x),
                                       face_bits(z<0, z> 0, y<0, y> 0, x<0, x> 0)};
    }
    return grid;
  }

  GRAFT_ANYWHERE static u32 face_bits(bool front, bool back, bool top, bool bottom, bool left, bool right) {
    return u32{front} | u32{back} << 1 | u32{top} << 2 | u32{bottom} << 3 | u32{left} << 4 | u32{right} << 5;
  }

  GRAFT_ANYWHERE u32 faces_at(i32 voxel) const {
    const u32 line = static_cast<u32>(voxel) / columns;
    const i32 x = static_cast<i32>(static_cast<u32>(voxel) % columns);
    const i32 y = static_cast<i32>(line % rows);
    const i32 z = depth == 1 ? 0 : static_cast<i32>(line / rows % depth);
    return face_bits(z == 0, z + 1 == depth, y == 0, y + 1 == rows, x == 0, x + 1 == columns);
  }

  // Calls visit(neighbour, the step's number) for the steps in [first, end).
  template <class Visit>
  GRAFT_ANYWHERE void for_neighbours(i32 voxel, i32 first, i32 end, Visit visit) const {
    const u32 faces = faces_at(voxel);
    for (i32 step = first; step < end; ++step) {
      if ((steps[step].faces & faces) == 0) visit(voxel + steps[step].offset, step);
    }
  }

  template <class Visit>
  GRAFT_ANYWHERE void for_neighbours(i32 voxel, Visit visit) const {
    for_neighbours(voxel, 0, step_count, visit);
  }
};
static_assert(sizeof(VoxelGrid) == 232);

}  // namespace graft
