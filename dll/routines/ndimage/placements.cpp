// Shifts, zooms and rotations, as matrices for the splines.
#include <numbers>

#include "routines/generated/ndimage.h"
#include "routines/ndimage/axis_passes.h"
#include "routines/ndimage/splines.h"

namespace graft::routines {
namespace {

// From a place in the result to its place in the input. It starts as the identity.
class Placement {
 public:
  explicit Placement(int rank) : rank_(rank), entries_(static_cast<std::size_t>(rank) * (rank + 1)) {
    for (int axis = 0; axis < rank; ++axis) at(axis, axis) = 1;
  }

  f64& at(i64 row, i64 column) { return entries_[row * (rank_ + 1) + column]; }
  f64& offset(i64 row) { return at(row, rank_); }
  std::span<const f64> entries() const { return entries_; }

 private:
  int rank_;
  std::vector<f64> entries_;
};

// Exact at multiples of 90.
f64 sine_of_degrees(f64 degrees) {
  const f64 turned = std::remainder(degrees, 360);
  return std::abs(turned) == 180 ? 0 : std::sin(turned * std::numbers::pi / 180);
}

}  // namespace

Array nd_affine(const Array& input, std::span<const f64> matrix, std::span<const i64> shape, i32 order, SplineMode mode,
                f64 fill, bool prefilter, const Array* out) {
  const SplineOptions options{order, mode, fill, prefilter};
  return resample_affine(input, matrix, shape, options, options.smooths(), out);
}

Array nd_shift(const Array& input, std::span<const f64> shifts, i32 order, SplineMode mode, f64 fill, bool prefilter,
               const Array* out) {
  Placement placement(input.rank());
  for (int axis = 0; const f64 shift : for_each_axis(shifts, input.rank(), "shift", 0.0)) {
    if (!std::isfinite(shift)) fail(Status::argument, "shift has {}, but must be finite", shift);
    placement.offset(axis++) = -shift;
  }
  return nd_affine(input, placement.entries(), {}, order, mode, fill, prefilter, out);
}

Array nd_zoom(const Array& input, std::span<const i64> shape, bool by_edges, i32 order, SplineMode mode, f64 fill,
              bool prefilter, const Array* out) {
  if (std::ssize(shape) != input.rank())
    fail(Status::shape, "shape holds {} sizes, but input has {} axes", shape.size(), input.rank());
  Placement placement(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis) {
    const f64 from = static_cast<f64>(input.shape[axis]) - (by_edges ? 0 : 1);
    const f64 to = static_cast<f64>(shape[axis]) - (by_edges ? 0 : 1);
    const f64 step = placement.at(axis, axis) = to > 0 ? from / to : 1;
    // A place half way between two elements takes the later one, even if rounding puts it just short.
    if (by_edges) placement.offset(axis) = (step - 1) / 2 + (order == 0 && step != 1 ? 1e-9 : 0);
  }
  // From centre to centre nothing lies outside, though rounding may put the last place there.
  const bool is_inside = !by_edges && (mode == SplineMode::constant || mode == SplineMode::wrap);
  return nd_affine(input, placement.entries(), shape, order, is_inside ? SplineMode::mirror : mode, fill, prefilter,
                   out);
}

Array nd_rotate(const Array& input, f64 degrees, i32 first_axis, i32 second_axis, bool reshape, i32 order,
                SplineMode mode, f64 fill, bool prefilter, const Array* out) {
  const Dims plane = checked_axes(std::array{first_axis, second_axis}, input.rank());
  if (!std::isfinite(degrees)) fail(Status::argument, "the angle is {}, but must be finite", degrees);
  const auto [y, x] = std::minmax({static_cast<int>(plane[0]), static_cast<int>(plane[1])});
  const f64 sine = sine_of_degrees(degrees);
  const f64 cosine = sine_of_degrees(std::remainder(degrees, 360) + 90);
  const auto rows = static_cast<f64>(input.shape[y]);
  const auto columns = static_cast<f64>(input.shape[x]);
  Dims shape = input.shape;
  if (reshape) {
    shape[y] = std::llround(std::abs(cosine) * rows + std::abs(sine) * columns);
    shape[x] = std::llround(std::abs(sine) * rows + std::abs(cosine) * columns);
  }
  Placement placement(input.rank());
  placement.at(y, y) = placement.at(x, x) = cosine;
  placement.at(y, x) = sine;
  placement.at(x, y) = -sine;
  const auto middle = [](i64 size) { return static_cast<f64>(size - 1) / 2; };
  for (const int axis : {y, x}) {
    placement.offset(axis) = middle(input.shape[axis]) -
                             (placement.at(axis, y) * middle(shape[y]) + placement.at(axis, x) * middle(shape[x]));
  }
  const SplineOptions options{order, mode, fill, prefilter};
  return resample_affine(input, placement.entries(), shape, options, options.smooths() && input.rank() == 2, out);
}

}  // namespace graft::routines
