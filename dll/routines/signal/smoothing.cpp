// Trends, Savitzky-Golay filters and medians.
#include "core/error.h"
#include "routines/filters/passes.h"
#include "routines/formulas/formula.h"
#include "routines/generated/filters.h"
#include "routines/generated/rearrange.h"
#include "routines/generated/signal.h"
#include "routines/generated/signal_filters.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/signal/lines.h"
#include "routines/signal/weigh_along.graft.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 longest_fit = 1 << 16;
constexpr i64 highest_degree = 32;
constexpr i64 largest_box = 1 << 20;
constexpr i64 box_values_per_round = 1 << 23;

// The polynomials that are orthonormal over a window's samples (Gram's). A fit in them needs no system of equations.
struct GramBasis {
  i64 length, terms;

  // That derivative of each, at a place counted from the window's first sample.
  std::vector<f64> at(f64 place, i64 derivative) const {
    const auto n = static_cast<f64>(length);
    const auto link = [&](f64 k) { return k * std::sqrt((n * n - k * k) / (16 * k * k - 4)); };
    std::vector<f64> lower(terms), values(terms);
    for (i64 order = 0; order <= std::min(derivative, terms); ++order) {
      lower.swap(values);
      values[0] = order == 0 ? 1 / std::sqrt(n) : 0;
      for (i64 k = 1; k < terms; ++k) {
        const f64 earlier = k > 1 ? link(static_cast<f64>(k - 1)) * values[k - 2] : 0;
        values[k] = ((place - (n - 1) / 2) * values[k - 1] + static_cast<f64>(order) * lower[k - 1] - earlier) /
                    link(static_cast<f64>(k));
      }
    }
    return values;
  }

  // (count, terms), for the samples from `first` on.
  std::vector<f64> table(i64 first, i64 count, i64 derivative, f64 scale) const {
    std::vector<f64> rows;
    for (i64 i = first; i < first + count; ++i) {
      for (const f64 value : at(static_cast<f64>(i), derivative)) rows.push_back(scale * value);
    }
    return rows;
  }
};

Array median_by_sorting(const Array& input, const Dims& box, const Array* out) {
  Context& context = input.context();
  std::vector<i64> widths, offsets{0};
  for (const i64 side : box) widths.insert(widths.end(), 2, side / 2);
  const Array padded = pad(input, widths, Border::constant, 0);
  for (int axis = 0; axis < box.size(); ++axis) {
    const i64 corner = std::ssize(offsets);
    for (i64 k = corner; k < corner * box[axis]; ++k) offsets.push_back(offsets[k - corner] + padded.strides[axis]);
  }
  // Every place in the padded array gets the median of the box that starts there, and those that wrap are dropped.
  const i64 count = padded.size() - offsets.back(), step = ceil_div(box_values_per_round, box.product());
  const Array medians(context, input.type, {1, count}), flat = reshaped(padded, {padded.size()});
  const Array places = upload_values(context, Type::i64, {box.product()}, offsets);
  for (i64 first = 0; first < count; first += step) {
    const Array some = dsp::part(medians, 1, first, std::min(step, count - first));
    const Array boxes(context, input.type, {some.size(), box.product()});
    evaluate("out[j, k] = flat[first + j + places[k]]", {{"flat", flat}, {"first", first}, {"places", places}}, &boxes);
    quantile(boxes, std::array{0.5}, 1, QuantileMethod::lower, &some);
  }
  return convert(medians.with({input.type, medians.data, input.shape, padded.strides}), input.type, out);
}

}  // namespace

Array signal_detrend(const Array& input, i32 axis, Trend trend, std::span<const i64> breaks, const Array* out) {
  axis = checked_axis(axis, input.rank());
  const int last = input.rank() - 1;
  std::vector<i64> ends(breaks.begin(), breaks.end());
  for (const i64 place : breaks) dsp::check_range(place, 0, input.shape[axis], "a break");
  ends.push_back(input.shape[axis]);
  std::ranges::sort(ends);
  const Type type = floating_of(input.type);
  const Result result(input.context(), out, type, input.shape, {&input}, Result::Layout::any);
  if (input.empty()) return result.finish();
  const Array from = dsp::moved(dsp::as_type(input, type), axis, last), to = dsp::moved(result.target(), axis, last);
  i64 start = 0;
  for (const i64 end : ends) {
    if (end == start) continue;
    dsp::remove_trend(dsp::part(from, last, start, end - start), trend, nullptr,
                      dsp::part(to, last, start, end - start));
    start = end;
  }
  return result.finish();
}

