// Where a position outside an axis reads from. Device code includes this too.
#pragma once

#include "core/generated/arrays.h"
#include "core/numbers.h"

namespace graft {

// The position in [0, size) that stands for `at`, however far outside it is; -1 where a constant border fills.
template <class Index>
GRAFT_ANYWHERE constexpr Index border_index(Index at, Index size, Border border) {
  if (at >= 0 && at < size) return at;
  if (border == Border::constant) return -1;
  if (border == Border::nearest || size == 1) return at < 0 ? 0 : size - 1;
  const Index period = border == Border::wrap ? size : border == Border::reflect ? 2 * size : 2 * size - 2;
  Index phase = at % period;
  if (phase < 0) phase += period;
  return phase < size ? phase : period - phase - (border == Border::reflect ? 1 : 0);
}

}  // namespace graft
