#pragma once

#include "routines/rows.h"

namespace graft::routines {

// The array as (all axes before `first`, those up to `end`, all later ones): what a formula with subscripts needs,
// whatever the rank. It is a view if the strides allow, as a packed array's always do, and otherwise a copy.
inline Array as_three_axes(const Array& array, int first, int end) {
  const Dims& sizes = array.shape;
  return reshaped(array, {sizes.range(0, first).product(), sizes.range(first, end).product(),
                          sizes.range(end, array.rank()).product()});
}

}  // namespace graft::routines
