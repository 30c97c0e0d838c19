// Arguments of the kernels in segments.cu, which describes the algorithms.
#pragma once

#include "backend/segments_basins.h"
#include "backend/segments_distance.h"
#include "backend/segments_shapes.h"

namespace graft::cuda {

constexpr u32 segment_threads = 256;
constexpr u32 plateau_tile_bits = 10;
constexpr i32 plateau_tile_rounds = 64;
constexpr i32 links_per_jump = 16;

// The items of one launch, which does nothing if its gate is 0. It sets `more` if it leaves work for another.
struct Share {
  const i32* gate;  // may be null
  i32* more;
  u32 first, end;
};

template <class Work>
struct Shared {
  Share share;
  Work work;
};

struct FloodWork {
  VoxelGrid grid;
  void* levels;
  const void* seeds;
  i32* groups;   // Per voxel: its group's root, or -1 once its level is final.
  void* exits;   // Per root: the level of the lowest way out of the group.
  i32* targets;  // Per root: the group to which that leads, or -1.
};

struct BasinWork {
  VoxelGrid grid;
  const void* levels;
  u32* times;
  const i32* sources;
  i32* origins;
  i32* due;  // Per tile: the last round that must visit it.
  i32 round;
  i32 tile_bits[3];  // The logarithms of a tile's depth, rows and columns.
};

struct ThinWork {
  VoxelGrid grid;
  const u8* from;
  u8* to;
  i64 second_half;
};

struct UniteWork {
  const i32* pairs;
  i32* parents;
};

static_assert(sizeof(Shared<FloodWork>) == 296 && sizeof(Shared<BasinWork>) == 312 && sizeof(Shared<ThinWork>) == 280);

}  // namespace graft::cuda
