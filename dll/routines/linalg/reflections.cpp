#include "routines/linalg/reflections.h"

#include "backend/linalg_factors.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 reflected_panel = LinalgFactors::most_reflections;

// A chunk's panel should fit the fastest memory, and its triangle be a small part of it.
i64 chunk_count(const Dims& shape) {
  return ceil_div(shape[1], std::max(std::min<i64>(8192 / shape[2], 1024), 8 * shape[2]));
}

// The targets lose V W, where the rows of W are the shares that the reflections would take one after another. Each
// share depends on those before it through V^H V, so they solve a triangular system.
void reflect_by_products(const Array& panel, const Array& taus, bool is_adjoint, const Array& targets) {
  Context& context = panel.context();
  const Array vectors = column_stack(context, panel.type, panel.shape);
  evaluate("out[b, i, j] = i > j ? a : i == j", {{"a", panel}}, &vectors);
  const Array adjoint = adjoint_stack(vectors);
  const auto weighted_products = [&](const Array& others, bool has_unit_diagonal) {
    Array products = column_stack(context, panel.type, others.shape.with(1, panel.shape[2]));
    multiply_stacks(adjoint, others, Linalg::Update::store, products);
    evaluate("out[b, i, j] = unit and i == j ? 1 : (is_adjoint ? conj(tau[b, i]) : tau[b, i]) * a",
             {{"unit", has_unit_diagonal}, {"is_adjoint", is_adjoint}, {"tau", taus}, {"a", products}}, &products);
    return products;
  };
  const Array triangles = weighted_products(vectors, true), shares = weighted_products(targets, false);
  context.use<LinalgFactors>()->substitute(triangles, !is_adjoint, shares);
  multiply_stacks(vectors, shares, Linalg::Update::subtract, targets);
}

}  // namespace

Reflections::Reflections(const Array& matrices, Type type, bool is_complete)
    : matrices_(matrices.shape[0]),
      rows_(matrices.shape[1]),
      chunks_(is_complete ? 1 : chunk_count(matrices.shape)),
      steps_(std::min(rows_, matrices.shape[2])),
      type_(type),
      factors_(chunked(matrices)),
      scales_(normalise_stack(factors_)),
      taus_(matrices.context(), type, {matrices_ * chunks_, steps_}) {
  const i64 height = factors_.shape[1], columns = factors_.shape[2];
  for (i64 first = 0; first < steps_; first += reflected_panel) {
    const i64 width = std::min(reflected_panel, steps_ - first), end = first + width;
    factors_.context().use<LinalgFactors>()->reflect(columns_of(rows_of(factors_, first, height - first), first, width),
                                                     taus_.sliced(1, first, width));
    if (end < columns) apply(first, true, columns_of(factors_, end, columns - end));
  }
  if (chunks_ > 1)
    top_ = std::make_unique<Reflections>(reshaped(triangle(), {matrices_, chunks_ * steps_, columns}), type);
}

Array Reflections::triangle(i64 rows) const {
  if (top_) return top_->triangle(rows);
  const Array r(factors_.context(), type_, factors_.shape.with(1, std::max(rows, steps_)));
  return evaluate("out[b, i, j] = (i <= j ? a[b, i, j] : 0) * (1 / scale)", {{"a", factors_}, {"scale", scales_}}, &r);
}

Array Reflections::times(const Array& x, i64 columns, bool is_triangular) const {
  const Array start =
      top_ ? reshaped(top_->times(x, columns, is_triangular), {matrices_ * chunks_, steps_, columns}) : x;
  Array targets = column_stack(x.context(), type_, factors_.shape.with(2, columns));
  evaluate("out[b, i, j] = isnan(scale) ? scale : j < size(x, 2) ? x[b, i, j] : i == j",
           {{"x", start}, {"scale", scales_}}, &targets);
  for (i64 first = (steps_ - 1) / reflected_panel * reflected_panel; first >= 0; first -= reflected_panel) {
    const i64 skipped = is_triangular ? first : 0;
    apply(first, false, columns_of(targets, skipped, columns - skipped));
  }
  if (chunks_ == 1) return targets;
  const Array whole(x.context(), type_, {matrices_, rows_, columns});
  move_rows(whole, targets, false);
  return whole;
}

