#include "routines/signal/design.h"

#include <numbers>
#include <numeric>

#include "core/error.h"
#include "routines/generated/signal_design.h"
#include "routines/result.h"
#include "routines/signal/lines.h"
#include "routines/signal/window.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 most_sections = 1024;

template <class T>
Array table_result(Context& context, const Dims& shape, const std::vector<T>& values, const Array* out) {
  const Result result(context, out, std::is_same_v<T, f64> ? Type::f64 : Type::c128, shape, {});
  array_upload(result.target(), std::as_bytes(std::span(values)));
  return result.finish();
}

// From the highest power, with zeros before it to make `size` values.
void append_polynomial(std::vector<f64>& to, std::span<const std::complex<f64>> roots, f64 gain, size_t size) {
  std::vector<std::complex<f64>> terms{1};
  for (const auto& root : roots) {
    terms.emplace_back();
    for (size_t k = terms.size() - 1; k > 0; --k) terms[k] -= root * terms[k - 1];
  }
  to.resize(to.size() + size - terms.size());
  for (const auto& term : terms) to.push_back(gain * term.real());
}

Array filter_result(Context& context, const dsp::Roots& roots, f64 rate, FilterForm form, const Array* out) {
  if (form == FilterForm::roots) {
    std::vector<std::complex<f64>> all{roots.gain};
    for (const auto* list : {&roots.poles, &roots.zeros}) std::ranges::copy(*list, std::back_inserter(all));
    return table_result(context, {std::ssize(all)}, all, out);
  }
  if (form == FilterForm::polynomials) {
    std::vector<f64> both;
    append_polynomial(both, roots.zeros, roots.gain, roots.poles.size() + 1);
    append_polynomial(both, roots.poles, 1, roots.poles.size() + 1);
    return table_result(context, {2, std::ssize(both) / 2}, both, out);
  }
  if (rate == 0) fail(Status::argument, "an analog filter has no sections here: ask for its polynomials or roots");
  const std::vector<f64> sections = dsp::sections_of(roots);
  return table_result(context, {std::ssize(sections) / 6, 6}, sections, out);
}

}  // namespace

std::vector<f64> dsp::windowed_sinc(i64 taps, std::vector<f64> edges, bool pass_zero, WindowFunction window,
                                    f64 parameter, bool scale) {
  check_range(taps, 1, most_taps, "the number of taps");
  if (taps * std::ssize(edges) > 16 * most_taps) fail(Status::limit, "taps times cutoffs may be at most 2^28");
  if (pass_zero) edges.insert(edges.begin(), 0);
  if (edges.size() % 2 != 0) {
    if (taps % 2 == 0) fail(Status::argument, "taps is {}, but must be odd for half the rate to pass", taps);
    edges.push_back(1);
  }
  const f64 reference = edges[0] == 0 ? 0 : edges[1] == 1 ? 1 : (edges[0] + edges[1]) / 2;
  std::vector<f64> weights = symmetric_window(window, taps, parameter);
  f64 gain = 0;
  for (i64 k = 0; k < taps; ++k) {
    const f64 time = static_cast<f64>(2 * k + 1 - taps) / 2;
    f64 ideal = 0;
    for (const f64 edge : edges) ideal = edge * sinc(edge * time) - ideal;
    weights[k] *= ideal;
    gain += weights[k] * std::cos(std::numbers::pi * time * reference);
  }
  for (f64& weight : weights) weight /= scale ? gain : 1;
  return weights;
}

Cascade dsp::cascade_of(std::span<const f64> sections) {
  check_finite(sections, "sections");
  if (sections.size() % 6 != 0) fail(Status::argument, "sections has {} values, but needs 6 for each", sections.size());
  Cascade cascade{2, {sections.begin(), sections.end()}};
  check_range(cascade.stages(), 1, most_sections, "the number of sections");
  for (i64 stage = 0; stage < cascade.stages(); ++stage) {
    const f64 first = cascade.a(stage)[0];
    if (first != 1) fail(Status::argument, "a0 of section {} is {}, but must be 1", stage, first);
  }
  return cascade;
}

