// What matching with and without a mask share.
#pragma once

#include <bit>

#include "routines/array.h"

namespace graft::routines {

// A power of two times 8, 9, 10, 12 or 14.
inline i64 transform_length(i64 least) {
  const i64 eighth = std::max<i64>(2, std::bit_floor<u64>(least) / 8);
  return round_up(least, least <= 9 * eighth ? eighth : 2 * eighth);
}

// Fails unless the pattern is one image that fits in the image, or one for each image of a batch.
Dims checked_scores_shape(const Array& image, const Array& pattern);

}  // namespace graft::routines
