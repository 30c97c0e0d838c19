#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

// Every view is a stack of matrices in its last two axes. Inputs have any strides, and are already of the result's type
// and broadcast to its leading axes. There is at least one matrix, and no output overlaps an input.
class Linalg : public Family {
 public:
  enum class Update { store = 0, add = 1, subtract = -1 };

  static constexpr i64 largest_system = 64;

  // In f32 or f64, with no empty axis. The result's last stride is 1, or 2 for one part of a complex array, and its
  // leading axes are evenly spaced, as one.
  virtual void multiply(const View& left, const View& right, Update update, const View& result) = 0;

  // Of sizes up to largest_system, in any real or complex type, into packed results and one packed i32 status per
  // matrix. Failures give NaN.
  virtual void solve(const View& matrices, const View& sides, const View& result, const View& statuses) = 0;
  virtual void cholesky(const View& matrices, const View& result, const View& statuses) = 0;
};

inline i64 matrix_rows(const View& stack) { return stack.shape[stack.rank() - 2]; }
inline i64 matrix_row_stride(const View& stack) { return stack.strides[stack.rank() - 2]; }
inline Dims leading_shape(const View& stack) { return stack.shape.range(0, stack.rank() - 2); }

}  // namespace graft
