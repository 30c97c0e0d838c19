#include "routines/generated/scans.h"

#include "backend/scans.h"
#include "core/error.h"
#include "core/overlap.h"
#include "routines/formulas/formula.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/transfers.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// Both arrays are packed, and of one shape and type.
void sum_along(const Array& input, int axis, const Array& output) {
  // The parts of complex values are summed as two columns.
  const Type type = part_of(input.type);
  const i64 inner = input.shape.range(axis + 1, input.rank()).product() * (is_complex(input.type) ? 2 : 1);
  const Dims shape{input.shape.range(0, axis).product(), input.shape[axis], inner};
  const Array from = input.with(View::packed(type, input.data, shape));
  const Array to = output.with(View::packed(type, output.data, shape));
  Context& context = input.context();

  // A GPU shares a row among its blocks, but not a column, so a few long columns are turned into rows.
  if (context.is_gpu() && inner > 1 && shape[0] * inner < 1024 && shape[1] > 1024) {
    transform_rows(from, 1, type, type, &to, [&](const View& rows, const View& sums) {
      context.use<Scans>()->cumulative_sum(rows.expanded(2), sums.expanded(2));
    });
  } else {
    context.use<Scans>()->cumulative_sum(from, to);
  }
}

// i64 positions in row-major order. Waits for the device.
Array flat_nonzero(const Array& input) {
  Context& context = input.context();
  if (input.empty()) return {context, Type::i64, {0}};
  const Array mask = packed(size_of(input.type) == 1 ? input : evaluate("a != 0", {{"a", input}}));
  const i64 tiles = ceil_div(mask.size(), Scans::mask_tile);
  const Array totals(context, Type::i64, {tiles});
  context.use<Scans>()->count_mask(mask, totals);
  sum_along(totals, 0, totals);
  const i64 count = download_values<i64>(totals.with(totals.sliced(0, tiles - 1, 1))).front();
  Array positions(context, Type::i64, {count});
  if (count > 0) context.use<Scans>()->list_mask(mask, totals, positions);
  return positions;
}

}  // namespace

Array cumulative_sum(const Array& input, i32 axis, const Array* out) {
  axis = checked_axis(axis, input.rank());
  const Type type = computed_type(sum_type(input.type));
  const bool in_place = out && input.type == type && same_elements(input, *out);
  const Result result(input.context(), out, type, input.shape, {in_place ? nullptr : &input});
  if (!input.empty()) {
    const bool is_ready = input.type == type && input.is_packed();
    if (!is_ready) copy(input, result.target());
    sum_along(is_ready ? input : result.target(), axis, result.target());
  }
  return result.finish_as(sum_type(input.type));
}

Array nonzero(const Array& input) {
  if (input.rank() == 0) fail(Status::shape, "input has no axes, and so no positions: reshape it to (1,)");
  const Array flat = flat_nonzero(input);
  if (input.rank() == 1) return flat.with(flat.expanded(0));
  Array positions(input.context(), Type::i64, {input.rank(), flat.size()});
  const Dims steps = packed_strides(input.shape);
  for (int axis = 0; axis < input.rank() && !flat.empty(); ++axis) {
    const Array row = positions.with(positions.selected(0, axis));
    evaluate("flat // step % length", {{"flat", flat}, {"step", steps[axis]}, {"length", input.shape[axis]}}, &row);
  }
  return positions;
}

Array compress(const Array& input, const Array& mask) {
  if (mask.rank() == 0 || mask.rank() > input.rank() || mask.shape != input.shape.range(0, mask.rank())) {
    fail(Status::shape, "mask has shape {}, but must have that of one or more leading axes of input, which is {}",
         to_text(mask.shape), to_text(input.shape));
  }
  const Array positions = flat_nonzero(mask);
  Dims shape = input.shape.range(mask.rank(), input.rank());
  const i64 width = shape.product();
  shape.insert(0, positions.size());
  Array kept(input.context(), input.type, shape);
  if (kept.empty()) return kept;
  const Array rows = reshaped(kept, {positions.size(), width});
  evaluate("out[i, j] = a[positions[i], j]", {{"a", reshaped(input, {mask.size(), width})}, {"positions", positions}},
           &rows);
  return kept;
}

}  // namespace graft::routines
