// Finding each value's bin, and counting in bins.
#include <bit>

#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/searching.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/searching/bisect.graft.h"
#include "routines/transfers.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

void check_same_shape(const Array* array, const Array& model, std::string_view name, std::string_view model_name) {
  if (!array || array->shape == model.shape) return;
  fail(Status::shape, "{} has shape {}, but must have that of {}, {}", name, to_text(array->shape), model_name,
       to_text(model.shape));
}

i64 rounds_for(i64 width) { return std::bit_width(static_cast<u64>(width - 1)); }

// Counts, or weighs, into a result of any shape whose bins are numbered in row-major order.
Array count_in_bins(const Array& bins, const Array* weights, const Dims& shape, const Array* out) {
  const Type type = !weights ? Type::i64 : is_complex(weights->type) ? Type::c128 : Type::f64;
  const Result result(bins.context(), out, type, shape, {&bins, weights});
  const Array totals = reshaped(result.target(), {result.target().size()});
  array_fill(totals, 0);
  if (bins.empty() || totals.empty()) return result.finish();
  Formula formula(bins.context(), "over i in 0..size(bins, 0); totals[bins[i]] += weight",
                  {{"bins", reshaped(bins, {bins.size()})}, {"totals", totals}, {"weight", 1}});
  if (weights) formula.set("weight", reshaped(*weights, {bins.size()}));
  formula.run();
  return result.finish();
}

}  // namespace

Array search_sorted(const Array& sorted, const Array& values, bool after_equals, const Array* out) {
  check_ordered(sorted);
  check_ordered(values);
  if (sorted.rank() != 1) fail(Status::shape, "sorted has shape {}, but must have one axis", to_text(sorted.shape));
  const Result result(values.context(), out, Type::i64, values.shape, {&sorted}, Result::Layout::any);
  if (sorted.empty()) {
    array_fill(result.target(), 0);
    return result.finish();
  }
  const Type common = result_type("result_type", std::array{sorted.type, values.type}, {}).first;
  const std::string order =
      text("fn goes_before(a, b) {{ return {1}({0}(a) {2} {0}(b) || isnan({3})) }}\n{4}", name_of(common),
           after_equals ? "" : "!", after_equals ? "<=" : ">=", after_equals ? "b" : "a", embedded::bisect);
  // Many searches go first through the last value of each stretch, since those fit a cache when they lie together.
  constexpr i64 stretch = 64;
  const i64 size = sorted.size(), ends = size / stretch;
  if (ends < 512 || values.size() < ends) {
    evaluate(order + "out = bisected(sorted, 0, size(sorted, 0), rounds, value)",
             {{"sorted", sorted}, {"value", values}, {"rounds", rounds_for(size)}}, &result.target());
  } else {
    evaluate(order +
                 "let first = stretch * bisected(ends, 0, size(ends, 0), rounds, value); let n = size(sorted, 0)\n"
                 "out = min(bisected(sorted, first, min(n - first, stretch), more_rounds, value), n)",
             {{"sorted", sorted},
              {"ends", packed(sorted.with(sorted.sliced(0, stretch - 1, ends, stretch)))},
              {"value", values},
              {"stretch", stretch},
              {"rounds", rounds_for(ends)},
              {"more_rounds", rounds_for(stretch)}},
             &result.target());
  }
  return result.finish();
}

Array bincount(const Array& input, i64 length, const Array* weights, const Array* out) {
  if (!is_integer(input.type)) fail(Status::type, "input is {}, but must be an integer type", name_of(input.type));
  if (length < 0) fail(Status::argument, "length is {}, but must be 0 or more", length);
  check_same_shape(weights, input, "weights", "input");
  return count_in_bins(input, weights, {length}, out);
}

Array histogram_2d(const Array& x, const Array& y, const Array& x_edges, const Array& y_edges, const Array* weights,
                   const Array* out) {
  check_same_shape(&y, x, "y", "x");
  check_same_shape(weights, x, "weights", "x");
  const auto bins_of = [](const Array& values, const Array& edges, std::string_view name) {
    if (edges.rank() != 1 || edges.empty()) {
      fail(Status::shape, "{} has shape {}, but must be one axis that is not empty", name, to_text(edges.shape));
    }
    return evaluate(
        "let n = size(edges, 0); out = where(after < n, after - 1, where(f64(a) == f64(edges[n - 1]), n - 2, -1))",
        {{"after", search_sorted(edges, values, true)}, {"a", values}, {"edges", edges}});
  };
  const Array rows = bins_of(x, x_edges, "x_edges"), columns = bins_of(y, y_edges, "y_edges");
  const Dims shape{x_edges.size() - 1, y_edges.size() - 1};
  const Array bins = evaluate("where(row < 0 || column < 0, -1, row * width + column)",
                              {{"row", rows}, {"column", columns}, {"width", shape[1]}});
  return count_in_bins(bins, weights, shape, out);
}

Array nan_median(const Array& input, i32 axis, const Array* out) {
  check_ordered(input);
  const int along = checked_axis(axis, input.rank());
  const Type type = is_integer(input.type) ? Type::f64 : input.type;
  const Result result(input.context(), out, type, input.shape.without(along), {&input});
  const Array rows = sort(as_rows(input, along, input.type), 1, false);
  const Array target = reshaped(result.target(), {rows.shape[0]});
  evaluate(text("let low = {0}(rows[i, (n - 1) >> 1]); let high = {0}(rows[i, n >> 1])\n"
                "out[i] = where(n == 0, 0.0 / 0, where(low == high, low, low / 2 + high / 2))",
                name_of(type)),
           {{"rows", rows}, {"n", evaluate("count(a == a, axis=1)", {{"a", rows}})}}, &target);
  return result.finish();
}

}  // namespace graft::routines