Array Reflections::adjoint_times(const Array& y) const {
  const Array targets = chunked(y);
  for (i64 first = 0; first < steps_; first += reflected_panel) apply(first, true, targets);
  const Array tops = rows_of(targets, 0, steps_);
  return top_ ? top_->adjoint_times(reshaped(tops, {matrices_, chunks_ * steps_, y.shape[2]})) : tops;
}

Array Reflections::chunked(const Array& whole) const {
  const Array chunks =
      column_stack(whole.context(), type_, {matrices_ * chunks_, ceil_div(rows_, chunks_), whole.shape[2]});
  move_rows(whole, chunks, true);
  return chunks;
}

// The first chunks have one row more than the others, which end in a row of zeros.
void Reflections::move_rows(const Array& whole, const Array& chunks, bool is_inward) const {
  const i64 height = chunks.shape[1], columns = chunks.shape[2], longer = rows_ - (height - 1) * chunks_;
  const Array all = reshaped(chunks, {matrices_, chunks_, height, columns});
  const auto move = [&](i64 first, i64 count, i64 rows) {
    const Array inside = all.with(all.sliced(1, first, count).sliced(2, 0, rows));
    const Array outside = reshaped(rows_of(whole, first * height, count * rows), inside.shape);
    is_inward ? copy(outside, inside) : copy(inside, outside);
  };
  move(0, longer, height);
  if (longer == chunks_) return;
  move(longer, chunks_ - longer, height - 1);
  if (is_inward) array_fill(all.with(all.sliced(1, longer, chunks_ - longer).selected(2, height - 1)), 0);
}

// The panel that starts at that column.
void Reflections::apply(i64 first, bool is_adjoint, const Array& targets) const {
  const i64 width = std::min(reflected_panel, steps_ - first), rows = factors_.shape[1] - first;
  const Array panel = columns_of(rows_of(factors_, first, rows), first, width), below = rows_of(targets, first, rows);
  const Array taus = taus_.with(taus_.sliced(1, first, width));
  // A GPU needs much more work before the extra launches pay.
  if (below.shape[2] >= 96 && rows >= 128 && (below.size() >= 1 << 21 || !below.context().is_gpu())) {
    reflect_by_products(panel, taus, is_adjoint, below);
  } else {
    below.context().use<LinalgFactors>()->apply_reflections(panel, taus, is_adjoint, below);
  }
}

Array qr(const Array& matrices, bool complete, const Array* q, const Array* out) {
  check_matrices(matrices, max_reflected_size);
  Context& context = matrices.context();
  const Type type = fractional_type(matrices.type), factored = factored_type(type);
  const i64 rows = matrix_rows(matrices), columns = matrices.shape.back(), shorter = std::min(rows, columns);
  const i64 inner = complete ? rows : shorter;
  const Dims leading = leading_shape(matrices), shape = joined(leading, {inner, columns});
  check_out(q, type, joined(leading, {rows, inner}), "q");
  check_out(out, type, shape);
  check_apart({{"q", q}, {"out", out}});
  if (matrices.empty()) {
    if (q && !q->empty()) copy(identity_matrix(context, type, rows), *q);
    return out ? *out : Array(context, type, shape);
  }
  const Reflections reflections(flat_stack(matrices), factored, q && inner > shorter);
  if (q) {
    const Array ones = flat_stack(identity_matrix(context, factored, shorter), leading);
    deliver(reflections.times(ones, inner, true), type, q->shape, q);
  }
  return deliver(reflections.triangle(inner), type, shape, out);
}

}  // namespace graft::routines
