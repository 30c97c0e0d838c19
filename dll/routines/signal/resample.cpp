// Changes of rate. Of the filter at the raised rate, an output needs only every up-th tap: one phase.
#include <numeric>

#include "backend/signal.h"
#include "core/error.h"
#include "routines/generated/signal_filters.h"
#include "routines/result.h"
#include "routines/signal/design.h"
#include "routines/signal/lines.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 taps_per_factor = 20;
constexpr i32 decimation_order = 8;
constexpr f64 decimation_ripple = 0.05;
constexpr f64 decimation_band = 0.8;

struct Polyphase {
  std::span<const f64> taps;
  i64 up, down;
  f64 gain = 1;

  i64 phase_length() const { return ceil_div(std::ssize(taps), up); }

  // A CPU sums one phase at a time, and a GPU many side by side.
  Array phases(Context& context, Type type) const {
    const i64 length = phase_length();
    const Array table(context, type, context.is_gpu() ? Dims{length, up} : Dims{up, length});
    Array phases = context.is_gpu() ? dsp::moved(table, 0, 1) : table;
    const auto upload_as = [&]<class T>(T) {
      std::vector<T> values(table.size());
      for (i64 k = 0; k < std::ssize(taps); ++k) {
        values[k % up * phases.strides[0] + (length - 1 - k / up) * phases.strides[1]] = saturate<T>(gain * taps[k]);
      }
      array_upload(table, std::as_bytes(std::span(values)));
    };
    type == Type::f32 ? upload_as(f32{}) : upload_as(f64{});
    return phases;
  }

  // Output i is position first + i * down of the convolution at the raised rate.
  void run(const Array& input, int axis, i64 first, const Array& output) const {
    const Array table = phases(input.context(), part_of(output.type));
    const Array lines = dsp::as_real_lines(packed(input, output.type), axis);
    input.context().use<Signals>()->resample(lines, table, dsp::as_real_lines(output, axis), first, down);
  }
};

void check_factors(const Array& input, int axis, i64 up, i64 down) {
  dsp::check_range(up, 1, dsp::most_taps, "up");
  dsp::check_range(down, 1, dsp::most_taps, "down");
  if (input.shape[axis] > (i64{1} << 60) / up) fail(Status::limit, "the samples times up may be at most 2^60");
}

void check_taps(std::span<const f64> taps) {
  dsp::check_finite(taps, "taps");
  dsp::check_range(std::ssize(taps), 1, dsp::most_taps, "the number of taps");
}

}  // namespace

Array signal_resample_poly(const Array& input, i64 up, i64 down, i32 axis, std::span<const f64> taps,
                           WindowFunction window, f64 parameter, Border border, f64 fill, const Array* out) {
  axis = checked_axis(axis, input.rank());
  check_factors(input, axis, up, down);
  const i64 common = std::gcd(up, down);
  up /= common;
  down /= common;
  if (!taps.empty()) check_taps(taps);
  const Type type = floating_of(input.type);
  if (up == down) return convert(input, type, out);
  const Result result(input.context(), out, type, input.shape.with(axis, ceil_div(input.shape[axis] * up, down)),
                      {&input});
  if (input.empty()) return result.finish();
  std::vector<f64> designed;
  if (taps.empty()) {
    const i64 factor = std::max(up, down);
    designed =
        dsp::windowed_sinc(taps_per_factor * factor + 1, {1 / static_cast<f64>(factor)}, true, window, parameter, true);
    taps = designed;
  }
  const Polyphase filter{taps, up, down, static_cast<f64>(up)};
  const i64 margin = border == Border::constant && fill == 0 ? 0 : filter.phase_length();
  filter.run(margin == 0 ? input : dsp::bordered(input, axis, margin, margin, border, fill), axis,
             margin * up + (std::ssize(taps) - 1) / 2, result.target());
  return result.finish();
}

Array signal_resample_block(const Array& input, const Array& history, std::span<const f64> taps, i64 up, i64 down,
                            i32 axis, const Array* out) {
  axis = checked_axis(axis, input.rank());
  check_factors(input, axis, up, down);
  check_taps(taps);
  const Polyphase filter{taps, up, down};
  const Type type = floating_of(input.type);
  const i64 size = input.shape[axis];
  if (size * up % down != 0) {
    fail(Status::shape, "input has {} samples, but at this ratio a block needs a multiple of {}", size,
         down / std::gcd(up, down));
  }
  const i64 kept = std::max(history.rank() == input.rank() ? history.shape[axis] : 0, filter.phase_length() - 1);
  dsp::check_state(history, input.shape.with(axis, kept), "history");
  if (history.type != input.type && history.type != type) {
    fail(Status::type, "history is {}, but must be {} to hold the input", name_of(history.type), name_of(type));
  }
  const Result result(input.context(), out, type, input.shape.with(axis, size * up / down), {&history});
  if (input.empty()) return result.finish();
  const Array joined(input.context(), type, input.shape.with(axis, kept + size));
  copy(history, dsp::part(joined, axis, 0, kept));
  copy(input, dsp::part(joined, axis, kept, size));
  filter.run(joined, axis, kept * up, result.target());
  copy(dsp::part(joined, axis, size, kept), history);
  return result.finish();
}

Array signal_decimate(const Array& input, i64 factor, i32 axis, bool fir, i32 order, bool zero_phase,
                      const Array* out) {
  axis = checked_axis(axis, input.rank());
  dsp::check_range(factor, fir ? 2 : 1, i64{1} << 19, "factor");
  const i64 count = ceil_div(input.shape[axis], factor);
  const Result result(input.context(), out, floating_of(input.type), input.shape.with(axis, count), {&input});
  if (fir) {
    const i64 size = order == -1 ? taps_per_factor * factor + 1 : i64{order} + 1;
    const auto taps = dsp::windowed_sinc(size, {1 / static_cast<f64>(factor)}, true, WindowFunction::hamming, 0, true);
    if (!input.empty()) Polyphase{taps, 1, factor}.run(input, axis, zero_phase ? (size - 1) / 2 : 0, result.target());
    return result.finish();
  }
  const std::array cutoff{decimation_band / static_cast<f64>(factor)};
  const dsp::Roots prototype = dsp::chebyshev(order == -1 ? decimation_order : order, decimation_ripple);
  const std::vector<f64> sections = dsp::sections_of(dsp::shaped(prototype, cutoff, Band::lowpass, 2));
  const Array filtered = zero_phase ? signal_sosfiltfilt(input, sections, axis, Extension::odd, -1)
                                    : signal_sosfilt(input, sections, axis, nullptr);
  copy(dsp::part(filtered, axis, 0, count, factor), result.target());
  return result.finish();
}

}  // namespace graft::routines
