#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

// The steps from which routines/linalg builds its factorisations. All work in place, in f32, f64 or c128.
//
// A stack has the shape (matrices, rows, columns) and no empty axis, and its columns are packed: the stride of its rows
// is 1. A list has the shape (matrices, entries), and the stride of its entries is 1.
class LinalgFactors : public Family {
 public:
  static constexpr i64 largest_triangle = 64;
  static constexpr i64 most_reflections = 32;

  // The most columns that `eliminate` should get with so many rows.
  virtual i64 panel_width(Type type, i64 rows) const = 0;

  // LU of a panel that is at least as tall as wide. L's diagonal of ones is not stored, and a zero pivot divides
  // nothing. Given a list of i32, it pivots, and notes for each step how far below it the pivot lay.
  virtual void eliminate(const View& panels, const View* pivots) = 0;

  // Makes those exchanges in all columns but the panel's own, which start at `first`.
  virtual void exchange_rows(const View& stack, i64 first, const View& pivots) = 0;

  // Solves by the upper triangles, or by the lower ones with a diagonal of ones.
  virtual void substitute(const View& triangles, bool is_upper, const View& sides) = 0;

  // QR of a panel that is at least as tall as wide, with elements of about 1 at most. R replaces the upper triangle,
  // and the tails of the reflections' vectors the rest.
  virtual void reflect(const View& panels, const View& taus) = 0;

  // Multiplies the targets by such a panel's Q, or by its adjoint.
  virtual void apply_reflections(const View& panels, const View& taus, bool is_adjoint, const View& targets) = 0;

  // Gives the eigenvalues and eigenvectors of Hermitian matrices, or the singular values and right singular vectors of
  // any square ones, in no order. The matrices are finite, have elements of about 1 at most, and are spoilt. Here
  // stacks and lists have no gaps.
  virtual void diagonalise(const View& matrices, bool is_hermitian, const View& values, const View* vectors) = 0;
};

}  // namespace graft
