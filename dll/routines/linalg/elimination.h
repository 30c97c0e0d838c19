#pragma once

#include <optional>

#include "routines/linalg/stacks.h"

namespace graft::routines {

// LU of a stack of any size, by halves, so that most of the work is products of matrices.
class Elimination {
 public:
  // Of Hermitian matrices only the lower triangles count, and no rows change places. No axis of `matrices` is empty.
  Elimination(const Array& matrices, Type type, bool is_hermitian, const Array* sides = nullptr);

  // L below the diagonal, and U from it on.
  Array factors() const { return columns_of(work_, 0, size_); }

  // For each step, how far below it the pivot lay.
  const Array& pivots() const { return *pivots_; }

  // Turns the sides into the solutions.
  Array solve() const;

 private:
  void factor(i64 first, i64 count) const;
  void substitute(i64 first, i64 count, bool is_upper, const Array& sides) const;
  Array block(i64 top, i64 rows, i64 side, i64 columns) const;

  i64 size_;
  Array work_;  // the matrices, and the sides to their right
  std::optional<Array> pivots_;
};

}  // namespace graft::routines
