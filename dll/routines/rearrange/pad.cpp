#include "core/error.h"
#include "routines/generated/rearrange.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

Dims padded_shape(const Array& input, Sizes widths, Border border) {
  if (std::ssize(widths) != 2 * input.rank()) {
    fail(Status::argument, "widths has {} values, but needs two for each of {} axes", widths.size(), input.rank());
  }
  Dims shape = input.shape;
  for (int place = 0; place < 2 * input.rank(); ++place) {
    const int axis = place / 2;
    const i64 width = widths[place];
    if (width < 0 || width > max_bytes)
      fail(Status::argument, "one of widths is {}, but each must be from 0 to 2^48", width);
    if (width > 0 && input.shape[axis] == 0 && border != Border::constant) {
      fail(Status::shape, "input has nothing on axis {} to repeat: only a constant border can pad it", axis);
    }
    shape[axis] += width;
  }
  return shape;
}

// Fills all of `line` after its first `size` positions on the axis. Once a period is there, each copy doubles it.
void extend(const Array& line, int axis, i64 size, Border border, f64 fill) {
  const auto part = [&](i64 start, i64 count, i64 step = 1) {
    return line.with(line.sliced(axis, start, count, step));
  };
  const i64 end = line.shape[axis];
  if (size == end) return;
  if (border == Border::constant) return array_fill(part(size, end - size), fill);
  if (border == Border::nearest || size == 1) return copy(part(size - 1, 1), part(size, end - size));
  i64 filled = size;
  if (border != Border::wrap) {
    const i64 skipped = border == Border::mirror ? 1 : 0;
    const i64 count = std::min(size - 2 * skipped, end - size);
    copy(part(size - 1 - skipped, count, -1), part(size, count));
    filled += count;
  }
  for (; filled < end; filled *= 2) {
    const i64 count = std::min(filled, end - filled);
    copy(part(0, count), part(filled, count));
  }
}

}  // namespace

Array pad(const Array& input, Sizes widths, Border border, f64 fill, const Array* out) {
  const Result result(input.context(), out, input.type, padded_shape(input, widths, border), {&input},
                      Result::Layout::any);
  const Array& target = result.target();
  // The target with the margins of only its first axes.
  const auto grown = [&](int axes) {
    View view = target;
    for (int axis = axes; axis < input.rank(); ++axis) view = view.sliced(axis, widths[2 * axis], input.shape[axis]);
    return view;
  };
  copy(input, target.with(grown(0)));
  for (int axis = 0; axis < input.rank(); ++axis) {
    const View view = grown(axis + 1);
    const i64 size = input.shape[axis];
    const i64 before = widths[2 * axis];
    extend(target.with(view.sliced(axis, before, view.shape[axis] - before)), axis, size, border, fill);
    extend(target.with(view.sliced(axis, before + size - 1, before + size, -1)), axis, size, border, fill);
  }
  return result.finish();
}

}  // namespace graft::routines
