#include "routines/linalg/elimination.h"

#include "backend/linalg_factors.h"
#include "routines/formulas/formula.h"
#include "routines/linalg/hermitian_whole.graft.h"
#include "routines/transfers.h"

namespace graft::routines {

Elimination::Elimination(const Array& matrices, Type type, bool is_hermitian, const Array* sides)
    : size_(matrices.shape[1]),

      work_(column_stack(matrices.context(), type, matrices.shape.with(2, size_ + (sides ? sides->shape[2] : 0)))) {
  const Array square = factors();
  if (is_hermitian) {
    evaluate(embedded::hermitian_whole, {{"a", matrices}}, &square);
  } else {
    copy(matrices, square);
    pivots_.emplace(matrices.context(), Type::i32, matrices.shape.without(2));
  }
  if (sides) copy(*sides, columns_of(work_, size_, sides->shape[2]));
  factor(0, size_);
}

Array Elimination::solve() const {
  const Array sides = columns_of(work_, size_, work_.shape[2] - size_);
  if (sides.empty()) return sides;
  for (const bool is_upper : {false, true}) substitute(0, size_, is_upper, sides);
  return sides;
}

Array Elimination::block(i64 top, i64 rows, i64 side, i64 columns) const {
  return columns_of(rows_of(work_, top, rows), side, columns);
}

// The columns from `first`, all the way down.
void Elimination::factor(i64 first, i64 count) const {
  const i64 width = work_.context().use<LinalgFactors>()->panel_width(work_.type, size_ - first);
  if (count <= width) {
    const auto backend = work_.context().use<LinalgFactors>();
    const Array panel = block(first, size_ - first, first, count);
    if (!pivots_) return backend->eliminate(panel, nullptr);
    const View pivots = pivots_->sliced(1, first, count);
    backend->eliminate(panel, &pivots);
    if (work_.shape[2] > count) backend->exchange_rows(rows_of(work_, first, size_ - first), first, pivots);
    return;
  }
  const i64 left = round_up(count / 2, width), right = count - left, middle = first + left;
  factor(first, left);
  const Array upper = block(first, left, middle, right), lower = block(middle, size_ - middle, first, left);
  if (pivots_) {
    substitute(first, left, false, upper);
  } else {
    const Array diagonals = diagonals_of(block(first, left, first, left));
    evaluate("real(diagonal) * conj(a)",
             {{"diagonal", diagonals.with(diagonals.expanded(2))}, {"a", transposed_stack(rows_of(lower, 0, right))}},
             &upper);
  }
  multiply_stacks(lower, upper, Linalg::Update::subtract, block(middle, size_ - middle, middle, right));
  factor(middle, right);
}

// By the triangle whose corner is at (first, first).
void Elimination::substitute(i64 first, i64 count, bool is_upper, const Array& sides) const {
  if (count <= LinalgFactors::largest_triangle) {
    return work_.context().use<LinalgFactors>()->substitute(block(first, count, first, count), is_upper, sides);
  }
  struct Half {
    i64 first, count;
  };
  const i64 top = round_up(count / 2, LinalgFactors::largest_triangle);
  Half earlier{first, top}, later{first + top, count - top};
  if (is_upper) std::swap(earlier, later);
  const Array known = rows_of(sides, earlier.first - first, earlier.count);
  const Array rest = rows_of(sides, later.first - first, later.count);
  substitute(earlier.first, earlier.count, is_upper, known);
  multiply_stacks(block(later.first, later.count, earlier.first, earlier.count), known, Linalg::Update::subtract, rest);
  substitute(later.first, later.count, is_upper, rest);
}

}  // namespace graft::routines
