// Otsu's threshold: the split of the histogram with the greatest variance between its two classes.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/colour/otsu_split.graft.h"
#include "routines/formulas/formula.h"
#include "routines/generated/colour.h"
#include "routines/generated/histograms.h"
#include "routines/generated/scans.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

constexpr i64 bins_at_once = 1 << 20;
constexpr f64 infinity = std::numeric_limits<f64>::infinity();

i64 bins_of(Type type) { return is_integer(type) && size_of(type) > 1 ? 65536 : 256; }

// From (N, C) to (N, C, 1, 1).
Array for_each_pixel(const Array& values) { return values.with(values.expanded(2).expanded(3)); }

// For each of (N, C, H, W) planes of narrow integers, the last bin of the darker class, counted from `lowest`.
Array last_dark_bins(const Array& planes, i64 lowest, const Binding& missing = {"missing", 0}) {
  const i64 bins = bins_of(planes.type);
  const Array sums(planes.context(), Type::i64, {2, planes.shape[0], planes.shape[1], bins});
  const Array counts = sums.with(sums.selected(0, 0));
  const Array moments = sums.with(sums.selected(0, 1));
  histogram(planes, bins, lowest, lowest + bins, 2, &counts);
  evaluate("moments[n, c, bin] = counts[n, c, bin] * bin", {{"counts", counts}}, &moments);
  cumulative_sum(sums, 3, &sums);
  const auto last = [&](const Array& running) { return sums.with(running.sliced(2, bins - 1, 1)); };
  return evaluate(
      embedded::otsu_split,
      {{"count", counts}, {"moment", moments}, {"all_count", last(counts)}, {"all_moment", last(moments)}, missing});
}

void threshold_integers(const Array& planes, const Array& thresholds) {
  const i64 lowest = is_signed(planes.type) ? -bins_of(planes.type) / 2 : 0;
  evaluate("bin + lowest", {{"bin", last_dark_bins(planes, lowest)}, {"lowest", lowest}}, &thresholds);
}

// Bins start at the lowest value, and are as few levels wide as will reach the highest.
void threshold_wide_integers(const Array& planes, const Array& thresholds) {
  const Array low = evaluate("amin(planes, axis=(2, 3))", {{"planes", planes}});
  const Array high = evaluate("amax(planes, axis=(2, 3))", {{"planes", planes}});
  // A difference of 2^63 or more wraps.
  const std::string above =
      "let above = where(f64(value) - f64(low) < 2.0**62, f64(value - low), f64(value) - f64(low))\n";
  const Array width = evaluate(above + "floor(above / 65536) + 1", {{"value", high}, {"low", low}});
  const Array bins = evaluate(above + "u16(floor(above / width))",
                              {{"value", planes}, {"low", for_each_pixel(low)}, {"width", for_each_pixel(width)}});
  evaluate("low + ((bin + 1) * width - 1)", {{"low", low}, {"width", width}, {"bin", last_dark_bins(bins, 0)}},
           &thresholds);
}

// Pixels that are not finite are missing. A bin holds its upper edge, as the darker class holds the threshold. Halving
// keeps the range finite.
void threshold_reals(const Array& planes, const Array& thresholds) {
  Formula range(planes.context(),
                "low = amin(where(isfinite(planes), planes, infinity), axis=(2, 3))\n"
                "high = amax(where(isfinite(planes), planes, -infinity), axis=(2, 3))\n"
                "missing = count(!isfinite(planes), axis=(2, 3))",
                {{"planes", planes}, {"infinity", infinity}});
  range.run();
  const Array low = range.get_array("low");
  const Array high = range.get_array("high");
  const Array missing = range.get_array("missing");
  const Array bins =
      evaluate("u8(where(isfinite(planes), ceil((0.5 * planes - 0.5 * low) / (0.5 * high - 0.5 * low) * 256) - 1, 0))",
               {{"planes", planes}, {"low", for_each_pixel(low)}, {"high", for_each_pixel(high)}});
  evaluate(
      "let half = (0.5 * f64(high) - 0.5 * f64(low)) * ((bin + 1) / 256); low + half + half",
      {{"low", low}, {"high", high}, {"bin", last_dark_bins(bins, 0, {"missing", missing.with(missing.expanded(2))})}},
      &thresholds);
}

}  // namespace

Array otsu(const Array& image, const Array* out) {
  const Image batch = checked_image(image, "image");
  if (batch.height == 0 || batch.width == 0) {
    fail(Status::shape, "image is empty, with shape {}, but a threshold needs a pixel", to_text(image.shape));
  }
  const Dims each{batch.count, batch.channels};
  const Result result(image.context(), out, Type::f64, each.range(4 - image.rank(), 2), {&image});
  const Array thresholds = array_reshape(result.target(), each);
  const auto threshold = is_real(image.type)   ? threshold_reals
                         : is_wide(image.type) ? threshold_wide_integers
                                               : threshold_integers;
  const i64 step = bins_at_once / (bins_of(image.type) * batch.channels);
  for (i64 first = 0; first < batch.count; first += step) {
    const i64 count = std::min(step, batch.count - first);
    threshold(image.with(as_batch(image).moved(3, 1).sliced(0, first, count)),
              thresholds.with(thresholds.sliced(0, first, count)));
  }
  return result.finish();
}

}  // namespace graft::routines
