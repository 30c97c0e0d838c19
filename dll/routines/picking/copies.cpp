// Views and copies that repeat or drop elements.
#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/picking.h"
#include "routines/generated/scans.h"
#include "routines/generated/searching.h"
#include "routines/result.h"

namespace graft::routines {

Array array_broadcast(const Array& array, std::span<const i64> shape) {
  const Dims wider(shape);
  checked_bytes(array.type, wider);
  if (broadcast_shapes(array.shape, wider) != wider) {
    fail(Status::shape, "array has shape {}, which does not broadcast to {}", to_text(array.shape), to_text(wider));
  }
  return array.with(array.broadcast(wider));
}

Array array_windows(const Array& array, i64 length, i32 axis) {
  const int along = checked_axis(axis, array.rank());
  if (length < 0 || length > array.shape[along]) {
    fail(Status::argument, "length is {}, but must be from 0 to the size of the axis, {}", length, array.shape[along]);
  }
  View windows = array;
  windows.shape[along] -= length - 1;
  windows.shape.push_back(length);
  windows.strides.push_back(array.strides[along]);
  checked_bytes(array.type, windows.shape);
  return array.with(windows);
}

Array repeat(const Array& input, const Array& counts, i64 length, i32 axis, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  const Dims line{input.shape[along]};
  if (!is_integer(counts.type)) fail(Status::type, "counts is {}, but must be an integer type", name_of(counts.type));
  if (broadcast_shapes(counts.shape, line) != line) {
    fail(Status::shape, "counts has shape {}, but must hold one value, or {}", to_text(counts.shape), line[0]);
  }
  if (length < 0) fail(Status::argument, "length is {}, but must be 0 or more", length);
  const Result result(input.context(), out, input.type, input.shape.with(along, length), {&input, &counts});
  if (result.target().empty()) return result.finish();
  const Array times =
      evaluate("clamp(i64(counts), 0, length)", {{"counts", array_broadcast(counts, line)}, {"length", length}});
  const Array sources(input.context(), Type::i64, {length});
  evaluate("out[i] = i", {}, &sources);
  search_sorted(cumulative_sum(times, 0), sources, true, &sources);
  const Array target = as_three_axes(result.target(), along, along + 1);
  evaluate("out[a, i, b] = input[a, sources[i], b]",
           {{"input", as_three_axes(input, along, along + 1)}, {"sources", sources}}, &target);
  return result.finish();
}

Array triangle(const Array& input, bool upper, i64 diagonal, const Array* out) {
  if (input.rank() < 2) fail(Status::shape, "input has shape {}, but a matrix needs two axes", to_text(input.shape));
  const Result result(input.context(), out, input.type, input.shape, {&input});
  const int rows = input.rank() - 2;
  const Array target = as_three_axes(result.target(), rows, rows + 1);
  evaluate("out[m, y, x] = where((x - y - diagonal) * side >= 0, a, 0)",
           {{"a", as_three_axes(input, rows, rows + 1)},
            {"diagonal", std::clamp(diagonal, -input.shape[rows], input.shape.back())},
            {"side", upper ? 1 : -1}},
           &target);
  return result.finish();
}

}  // namespace graft::routines
