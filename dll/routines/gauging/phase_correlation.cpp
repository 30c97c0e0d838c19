// The peak of the phase correlation is refined on a fine grid, which two thin matrix products make from the spectrum,
// after Guizar-Sicairos, Thurman and Fienup.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/gauging/phase_top.graft.h"
#include "routines/gauging/planes.h"
#include "routines/generated/fft.h"
#include "routines/generated/gauging.h"
#include "routines/generated/linalg.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

constexpr i64 grid_side = 15;
constexpr f64 grid_step = 0.125;
constexpr i64 pixels_at_once = 1 << 24;

// Rank 3 is a batch unless its last axis could be channels.
bool is_stack(const Array& images) { return images.rank() == 4 || (images.rank() == 3 && images.shape[2] > 4); }

Array checked_stack(const Array& images, std::string_view argument) {
  check_real(images, argument);
  if (images.rank() == 3 && is_stack(images)) return images;
  check_one_channel(checked_image(images, argument), argument);
  return images.with(as_batch(images).selected(3, 0));
}

// (N, grid_side, length): the waves that give the inverse transform along one axis, around each peak.
Array waves_around(const Array& peaks, i64 stride, i64 length, Type type) {
  const Array waves(peaks.context(), type, {peaks.size(), grid_side, length});
  return evaluate(
      "let frequency = where(2 * k < length, k, k - length)\n"
      "let turns = (peaks[n] // stride % length * k % length + (i - size(waves, 1) // 2) * step * frequency) / length\n"
      "waves[n, i, k] = complex(cos(2 * pi() * turns), sin(2 * pi() * turns))",
      {{"peaks", peaks}, {"stride", stride}, {"length", length}, {"step", grid_step}}, &waves);
}

Array varies(const Array& images) {
  Formula range(images.context(), "low = amin(images, axis=(1, 2)); high = amax(images, axis=(1, 2))",
                {{"images", images}});
  range.run();
  return evaluate("low < high && isfinite(low) && isfinite(high)",
                  {{"low", range.get_array("low")}, {"high", range.get_array("high")}});
}

void find_shifts(const Array& reference, const Array& moving, const Array& shifts) {
  constexpr std::array axes{1, 2};
  const i64 rows = reference.shape[1], columns = reference.shape[2];
  const Array phases =
      evaluate("fn phase(z) { return where(abs(z) > 0, z / abs(z), 0) }\nphase(a) * conj(phase(b))",
               {{"a", fft(reference, axes, {}, Scaling::backward)}, {"b", fft(moving, axes, {}, Scaling::backward)}});
  const Array peaks = evaluate("argmax(square(real(z)) + square(imag(z)), axis=(1, 2))",
                               {{"z", ifft(phases, axes, {}, Scaling::backward)}});
  const Array across = waves_around(peaks, 1, columns, phases.type);
  const Array grid = evaluate("abs(z)", {{"z", matmul(matmul(waves_around(peaks, columns, rows, phases.type), phases),
                                                      across.with(across.moved(1, 2)))}});
  evaluate(embedded::phase_top,
           {{"grid", grid},
            {"best", evaluate("argmax(grid, axis=(1, 2))", {{"grid", grid}})},
            {"peaks", peaks},
            {"varies", evaluate("a && b", {{"a", varies(reference)}, {"b", varies(moving)}})},
            {"rows", rows},
            {"columns", columns},
            {"step", grid_step},
            {"unknown", f64{NAN}}},
           &shifts);
}

}  // namespace

Array phase_correlate(const Array& reference, const Array& moving, const Array* out) {
  const Array first = checked_stack(reference, "reference"), second = checked_stack(moving, "moving");
  const std::optional<Dims> pairs = broadcast_shapes(first.shape, second.shape);
  if (!pairs || first.shape.without(0) != second.shape.without(0) || first.shape.without(0).product() == 0) {
    fail(Status::shape, "reference and moving have shapes {} and {}, but must be images of one size, and not empty",
         to_text(reference.shape), to_text(moving.shape));
  }
  const i64 count = (*pairs)[0];
  const Result result(reference.context(), out, Type::f64,
                      is_stack(reference) || is_stack(moving) ? Dims{count, 2} : Dims{2}, {&reference, &moving});
  const Array shifts = array_reshape(result.target(), Dims{count, 2});
  const i64 step = ceil_div(pixels_at_once, first.shape[1] * first.shape[2]);
  for (i64 start = 0; start < count; start += step) {
    const auto some = [&](const Array& all) {
      return all.shape[0] == 1 ? all : part(all, 0, start, std::min(step, count - start));
    };
    find_shifts(some(first), some(second), some(shifts));
  }
  return result.finish();
}

}  // namespace graft::routines
