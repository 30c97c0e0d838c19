#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/linalg/stacks.h"

namespace graft::routines {
namespace {

// As `function(term, axis=...)`, with `a` for the input.
Array reduced_over(std::string_view function, std::string_view term, const Array& input, const Dims& axes, f64 order) {
  std::string list;
  for (const i64 axis : axes) list += text("{}{}", list.empty() ? "" : ", ", axis);
  const std::string formula =
      text("let a = abs({}(input))\n{}({}, axis={})", name_of(computed_type(fractional_type(input.type))), function,
           term, axes.size() > 1 ? "(" + list + ")" : list);
  Formula reduction(input.context(), formula, {{"input", input}});
  if (term.find("order") != term.npos) reduction.set_number("order", order);
  return reduction.apply({}, nullptr);
}

}  // namespace

Array vector_norm(const Array& input, f64 order, std::span<const i32> axes, const Array* out) {
  if (std::isnan(order)) fail(Status::argument, "order is NaN, but must be a number or an infinity");
  Dims reduced = checked_axes(axes, input.rank()), shape;
  const bool is_whole = reduced.empty();
  bool has_values = true;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (is_whole) reduced.push_back(axis);
    if (std::ranges::count(reduced, axis) == 0) {
      shape.push_back(input.shape[axis]);
    } else if (input.shape[axis] == 0) {
      has_values = false;
    }
  }
  if (input.rank() == 0) return vector_norm(input.with(input.expanded(0)), order, {}, out);
  const Type type = part_of(fractional_type(input.type));
  const Result result(input.context(), out, computed_type(type), shape, {&input}, Result::Layout::any);
  const auto finish = [&](std::string_view formula, std::string_view function, std::string_view term) {
    evaluate(formula, {{"a", reduced_over(function, term, input, reduced, order)}}, &result.target());
  };
  if (!has_values) {
    array_fill(result.target(), order < 0 ? INFINITY : 0);
  } else if (std::isinf(order)) {
    finish("a", order > 0 ? "amax" : "amin", "a");
  } else if (order == 0 || order == 1) {
    finish("a", order == 0 ? "count" : "sum", "a");
  } else if (order == 2) {
    finish("sqrt(a)", "sum", "a * a");
  } else {
    evaluate("a ** root", {{"a", reduced_over("sum", "a ** order", input, reduced, order)}, {"root", 1 / order}},
             &result.target());
  }
  return result.finish_as(type);
}

Array matrix_norm(const Array& matrices, MatrixNormKind kind, const Array* out) {
  using enum MatrixNormKind;
  check_matrices(matrices, max_bytes);
  const Type type = part_of(fractional_type(matrices.type));
  check_out(out, type, leading_shape(matrices));
  if (kind == frobenius) return vector_norm(matrices, 2, std::array{-2, -1}, out);

  // The others are norms of a list: of the singular values, or of the sums along the columns or the rows.
  const bool by_columns = kind == largest_column || kind == smallest_column;
  const bool is_smallest = kind == smallest_column || kind == smallest_row || kind == smallest_singular;
  const Array list = by_columns || kind == largest_row || kind == smallest_row
                         ? vector_norm(matrices, 1, std::array{by_columns ? -2 : -1}, nullptr)
                         : svd(matrices, false, nullptr, nullptr, nullptr);
  return vector_norm(list, kind == nuclear ? 1 : is_smallest ? -INFINITY : INFINITY, std::array{-1}, out);
}

}  // namespace graft::routines
