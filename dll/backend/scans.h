#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

// All views are packed and not empty.
class Scans : public Family {
 public:
  static constexpr i64 mask_tile = 4096;

  // Along the middle axis of (outer, length, inner), in f32, f64, i64 or u64. The output may be the input.
  // A real sum never moves against the sign of a value, and stays the same at a zero.
  virtual void cumulative_sum(const View& input, const View& output) = 0;

  // Counts, as i64, the bytes that are not zero in each tile of a mask.
  virtual void count_mask(const View& mask, const View& counts) = 0;

  // Lists as many of their positions as fit, as i64, given the cumulative sum of the counts. If another thread has
  // written to the mask since, each is still a position in it.
  virtual void list_mask(const View& mask, const View& totals, const View& positions) = 0;
};

}  // namespace graft