Array signal_savgol_filter(const Array& input, i64 length, i32 degree, i32 derivative, f64 spacing, i32 axis,
                           bool fit_ends, Border border, f64 fill, const Array* out) {
  Context& context = input.context();
  axis = checked_axis(axis, input.rank());
  dsp::check_range(length, 1, longest_fit, "length");
  dsp::check_range(degree, 0, std::min(length - 1, highest_degree), "degree");
  if (derivative < 0) fail(Status::argument, "derivative is {}, but must be 0 or more", derivative);
  const f64 scale = derivative > degree ? 0 : std::pow(spacing, -derivative);
  if (!std::isfinite(scale)) fail(Status::argument, "spacing is {}, but must be a number that is not near 0", spacing);
  const i64 size = input.shape[axis], before = (length - 1) / 2, after = length / 2;
  if (fit_ends && size < length) {
    fail(Status::shape, "input has {} samples, but fitting its ends needs the window's {}", size, length);
  }
  const Type type = floating_of(input.type);
  const Result result(context, out, type, input.shape, {&input});
  if (input.empty()) return result.finish();

  const GramBasis basis{length, degree + 1};
  const auto uploaded = [&](const Dims& shape, const std::vector<f64>& values) {
    return dsp::as_type(upload_values(context, Type::f64, shape, values), part_of(type));
  };
  const std::vector<f64> samples = basis.table(0, length, 0, 1);
  const std::vector<f64> centre = basis.at(static_cast<f64>(length - 1) / 2, derivative);
  std::vector<f64> kernel(length);
  for (i64 k = 0; k < std::ssize(samples); ++k)
    kernel[length - 1 - k / basis.terms] += scale * centre[k % basis.terms] * samples[k];
  const Array signal = fit_ends ? dsp::as_type(input, type) : dsp::bordered(input, axis, before, after, border, fill);
  const Array middle = fit_ends ? dsp::part(result.target(), axis, before, size - length + 1) : result.target();
  convolve_1d(signal, uploaded({length}, kernel), axis, Extent::valid, 1, &middle);
  if (!fit_ends || after == 0) return result.finish();

  const Array projection = dsp::moved(uploaded({length, basis.terms}, samples), 0, 1);
  for (const bool at_end : {false, true}) {
    const Array window = dsp::as_lines(dsp::part(signal, axis, at_end ? size - length : 0, length), axis);
    const Array fit(context, type, window.shape.with(1, basis.terms));
    evaluate(embedded::weigh_along, {{"weights", projection}, {"lines", window}}, &fit);
    const Array values =
        uploaded({after, basis.terms}, basis.table(at_end ? length - after : 0, after, derivative, scale));
    const Array end = dsp::part(dsp::as_lines(result.target(), axis), 1, at_end ? size - after : 0, after);
    evaluate(embedded::weigh_along, {{"weights", values}, {"lines", fit}}, &end);
  }
  return result.finish();
}

Array signal_medfilt(const Array& input, std::span<const i64> sizes, const Array* out) {
  check_ordered(input);
  const int rank = input.rank();
  if (rank == 0 || (sizes.size() != 1 && std::ssize(sizes) != rank)) {
    fail(Status::shape, "sizes has {} values and input {} axes, but it needs an axis, and one size or one for each",
         sizes.size(), rank);
  }
  const Dims box = sizes.size() == 1 ? Dims::filled(rank, sizes[0]) : Dims(sizes);
  i64 volume = 1;
  for (const i64 side : box) {
    if (side < 1 || side % 2 == 0) fail(Status::argument, "one of sizes is {}, but each must be odd and above 0", side);
    if (side > largest_box / volume)
      fail(Status::limit, "the box is {}, but may hold at most 2^20 elements", to_text(box));
    volume *= side;
  }
  check_out(out, input.type, input.shape);
  if (input.empty()) return convert(input, input.type, out);
  const i64 rows = rank > 1 ? box[rank - 2] : 1, height = rank > 1 ? input.shape[rank - 2] : 1,
            width = input.shape.back();
  if (rows * box.back() != volume || volume > longest_window || input.size() > longest_image_side) {
    return median_by_sorting(input, box, out);
  }
  const Result result(input.context(), out, input.type, input.shape, {&input});
  const Dims images{input.size() / (height * width), height, width, 1};
  const Array target = reshaped(result.target(), images);
  median(reshaped(input, images), static_cast<i32>(rows), static_cast<i32>(box.back()), Border::constant, 0, &target);
  return result.finish();
}

}  // namespace graft::routines
