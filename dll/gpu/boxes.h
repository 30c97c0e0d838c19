// Cuts a grid of blocks into boxes, one for each launch.
#pragma once

#include <algorithm>

#include "gpu/device.h"

namespace graft::gpu {

inline i64 blocks_in(const Extent& box) { return box.x * box.y * box.z; }

// The largest box of at most this many blocks that a launch can have.
inline Extent box_of(const Extent& all, i64 most_blocks) {
  Extent box{std::clamp<i64>(all.x, 1, most_blocks)};
  box.y = std::clamp<i64>(all.y, 1, std::min(most_blocks / box.x, max_grid_yz));
  box.z = std::clamp<i64>(all.z, 1, std::min(most_blocks / (box.x * box.y), max_grid_yz));
  return box;
}

// Calls body(first block, grid) for each box.
template <class Body>
void for_each_box(const Extent& all, const Extent& box, Body body) {
  for (i64 z = 0; z < all.z; z += box.z) {
    for (i64 y = 0; y < all.y; y += box.y) {
      for (i64 x = 0; x < all.x; x += box.x) {
        body(Extent{x, y, z},
             Extent{std::min(box.x, all.x - x), std::min(box.y, all.y - y), std::min(box.z, all.z - z)});
      }
    }
  }
}

}  // namespace graft::gpu
