#pragma once

#include <memory>

#include "routines/linalg/stacks.h"

namespace graft::routines {

// Householder's QR of a stack with no empty axis. The rows of a tall matrix are cut into chunks that are factored side
// by side, and their triangles are then stacked and factored in turn (TSQR).
class Reflections {
 public:
  // Only with `is_complete` has Q more columns than R has rows.
  Reflections(const Array& matrices, Type type, bool is_complete = false);

  // R, with as many rows as the matrices' shorter side, or with more of zeros.
  Array triangle(i64 rows = 0) const;

  // Q times `x`, which is taken to go on as the identity does, to so many columns.
  Array times(const Array& x, i64 columns, bool is_triangular = false) const;

  // The rows of Q's adjoint times `y` that lie beside R.
  Array adjoint_times(const Array& y) const;

 private:
  Array chunked(const Array& whole) const;
  void move_rows(const Array& whole, const Array& chunks, bool is_inward) const;
  void apply(i64 first, bool is_adjoint, const Array& targets) const;

  i64 matrices_, rows_, chunks_, steps_;
  Type type_;
  Array factors_, scales_, taus_;
  std::unique_ptr<Reflections> top_;  // of the chunks' triangles
};

}  // namespace graft::routines
