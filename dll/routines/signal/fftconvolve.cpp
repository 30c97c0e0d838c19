#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/signal.h"
#include "routines/generated/signal_filters.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/signal/lines.h"

namespace graft::routines {
namespace {

// The larger array is the data, whose precision the result keeps.
Type convolved_type(const Array& a, const Array& b) {
  const Type real =
      part_of(common_floating(a.size() >= b.size() ? a.type : b.type, a.size() > b.size() ? a.type : b.type));
  return is_complex(a.type) || is_complex(b.type) ? complex_of(real) : real;
}

// Without those on which an array has one value, where a product does the same.
std::vector<i32> convolved_axes(const Array& a, const Array& b, Axes given) {
  const Dims named = checked_axes(given, a.rank());
  std::vector<i32> axes;
  for (i32 axis = 0; axis < a.rank(); ++axis) {
    if (a.shape[axis] == 1 || b.shape[axis] == 1) continue;
    if (given.empty() || std::ranges::count(named, axis) != 0) {
      axes.push_back(axis);
    } else if (a.shape[axis] != b.shape[axis]) {
      fail(Status::shape, "input has shape {} and other {}, which do not broadcast on axis {}", to_text(a.shape),
           to_text(b.shape), axis);
    }
  }
  return axes;
}

Array circular_convolution(const Array& a, const Array& b, Axes axes, Sizes lengths, Type type) {
  const Array x = dsp::as_type(a, type), y = dsp::as_type(b, type);
  if (axes.empty()) return evaluate("x * y", {{"x", x}, {"y", y}});
  const auto forward = [&](const Array& array) {
    return (is_real(type) ? rfft : fft)(array, axes, lengths, Scaling::backward, nullptr);
  };
  const Array product = evaluate("x * y", {{"x", forward(x)}, {"y", forward(y)}});
  return is_real(type) ? irfft(product, axes, lengths, Scaling::backward)
                       : ifft(product, axes, lengths, Scaling::backward, &product);
}

}  // namespace

Array signal_fftconvolve(const Array& input, const Array& other, Extent extent, Axes given, const Array* out) {
  if (input.rank() != other.rank()) {
    fail(Status::shape, "input has {} axes and other {}, but they need as many", input.rank(), other.rank());
  }
  const Type type = convolved_type(input, other);
  const std::vector<i32> axes = convolved_axes(input, other, given);
  if (input.empty() || other.empty()) return Result(input.context(), out, type, {0}, {}).finish();
  Dims full = input.shape;
  for (int axis = 0; axis < full.size(); ++axis) full[axis] = std::max(full[axis], other.shape[axis]);
  Dims kept = extent == Extent::same ? input.shape : full;
  std::vector<i64> lengths;
  bool input_is_longer = false, other_is_longer = false;
  for (const i32 axis : axes) {
    const i64 n = input.shape[axis], m = other.shape[axis];
    input_is_longer |= n > m;
    other_is_longer |= m > n;
    full[axis] = n + m - 1;
    kept[axis] = extent == Extent::full ? full[axis] : extent == Extent::same ? n : std::abs(n - m) + 1;
    // What wraps around may fall on the positions that are dropped.
    lengths.push_back(2 * fft_fast_length(ceil_div(std::max({full[axis] - (full[axis] - kept[axis]) / 2, n, m}), 2)));
  }
  if (extent == Extent::valid && input_is_longer && other_is_longer) {
    fail(Status::shape, "input has shape {} and other {}, but for the valid part one must fit in the other",
         to_text(input.shape), to_text(other.shape));
  }
  check_out(out, type, kept);
  // One short kernel needs no transform as long as the data.
  if (axes.size() == 1 && other.size() == other.shape[axes[0]] && input.shape[axes[0]] >= 16 * other.size()) {
    const Array kernel = reshaped(dsp::as_type(other, type), {other.size()});
    return convolve_1d(dsp::as_type(input, type), kernel, axes[0], extent, 1, out);
  }
  Array sums = circular_convolution(input, other, axes, lengths, type);
  for (int axis = 0; axis < full.size(); ++axis)
    sums = dsp::part(sums, axis, (full[axis] - kept[axis]) / 2, kept[axis]);
  return convert(sums, type, out);
}

}  // namespace graft::routines