Cascade dsp::cascade_of(std::span<const f64> numerator, std::span<const f64> denominator) {
  check_finite(numerator, "numerator");
  check_finite(denominator, "denominator");
  if (denominator[0] == 0) fail(Status::argument, "denominator[0] is 0, but must not be");
  const i64 size = std::max(std::ssize(numerator), std::ssize(denominator));
  check_range(size, 1, most_taps, "the number of taps");
  std::vector<f64> both(2 * size);
  const auto scaled = [&](f64 value) { return value / denominator[0]; };
  std::ranges::transform(numerator, both.begin(), scaled);
  std::ranges::transform(denominator, both.begin() + size, scaled);
  return {size - 1, both};
}

std::vector<f64> dsp::resting_state(const Cascade& cascade) {
  std::vector<f64> state(cascade.states());
  f64 x = 1;
  for (i64 stage = 0; stage < cascade.stages(); ++stage) {
    const f64 *b = cascade.b(stage), *a = cascade.a(stage);
    const f64 leak = std::accumulate(a, a + cascade.order + 1, 0.0);
    if (leak == 0) fail(Status::argument, "the filter has a pole at 1, so it never comes to rest");
    const f64 y = x * std::accumulate(b, a, 0.0) / leak;
    f64 later = 0;
    for (i64 k = cascade.order; k > 0; --k) state[stage * cascade.order + k - 1] = later += b[k] * x - a[k] * y;
    x = y;
  }
  return state;
}

Array signal_butter(Context& context, i32 order, std::span<const f64> cutoffs, Band band, f64 rate, FilterForm form,
                    const Array* out) {
  return filter_result(context, dsp::shaped(dsp::butterworth(order), cutoffs, band, rate), rate, form, out);
}

Array signal_cheby1(Context& context, i32 order, f64 ripple, std::span<const f64> cutoffs, Band band, f64 rate,
                    FilterForm form, const Array* out) {
  return filter_result(context, dsp::shaped(dsp::chebyshev(order, ripple), cutoffs, band, rate), rate, form, out);
}

Array signal_iirnotch(Context& context, f64 frequency, f64 quality, f64 rate, const Array* out) {
  dsp::check_rate(rate);
  if (!(frequency >= 0 && frequency <= rate / 2)) {
    fail(Status::argument, "frequency is {}, but must be from 0 to half the rate, which is {}", frequency, rate / 2);
  }
  if (!(quality > 0)) fail(Status::argument, "quality is {}, but must be above 0", quality);
  const f64 angle = 2 * std::numbers::pi * (frequency / rate);
  const f64 gain = 1 / (1 + std::tan(angle / quality / 2)), middle = -2 * gain * std::cos(angle);
  return table_result<f64>(context, {2, 3}, {gain, middle, gain, 1, middle, 2 * gain - 1}, out);
}

Array signal_firwin(Context& context, i64 taps, std::span<const f64> cutoffs, bool pass_zero, f64 rate,
                    WindowFunction window, f64 parameter, bool scale, const Array* out) {
  dsp::check_rate(rate);
  dsp::check_finite(cutoffs, "cutoffs");
  std::vector<f64> edges;
  for (const f64 cutoff : cutoffs) {
    const f64 edge = cutoff / (rate / 2);
    if (!(edge > (edges.empty() ? 0 : edges.back()) && edge < 1)) {
      fail(Status::argument, "a cutoff is {}, but they must rise between 0 and half the rate, which is {}", cutoff,
           rate / 2);
    }
    edges.push_back(edge);
  }
  return table_result(context, {taps}, dsp::windowed_sinc(taps, edges, pass_zero, window, parameter, scale), out);
}

Array signal_sosfilt_zi(Context& context, std::span<const f64> sections, const Array* out) {
  const Cascade cascade = dsp::cascade_of(sections);
  return table_result(context, {cascade.stages(), 2}, dsp::resting_state(cascade), out);
}

Array signal_lfilter_zi(Context& context, std::span<const f64> numerator, std::span<const f64> denominator,
                        const Array* out) {
  const Cascade cascade = dsp::cascade_of(numerator, denominator);
  return table_result(context, {cascade.order}, dsp::resting_state(cascade), out);
}

}  // namespace graft::routines
