#pragma once

#include "core/generated/ndimage.h"
#include "routines/array.h"

namespace graft::routines {

struct SplineOptions {
  i32 order;
  SplineMode mode;
  f64 fill;
  bool prefilter;

  // Without its prefilter a cubic spline blurs, even along an axis that does not move.
  bool smooths() const { return order == 3 && !prefilter; }
};

// The matrix is as nd_affine's. Unless `smooths_all`, an axis that it leaves in place is a batch.
Array resample_affine(const Array& input, std::span<const f64> matrix, std::span<const i64> shape,
                      const SplineOptions& options, bool smooths_all, const Array* out);

}  // namespace graft::routines
