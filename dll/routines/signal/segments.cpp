#include "routines/signal/segments.h"

#include "backend/fft.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"

namespace graft::routines::dsp {
namespace {

// A round stays in a CPU's cache, and fills a GPU.
i64 samples_per_round(const Context& context) { return context.is_gpu() ? i64{1} << 23 : i64{1} << 20; }

i64 window_length(const Array& window) {
  if (window.rank() != 1 || window.empty()) {
    fail(Status::shape, "window has shape {}, but needs one axis with at least one value", to_text(window.shape));
  }
  if (is_complex(window.type)) fail(Status::type, "window is {}, but must be real", name_of(window.type));
  return window.size();
}

}  // namespace

Cut::Cut(const Array& window, i64 overlap, i64 pad_to) : length(window_length(window)) {
  check_range(overlap, -1, length - 1, "overlap");
  check_range(pad_to, 0, longest_fft, "pad_to");
  step = length - (overlap == -1 ? length / 2 : overlap);
  fft_length = std::max(pad_to, length);
}

Array window_gain(const Array& window, SpectrumScaling scaling, f64 rate) {
  check_rate(rate);
  return scaling == SpectrumScaling::density
             ? evaluate("sqrt(rate * sum(square(f64(w))))", {{"w", window}, {"rate", rate}})
             : evaluate("abs(sum(f64(w)))", {{"w", window}});
}

Segments::Segments(Type type, const Dims& shape, int axis, const Array& window, const Cut& cut, const Options& options)
    : cut_(cut),
      trend_(options.trend),
      is_half_(options.one_sided && !is_complex(type)),
      lines_(shape.without(axis).product()),
      count_((shape[axis] - cut.length) / cut.step + 1),
      weights_(window.context(), part_of(type), window.shape) {
  if (shape[axis] < cut.length)
    fail(Status::shape, "input has {} samples, but the window has {}", shape[axis], cut.length);
  evaluate("w / gain", {{"w", window}, {"gain", window_gain(window, options.scaling, options.rate)}}, &weights_);
}

void Segments::in_rounds(FunctionRef<void(const Round&)> work) const {
  const i64 most = ceil_div(samples_per_round(weights_.context()), cut_.fft_length);
  const i64 count = ceil_div(count_, ceil_div(count_, most)), rows = std::max<i64>(most / count, 1);
  for (i64 row = 0; row < lines_; row += rows) {
    for (i64 first = 0; first < count_; first += count) {
      work({row, std::min(rows, lines_ - row), first, std::min(count, count_ - first)});
    }
  }
}

Array Segments::spectra(const Array& rows, const Round& round) const {
  const View all{rows.type, rows.data, {lines_, count_, cut_.length}, {rows.shape[1], cut_.step, 1}};
  const Array segments = round.of(rows.with(all));
  const Array frames(rows.context(), rows.type, segments.shape);
  remove_trend(segments, trend_, &weights_, frames);
  return (is_half_ ? rfft : fft)(frames, {}, {&cut_.fft_length, 1}, Scaling::backward, nullptr);
}

}  // namespace graft::routines::dsp
