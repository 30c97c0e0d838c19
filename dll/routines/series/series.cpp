#include "routines/generated/series.h"

#include <cmath>

#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/elementwise.h"
#include "routines/generated/linalg.h"
#include "routines/generated/scans.h"
#include "routines/generated/searching.h"
#include "routines/result.h"
#include "routines/series/between_points.graft.h"
#include "routines/series/uneven_slope.graft.h"

namespace graft::routines {
namespace {

constexpr int highest_difference = 4096;

Array stretch_of(const Array& array, int axis, i64 start, i64 count) {
  return array.with(array.sliced(axis, start, count));
}

Array as_fractions(const Array& array) { return is_integer(array.type) ? convert(array, Type::f64) : array; }

void even_gradient(const Array& values, int axis, f64 spacing, int edge_order, const Array& target) {
  const i64 last = values.shape[axis] - 1;
  const auto part = [&](i64 start, i64 count = 1) { return stretch_of(values, axis, start, count); };
  const Array inside = stretch_of(target, axis, 1, last - 1);
  evaluate("(b - a) / h", {{"a", part(0, last - 1)}, {"b", part(std::min<i64>(2, last), last - 1)}, {"h", 2 * spacing}},
           &inside);
  for (const i64 inward : {1, -1}) {
    const i64 at = inward > 0 ? 0 : last;
    const Array end = stretch_of(target, axis, at, 1);
    const f64 h = static_cast<f64>(inward) * spacing;
    if (edge_order == 1) {
      evaluate("(b - a) / h", {{"a", part(at)}, {"b", part(at + inward)}, {"h", h}}, &end);
    } else {
      evaluate("(2 * (b - a) - (c - a) / 2) / h",
               {{"a", part(at)}, {"b", part(at + inward)}, {"c", part(at + 2 * inward)}, {"h", h}}, &end);
    }
  }
}

void uneven_gradient(const Array& values, int axis, const Array& coordinates, int edge_order, const Array& target) {
  const Array steps(values.context(), computed_type(part_of(values.type)), {coordinates.size() - 1});
  evaluate("out[i] = f64(x[i + 1]) - f64(x[i])", {{"x", coordinates}}, &steps);
  const Array lines = as_three_axes(values, axis, axis + 1), slopes = as_three_axes(target, axis, axis + 1);
  if (steps.size() == 1) {
    evaluate("out[line, i, column] = (a[line, 1, column] - a[line, 0, column]) / steps[0]",
             {{"a", lines}, {"steps", steps}}, &slopes);
  } else {
    evaluate(embedded::uneven_slope, {{"a", lines}, {"steps", steps}, {"is_straight", edge_order == 1}}, &slopes);
  }
}

}  // namespace

Array difference(const Array& input, i32 order, i32 axis, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  if (order < 0 || order > highest_difference) {
    fail(Status::argument, "order is {}, but must be from 0 to {}", order, highest_difference);
  }
  const i64 size = std::max<i64>(input.shape[along] - order, 0);
  const Result result(input.context(), out, input.type, input.shape.with(along, size), {&input}, Result::Layout::any);
  if (result.target().empty()) return result.finish();
  if (order == 0) convert(input, input.type, &result.target());
  const Operation operation = input.type == Type::boolean ? Operation::not_equal : Operation::subtract;
  Array values = input;
  for (int round = 1; round <= order; ++round) {
    const i64 count = input.shape[along] - round;
    const std::array pair{stretch_of(values, along, 1, count), stretch_of(values, along, 0, count)};
    values = elementwise(pair, operation, {}, {}, {}, round == order ? &result.target() : nullptr);
  }
  return result.finish();
}

Array gradient(const Array& input, i32 axis, f64 spacing, i32 edge_order, const Array* coordinates, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  const i64 size = input.shape[along];
  if (edge_order != 1 && edge_order != 2) fail(Status::argument, "edge_order is {}, but must be 1 or 2", edge_order);
  if (size <= edge_order)
    fail(Status::shape, "axis {} has {} values, but needs {} at least", along, size, edge_order + 1);
  if (coordinates && (coordinates->shape != Dims{size} || is_complex(coordinates->type))) {
    fail(Status::shape, "coordinates is {} of shape {}, but must be real, of shape ({},)", name_of(coordinates->type),
         to_text(coordinates->shape), size);
  }
  const Result result(input.context(), out, is_integer(input.type) ? Type::f64 : input.type, input.shape, {&input});
  if (coordinates) {
    uneven_gradient(as_fractions(input), along, *coordinates, edge_order, result.target());
  } else {
    even_gradient(as_fractions(input), along, spacing, edge_order, result.target());
  }
  return result.finish();
}

Array unwrap(const Array& input, i32 axis, f64 period, f64 least_jump, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  if (is_complex(input.type)) fail(Status::type, "input is {}, but must be real: take its angle", name_of(input.type));
  if (!(period > 0 && std::isfinite(period)))
    fail(Status::argument, "period is {}, but must be finite and above 0", period);
  const Array phases = as_three_axes(as_fractions(input), along, along + 1);
  const Result result(input.context(), out, phases.type, input.shape, {&input});
  const Array turns(input.context(), computed_type(phases.type), phases.shape);
  evaluate(
      "let jump = a[line, i, column] - a[line, i - 1, column]\n"
      "out[line, i, column] = where(i == 0 || abs(jump) < least, 0, -sign(jump) * ceil(abs(jump) / period - 0.5))",
      {{"a", phases}, {"period", period}, {"least", least_jump}}, &turns);
  cumulative_sum(turns, 1, &turns);
  // In f32 the period is two numbers, since a million turns would magnify its rounding.
  const f64 high = turns.type == Type::f32 ? static_cast<f32>(period) : period;
  const Array target = as_three_axes(result.target(), along, along + 1);
  evaluate("fma(turns, high, fma(turns, low, a))",
           {{"turns", turns}, {"high", high}, {"low", period - high}, {"a", phases}}, &target);
  return result.finish();
}

Array interpolate(const Array& x, const Array& places, const Array& heights, const Array* left, const Array* right,
                  const Array* out) {
  if (places.rank() != 1 || places.empty() || heights.shape != places.shape) {
    fail(Status::shape, "places has shape {} and heights {}, but both must be one axis of one size, above 0",
         to_text(places.shape), to_text(heights.shape));
  }
  const Type type = is_complex(heights.type) ? Type::c128 : Type::f64;
  const Array wide = packed(heights, type);
  const auto beyond = [&](const Array* given, i64 end) {
    if (given && given->rank() != 0)
      fail(Status::shape, "left and right must have rank 0, but one has {}", given->rank());
    return given ? packed(*given, type) : array_select(wide, 0, end);
  };
  const Array before = beyond(left, 0), after = beyond(right, wide.size() - 1);
  const Result result(x.context(), out, type, x.shape, {}, Result::Layout::any);
  evaluate(embedded::between_points,
           {{"after", search_sorted(places, x, true)},
            {"x", x},
            {"places", places},
            {"heights", wide},
            {"left", before},
            {"right", after}},
           &result.target());
  return result.finish();
}

Array covariance(const Array& input, f64 correction, bool normalise, const Array* out) {
  const int last = input.rank() - 1;
  if (last < 1)
    fail(Status::shape, "input has shape {}, but needs axes of variables and observations", to_text(input.shape));
  const Type type = floating_of(input.type);
  const Result result(input.context(), out, type, input.shape.with(last, input.shape[last - 1]), {});
  const Array centred = evaluate(text("{0}(a) - mean({0}(a), axis={1})", name_of(type), last), {{"a", input}});
  const Array conjugates = is_complex(type) ? evaluate("conj(a)", {{"a", centred}}) : centred;
  const Array sums = matmul(centred, conjugates.with(conjugates.moved(last, last - 1)));
  if (!normalise) {
    const f64 divisor = std::max(static_cast<f64>(input.shape[last]) - correction, 0.0);
    evaluate("sums / divisor", {{"sums", sums}, {"divisor", divisor}}, &result.target());
    return result.finish();
  }
  const Array target = as_three_axes(result.target(), last - 1, last);
  evaluate(text("let r = s[m, i, j] / sqrt(real(s[m, i, i])) / sqrt(real(s[m, j, j]))\nout[m, i, j] = {}",
                is_complex(type) ? "complex(clamp(real(r), -1, 1), clamp(imag(r), -1, 1))" : "clamp(r, -1, 1)"),
           {{"s", as_three_axes(sums, last - 1, last)}}, &target);
  return result.finish();
}

}  // namespace graft::routines
