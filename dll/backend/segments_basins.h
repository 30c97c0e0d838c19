// The watershed's rule for one voxel, once the flood's levels are known. Device code includes this too.
#pragma once

#include <limits>

#include "backend/segments_grid.h"

namespace graft {

// The level of a voxel that no flood reaches.
template <class Level>
inline constexpr Level dry = std::numeric_limits<Level>::max();

// When the flood reaches a voxel, among those of its level: markers first, then voxels with a lower neighbour, and then
// the others by their number of steps from those.
inline constexpr u32 marker_time = 0, shore_time = 1, step_time = 2, unknown_time = 0xFFFFFFF0;

// The neighbour that the flood reaches first, if that is sooner than the voxel; otherwise the voxel.
template <class Level>
GRAFT_ANYWHERE i32 flooded_from(const VoxelGrid& grid, const Level* levels, const u32* times, i32 voxel) {
  i32 first = voxel;
  Level level = levels[voxel];
  if (level == dry<Level>) return voxel;
  u32 time = times[voxel];
  if (time == marker_time) return voxel;
  grid.for_neighbours(voxel, [&](i32 other, i32 /*step*/) {
    if (levels[other] < level || (levels[other] == level && times[other] < time)) {
      first = other;
      level = levels[other];
      time = times[other];
    }
  });
  return first;
}

}  // namespace graft
