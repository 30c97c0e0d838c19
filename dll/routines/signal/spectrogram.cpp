// Spectra that are kept segment by segment, and the way back.
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/scans.h"
#include "routines/generated/signal_spectra.h"
#include "routines/result.h"
#include "routines/signal/overlap_add.graft.h"
#include "routines/signal/segments.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// Whole turns are counted as integers, so that no error builds up along the bins.
void write_phase(const Array& spectra, const Array& out) {
  const Array angles = evaluate("angle(z)", {{"z", spectra}});
  const Array jumps(spectra.context(), Type::i8, spectra.shape);
  evaluate("out[r, s, k] = (a[r, s, max(k - 1, 0)] - a[r, s, k]) / (2 * pi())", {{"a", angles}}, &jumps);
  evaluate("a + 2 * pi() * turns", {{"a", angles}, {"turns", convert(cumulative_sum(jumps, -1), angles.type)}}, &out);
}

void write_segments(const Array& spectra, SpectrogramMode mode, i64 doubled_bins, const Array& out) {
  switch (mode) {
    case SpectrogramMode::psd:
      evaluate("out[r, s, k] = (square(real(z[r, s, k])) + square(imag(z[r, s, k]))) * (1 + (k > 0 && k < doubled))",
               {{"z", spectra}, {"doubled", doubled_bins}}, &out);
      break;
    case SpectrogramMode::complex: copy(spectra, out); break;
    case SpectrogramMode::magnitude: evaluate("abs(z)", {{"z", spectra}}, &out); break;
    case SpectrogramMode::angle: evaluate("angle(z)", {{"z", spectra}}, &out); break;
    case SpectrogramMode::phase: write_phase(spectra, out); break;
  }
}

}  // namespace

Array signal_spectrogram(const Array& input, const Array& window, f64 rate, i32 axis, i64 overlap, i64 pad_to,
                         Trend trend, SpectrumScaling scaling, bool one_sided, SpectrogramMode mode, const Array* out) {
  axis = checked_axis(axis, input.rank());
  const Type type = floating_of(input.type);
  const Type result_type = mode == SpectrogramMode::complex ? complex_of(type) : part_of(type);
  const dsp::Segments segments(type, input.shape, axis, window, {window, overlap, pad_to},
                               {rate, trend, scaling, one_sided});
  Dims shape = input.shape.with(axis, segments.bins());
  shape.push_back(segments.count());
  const Result result(input.context(), out, result_type, shape, {&input}, Result::Layout::any);
  if (result.target().empty()) return result.finish();
  const Array rows = as_rows(input, axis, type), by_line = dsp::moved(result.target(), axis, input.rank() - 1);
  const Result lines(input.context(), &by_line, result_type, by_line.shape, {});
  const Array table = dsp::moved(reshaped(lines.target(), {rows.shape[0], segments.bins(), segments.count()}), 1, 2);
  segments.in_rounds([&](const dsp::Segments::Round& round) {
    write_segments(segments.spectra(rows, round), mode, segments.doubled_bins(), round.of(table));
  });
  lines.finish();
  return result.finish();
}

Array signal_stft(const Array& input, const Array& window, f64 rate, i32 axis, i64 overlap, i64 pad_to, Trend trend,
                  SpectrumScaling scaling, bool one_sided, Extension extension, bool padded, const Array* out) {
  axis = checked_axis(axis, input.rank());
  const dsp::Cut cut(window, overlap, pad_to);
  const i64 size = input.shape[axis], margin = extension == Extension::none ? 0 : cut.length / 2;
  if (size < cut.length) fail(Status::shape, "input has {} samples, but the window has {}", size, cut.length);
  const i64 beyond_first = size + 2 * margin - cut.length;
  const i64 zeros = padded ? round_up(beyond_first, cut.step) - beyond_first : 0;
  return signal_spectrogram(margin + zeros == 0 ? input : dsp::extended(input, axis, extension, margin, zeros), window,
                            rate, axis, overlap, pad_to, trend, scaling, one_sided, SpectrogramMode::complex, out);
}

Array signal_istft(const Array& input, const Array& window, f64 rate, i32 frequency_axis, i32 time_axis, i64 overlap,
                   i64 pad_to, SpectrumScaling scaling, bool one_sided, bool extended, const Array* out) {
  Context& context = input.context();
  const Dims axes = checked_axes(std::array{frequency_axis, time_axis}, input.rank(), "frequency_axis and time_axis");
  const auto along_bins = static_cast<int>(axes[0]), along_time = static_cast<int>(axes[1] - (axes[1] > axes[0]));
  const dsp::Cut cut(window, overlap, pad_to);
  const i64 count = input.shape[static_cast<int>(axes[1])], skipped = extended ? cut.length / 2 : 0;
  if (count == 0 || count > max_bytes / cut.step) {
    fail(Status::shape, "input has {} segments, but they must make a signal of 1 to 2^48 samples", count);
  }
  const i64 size = cut.length + (count - 1) * cut.step - 2 * skipped;
  const Type real = part_of(floating_of(input.type)), type = one_sided ? real : complex_of(real);
  const Array gain = dsp::as_type(dsp::window_gain(window, scaling, rate), real);
  const Result result(context, out, type, input.shape.without(along_bins).with(along_time, size), {&window},
                      Result::Layout::any);
  if (result.target().empty()) return result.finish();

  const int last = input.rank() - 1;
  const Array spectra = dsp::moved(dsp::moved(input, along_bins, last), along_time, last - 1);
  const Array frames = (one_sided ? irfft : ifft)(spectra, {}, {&cut.fft_length, 1}, Scaling::backward, nullptr);
  const Array by_line = dsp::moved(result.target(), along_time, last - 1);
  const Result lines(context, &by_line, type, by_line.shape, {});
  const Array rows = reshaped(lines.target(), {by_line.size() / size, size});
  evaluate(embedded::overlap_add,
           {{"frames", reshaped(frames, {rows.shape[0], count, cut.fft_length})},
            {"window", dsp::as_type(window, real)},
            {"gain", reshaped(gain, {1})},
            {"step", cut.step},
            {"layers", ceil_div(cut.length, cut.step)},
            {"skipped", skipped}},
           &rows);
  lines.finish();
  return result.finish();
}

}  // namespace graft::routines
