#pragma once

#include "routines/array.h"

namespace graft::routines {

// Matches (N, H, W, C) images with (C, h, w) weights of mean 0 and norm 1, so that each of the (N, H - h + 1, W - w +
// 1) scores is as accurate as if its patch were alone. `lengths` are those of the transforms. Waits for the device.
void match_locally(const Array& images, const Array& weights, std::span<const i64> lengths, const Array& scores);

}  // namespace graft::routines
