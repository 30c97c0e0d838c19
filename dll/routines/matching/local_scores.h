#pragma once

#include "routines/array.h"

namespace graft::routines {

inline constexpr std::array<i32, 2> plane_axes{1, 2};
inline constexpr std::array<i32, 2> last_axes{-2, -1};

// Matches (N, H, W, C) images with (C, 1 or N, h, w) weights of mean 0 and norm 1, so that each score is as accurate as
// if its patch were alone. Scores are (N, H - h + 1, W - w + 1), and `lengths` those of the transforms. Waits for the
// device.
void match_locally(const Array& images, const Array& weights, std::span<const i64> lengths, const Array& scores);

}  // namespace graft::routines
