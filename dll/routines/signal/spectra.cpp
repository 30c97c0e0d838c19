// Spectra that are averaged over segments, and the analytic signal.
#include "backend/fft.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/signal_spectra.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/signal/segments.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// The median of that many exponential values, over their mean.
f64 median_bias(i64 count) {
  f64 bias = 1;
  for (i64 even = 2; even < count; even += 2) bias -= 1 / (static_cast<f64>(even) * static_cast<f64>(even + 1));
  return bias;
}

// Of power, or with `other` of the cross spectrum. Both are packed rows.
class Averager {
 public:
  Averager(const dsp::Segments& segments, const Array& rows, const Array* other)
      : segments_(segments), rows_(rows), other_(other) {}

  // Into (lines, bins). Gives what the result must still be divided by.
  f64 run(SegmentAverage average, const Array& totals) const {
    if (average == SegmentAverage::median) return medians(totals);
    segments_.in_rounds([&](const dsp::Segments::Round& round) {
      const Array some = dsp::part(totals, 0, round.first_row, round.rows);
      const Array sums = products(round, true, round.first == 0 ? &some : nullptr);
      if (round.first > 0) evaluate("total + more", {{"total", some}, {"more", sums}}, &some);
    });
    return static_cast<f64>(segments_.count());
  }

 private:
  Array products(const dsp::Segments::Round& round, bool sums, const Array* out) const {
    const std::string product = other_ ? "conj(x) * y" : "square(real(x)) + square(imag(x))";
    Formula formula(rows_.context(), sums ? "sum(" + product + ", axis=1)" : product,
                    {{"x", segments_.spectra(rows_, round)}});
    if (other_) formula.set("y", segments_.spectra(*other_, round));
    return formula.apply({}, out);
  }

  f64 medians(const Array& totals) const {
    const Array all(totals.context(), totals.type, {totals.shape[0], segments_.count(), segments_.bins()});
    segments_.in_rounds([&](const dsp::Segments::Round& round) {
      const Array some = round.of(all);
      products(round, false, &some);
    });
    const Array table = dsp::as_real_lines(totals, 0);
    quantile(dsp::as_real_lines(all, 1), std::array{0.5}, 1, QuantileMethod::linear, &table);
    return median_bias(segments_.count());
  }

  const dsp::Segments& segments_;
  const Array& rows_;
  const Array* other_;
};

Dims shape_of_pair(const Array& input, const Array& other, int axis) {
  const auto shape = broadcast_shapes(input.shape, other.shape);
  if (!shape || other.rank() != input.rank() || other.shape[axis] != input.shape[axis]) {
    fail(Status::shape, "input has shape {} and other {}, but they need one rank and length, and must broadcast",
         to_text(input.shape), to_text(other.shape));
  }
  return *shape;
}

Array averaged(const Array& input, const Array* other, const Array& window, i32 axis, const dsp::Cut& cut,
               const dsp::Segments::Options& options, SegmentAverage average, const Array* out) {
  Context& context = input.context();
  axis = checked_axis(axis, input.rank());
  const Dims shape = other ? shape_of_pair(input, *other, axis) : input.shape;
  const Type type = common_floating(input.type, other ? other->type : input.type);
  const dsp::Segments segments(type, shape, axis, window, cut, options);
  const Result result(context, out, other ? complex_of(type) : part_of(type), shape.with(axis, segments.bins()), {},
                      Result::Layout::any);
  if (result.target().empty()) return result.finish();
  const auto rows_of = [&](const Array& array) { return as_rows(array.with(array.broadcast(shape)), axis, type); };
  const Array rows = rows_of(input), other_rows = other ? rows_of(*other) : rows;
  const Array totals(context, result.target().type, {rows.shape[0], segments.bins()});
  const f64 divisor = Averager(segments, rows, other ? &other_rows : nullptr).run(average, totals);
  evaluate("out[r, k] = totals[r, k] * share * (1 + (k > 0 && k < doubled))",
           {{"totals", totals}, {"share", 1 / divisor}, {"doubled", segments.doubled_bins()}}, &totals);
  const Array target = dsp::moved(result.target(), axis, input.rank() - 1);
  copy(reshaped(totals, target.shape), target);
  return result.finish();
}

}  // namespace

Array signal_welch(const Array& input, const Array& window, f64 rate, i32 axis, i64 overlap, i64 pad_to, Trend trend,
                   SpectrumScaling scaling, bool one_sided, SegmentAverage average, const Array* out) {
  return averaged(input, nullptr, window, axis, {window, overlap, pad_to}, {rate, trend, scaling, one_sided}, average,
                  out);
}

Array signal_csd(const Array& input, const Array& other, const Array& window, f64 rate, i32 axis, i64 overlap,
                 i64 pad_to, Trend trend, SpectrumScaling scaling, bool one_sided, SegmentAverage average,
                 const Array* out) {
  return averaged(input, &other, window, axis, {window, overlap, pad_to}, {rate, trend, scaling, one_sided}, average,
                  out);
}

Array signal_coherence(const Array& input, const Array& other, const Array& window, i32 axis, i64 overlap, i64 pad_to,
                       Trend trend, const Array* out) {
  const dsp::Segments::Options options{1, trend, SpectrumScaling::density,
                                       !is_complex(input.type) && !is_complex(other.type)};
  const auto spectrum = [&](const Array& x, const Array* y) {
    return averaged(x, y, window, axis, {window, overlap, pad_to}, options, SegmentAverage::mean, nullptr);
  };
  const Array cross = spectrum(input, &other);
  check_out(out, part_of(cross.type), cross.shape);
  return evaluate("(abs(xy) / xx) * (abs(xy) / yy)",
                  {{"xy", cross}, {"xx", spectrum(input, nullptr)}, {"yy", spectrum(other, nullptr)}}, out);
}

Array signal_hilbert(const Array& input, i32 axis, i64 length, const Array* out) {
  if (is_complex(input.type)) fail(Status::type, "input is {}, but must be real", name_of(input.type));
  axis = checked_axis(axis, input.rank());
  if (length == -1) length = input.shape[axis];
  dsp::check_range(length, 1, longest_fft, "length");
  check_out(out, complex_of(floating_of(input.type)), input.shape.with(axis, length));
  const Array half = rfft(input, {&axis, 1}, {&length, 1}, Scaling::backward);
  const Array positive = dsp::part(half, axis, 1, (length - 1) / 2);
  if (!positive.empty()) evaluate("2 * a", {{"a", positive}}, &positive);
  return ifft(half, {&axis, 1}, {&length, 1}, Scaling::backward, out);
}

}  // namespace graft::routines
