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

template <class Level>
struct FloodOrder {
  static constexpr int generations = 4;

  const Level* levels;
  const u32* times;
  const i32* sources;  // flooded_from of each voxel when this is null

  // Of two that flood together, the one whose source flooded sooner comes first, as in a queue.
  GRAFT_ANYWHERE bool precedes(i32 one, i32 other) const {
    for (int generation = 0;; ++generation) {
      if (levels[one] != levels[other]) return levels[one] < levels[other];
      if (times[one] != times[other]) return times[one] < times[other];
      if (!sources || generation == generations) return false;
      one = sources[one];
      other = sources[other];
    }
  }

  // The neighbour that floods first, if that is before the voxel; otherwise the voxel.
  GRAFT_ANYWHERE i32 flooded_from(const VoxelGrid& grid, i32 voxel) const {
    if (levels[voxel] == dry<Level> || times[voxel] == marker_time) return voxel;
    i32 first = sources ? sources[voxel] : voxel;
    if (sources && first == voxel) return voxel;
    grid.for_neighbours(voxel, [&](i32 other, i32 /*step*/) {
      if (other != first && precedes(other, first)) first = other;
    });
    return first;
  }
};

}  // namespace graft
