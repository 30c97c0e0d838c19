#include "core/error.h"
#include "routines/generated/rearrange.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// Each shifted axis, from `axis` on, cuts the copy in two.
void copy_shifted(const Array& from, const Array& to, const Dims& shifts, int axis) {
  while (axis < from.rank() && shifts[axis] == 0) ++axis;
  if (axis == from.rank()) return copy(from, to);
  const auto move = [&](i64 source, i64 destination, i64 count) {
    copy_shifted(from.with(from.sliced(axis, source, count)), to.with(to.sliced(axis, destination, count)), shifts,
                 axis + 1);
  };
  const i64 staying = from.shape[axis] - shifts[axis];
  move(0, shifts[axis], staying);
  move(staying, 0, shifts[axis]);
}

// Each shift is below its axis's size, and not negative.
Array shifted(const Array& input, const Dims& shifts, const Array* out) {
  const Result result(input.context(), out, input.type, input.shape, {&input}, Result::Layout::any);
  if (!input.empty()) copy_shifted(input, result.target(), shifts, 0);
  return result.finish();
}

Array shifted_by_half(const Array& input, Axes axes, bool back, const Array* out) {
  const Dims chosen = checked_axes(axes, input.rank());
  Dims shifts = Dims::filled(input.rank(), 0);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const i64 size = input.shape[axis];
    if (size > 1 && (axes.empty() || std::ranges::count(chosen, axis) != 0)) shifts[axis] = (size + (back ? 1 : 0)) / 2;
  }
  return shifted(input, shifts, out);
}

}  // namespace

Array roll(const Array& input, Sizes shifts, Axes axes, const Array* out) {
  if (shifts.size() != axes.size()) {
    fail(Status::argument, "shifts has {} values, but needs one for each of {} axes", shifts.size(), axes.size());
  }
  Dims totals = Dims::filled(input.rank(), 0);
  for (std::size_t place = 0; place < axes.size(); ++place) {
    const int axis = checked_axis(axes[place], input.rank(), "one of axes");
    const i64 size = std::max<i64>(input.shape[axis], 1);
    totals[axis] = (totals[axis] + shifts[place] % size + size) % size;
  }
  return shifted(input, totals, out);
}

Array fft_shift(const Array& input, Axes axes, const Array* out) { return shifted_by_half(input, axes, false, out); }

Array ifft_shift(const Array& input, Axes axes, const Array* out) { return shifted_by_half(input, axes, true, out); }

}  // namespace graft::routines
