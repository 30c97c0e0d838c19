#pragma once

#include "backend/context.h"
#include "backend/segments_basins.h"
#include "backend/segments_distance.h"
#include "backend/segments_shapes.h"
#include "core/view.h"

namespace graft {

// Arrays are packed and not empty, and no caller's thread can change them. Levels are i32 or i64.
//
// Where work may take any number of rounds, a GPU runs at most `rounds`, and a later call goes on from there.
// `unfinished`, in device memory, then gets 0 or 1. The CPU always finishes.
class Segments : public Family {
 public:
  // Costs are u32, f32 or f64, shaped (outer, length, inner). `sources` may be null. With `is_binary`, each cost is 0
  // or unreached.
  virtual void nearest(const View& costs, f64 weight, bool is_binary, const View& results, i32* sources) = 0;

  // Raises each level to the least, over all paths that end there, of the highest of the path's levels and its first
  // voxel's seed. The seeds are spoiled.
  virtual void flood(const VoxelGrid& grid, const View& levels, const View& seeds) = 0;

  // Completes `times`, which start as marker_time or unknown_time.
  virtual void time_plateaus(const VoxelGrid& grid, const View& levels, u32* times, i64 rounds, i32* unfinished) = 0;

  // For each voxel, the one at which FloodOrder::flooded_from ends if it is repeated.
  virtual void trace_basins(const VoxelGrid& grid, const View& levels, const u32* times, i32* origins) = 0;

  virtual void thin(const VoxelGrid& grid, u8* pixels, i64 rounds, i32* unfinished) = 0;

  // Takes each of `nodes` parents, which start as their own numbers, to the lowest node that `count` pairs join it
  // with. A pair with a negative node joins nothing.
  virtual void unite(const i32* pairs, i64 count, i32* parents, i64 nodes) = 0;

  virtual void measure_hulls(const Hulls& hulls, i64 count, i64 tallest) = 0;
};

}  // namespace graft
