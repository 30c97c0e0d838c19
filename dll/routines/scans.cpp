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

// The elements that are not zero, counted tile by tile.
class CountedMask {
 public:
  explicit CountedMask(const Array& input)
      : mask_(packed(size_of(input.type) == 1 ? input : evaluate("a != 0", {{"a", input}}))),
        totals_(input.context(), Type::i64, {std::max<i64>(1, ceil_div(mask_.size(), Scans::mask_tile))}) {
    if (mask_.empty()) {
      array_fill(totals_, 0);
    } else {
      input.context().use<Scans>()->count_mask(mask_, totals_);
      sum_along(totals_, 0, totals_);
    }
  }

  Array count() const { return totals_.with(totals_.selected(0, totals_.size() - 1)); }

  // The first of them, as i64 in row-major order. Those past the count are undefined.
  Array positions(i64 capacity) const {
    Array listed(mask_.context(), Type::i64, {capacity});
    if (capacity > 0 && !mask_.empty()) mask_.context().use<Scans>()->list_mask(mask_, totals_, listed);
    return listed;
  }

  // Waits for the device.
  Array all_positions() const { return positions(download_values<i64>(count()).front()); }

 private:
  Array mask_;
  Array totals_;
};

void check_has_axes(const Array& input) {
  if (input.rank() == 0) fail(Status::shape, "input has no axes, and so no positions: reshape it to (1,)");
}

void check_capacity(i64 capacity, const Array& count) {
  if (capacity < 0) fail(Status::argument, "capacity is {}, but must be 0 or more", capacity);
  check_out(&count, Type::i64, {}, "count");
}

// With no axis in place of the mask's.
Dims checked_kept_shape(const Array& input, const Array& mask) {
  if (mask.rank() == 0 || mask.rank() > input.rank() || mask.shape != input.shape.range(0, mask.rank())) {
    fail(Status::shape, "mask has shape {}, but must have that of one or more leading axes of input, which is {}",
         to_text(mask.shape), to_text(input.shape));
  }
  return input.shape.range(mask.rank(), input.rank());
}

// Fills `kept`, which is packed, with the sub-arrays at the positions, and with 0 past the count.
void gather(const Array& input, i64 choices, const Array& positions, const Array& count, const Array& kept) {
  if (kept.empty()) return;
  if (choices == 0) return array_fill(kept, 0);
  const i64 width = kept.size() / positions.size();
  const Array rows = reshaped(kept, {positions.size(), width});
  evaluate("out[i, j] = a[where(i < count, positions[i], -1), j]",
           {{"a", reshaped(input, {choices, width})}, {"positions", positions}, {"count", count}}, &rows);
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
  check_has_axes(input);
  const Array flat = CountedMask(input).all_positions();
  if (input.rank() == 1) return flat.with(flat.expanded(0));
  Array positions(input.context(), Type::i64, {input.rank(), flat.size()});
  const Dims steps = packed_strides(input.shape);
  for (int axis = 0; axis < input.rank() && !flat.empty(); ++axis) {
    const Array row = positions.with(positions.selected(0, axis));
    evaluate("flat // step % length", {{"flat", flat}, {"step", steps[axis]}, {"length", input.shape[axis]}}, &row);
  }
  return positions;
}

Array nonzero_fixed(const Array& input, i64 capacity, const Array& count, const Array* out) {
  check_has_axes(input);
  check_capacity(capacity, count);
  const Result result(input.context(), out, Type::i64, {input.rank(), capacity}, {&input}, Result::Layout::any);
  const CountedMask counted(input);
  const Array flat = counted.positions(capacity);
  const Dims steps = packed_strides(input.shape);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const Array row = result.target().with(result.target().selected(0, axis));
    evaluate("out[i] = where(i < count, flat[i] // step % length, -1)",
             {{"flat", flat}, {"count", counted.count()}, {"step", steps[axis]}, {"length", input.shape[axis]}}, &row);
  }
  copy(counted.count(), count);
  return result.finish();
}

Array compress(const Array& input, const Array& mask) {
  Dims shape = checked_kept_shape(input, mask);
  const CountedMask counted(mask);
  const Array positions = counted.all_positions();
  shape.insert(0, positions.size());
  Array kept(input.context(), input.type, shape);
  gather(input, mask.size(), positions, counted.count(), kept);
  return kept;
}

Array compress_fixed(const Array& input, const Array& mask, i64 capacity, const Array& count, const Array* out) {
  Dims shape = checked_kept_shape(input, mask);
  check_capacity(capacity, count);
  shape.insert(0, capacity);
  const Result result(input.context(), out, input.type, shape, {&input, &mask});
  const CountedMask counted(mask);
  gather(input, mask.size(), counted.positions(capacity), counted.count(), result.target());
  copy(counted.count(), count);
  return result.finish();
}

}  // namespace graft::routines
