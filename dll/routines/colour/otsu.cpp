// Otsu's threshold: the split of the histogram with the greatest variance between its two classes.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/colour.h"
#include "routines/formulas/formula.h"
#include "routines/histograms.h"
#include "routines/pixels.h"
#include "routines/result.h"
#include "routines/scans.h"

namespace graft::routines {
namespace {

constexpr i64 bins_at_once = 1 << 20;

// A split that leaves the upper class empty beats one that leaves the lower empty, so a flat image gives its value.
constexpr std::string_view best_split = R"(
  let dark = f64(count); let bright = f64(all_count - count)
  let gap = f64(all_moment) * dark - f64(moment) * f64(all_count)
  bin = argmax(where(count == 0, -1, where(bright == 0, 0, gap * gap / (dark * bright))), axis=2))";

i64 bins_of(Type type) { return type == Type::u16 || type == Type::i16 ? 65536 : 256; }

// For each of (N, C, H, W) integer planes, the last bin of the darker class, counted from `lowest`.
Array last_dark_bins(const Array& planes, i64 lowest) {
  const i64 bins = bins_of(planes.type);
  const Array sums(planes.context(), Type::i64, {2, planes.shape[0], planes.shape[1], bins});
  const Array counts = sums.with(sums.selected(0, 0));
  const Array moments = sums.with(sums.selected(0, 1));
  histogram(planes, bins, lowest, lowest + bins, 2, &counts);
  evaluate("moments[n, c, bin] = counts[n, c, bin] * bin", {{"counts", counts}}, &moments);
  cumulative_sum(sums, 3, &sums);
  const auto last = [&](const Array& running) { return sums.with(running.sliced(2, bins - 1, 1)); };
  return evaluate(best_split,
                  {{"count", counts}, {"moment", moments}, {"all_count", last(counts)}, {"all_moment", last(moments)}});
}

void threshold_integers(const Array& planes, const Array& thresholds) {
  const i64 lowest = planes.type == Type::i16 ? std::numeric_limits<i16>::min() : 0;
  evaluate("bin + lowest", {{"bin", last_dark_bins(planes, lowest)}, {"lowest", lowest}}, &thresholds);
}

// A bin holds its upper edge, as the darker class holds the threshold. Halving keeps the range finite.
void threshold_reals(const Array& planes, const Array& thresholds) {
  const Array low = evaluate("amin(planes, axis=(2, 3))", {{"planes", planes}});
  const Array high = evaluate("amax(planes, axis=(2, 3))", {{"planes", planes}});
  const auto spread = [](const Array& each) { return each.with(each.expanded(2).expanded(3)); };
  const Array bins = evaluate("u8(ceil((0.5 * planes - 0.5 * low) / (0.5 * high - 0.5 * low) * 256) - 1)",
                              {{"planes", planes}, {"low", spread(low)}, {"high", spread(high)}});
  evaluate("low + (f64(high) - low) * (bin + 1) / 256",
           {{"low", low}, {"high", high}, {"bin", last_dark_bins(bins, 0)}}, &thresholds);
}

}  // namespace

Array otsu(const Array& image, const Array* out) {
  const ImageView batch = checked_image(image, "image");
  if (batch.height() == 0 || batch.width() == 0) {
    fail(Status::shape, "image is empty, with shape {}, but a threshold needs a pixel", to_text(image.shape));
  }
  const Dims each{batch.count(), batch.channels()};
  const Result result(image.context(), out, Type::f64, each.range(4 - image.rank(), 2), {&image});
  const Array thresholds = array_reshape(result.target(), each);
  const auto threshold = image.type == Type::f32 ? threshold_reals : threshold_integers;
  const i64 step = bins_at_once / (bins_of(image.type) * batch.channels());
  for (i64 first = 0; first < batch.count(); first += step) {
    const i64 count = std::min(step, batch.count() - first);
    threshold(image.with(batch.moved(3, 1).sliced(0, first, count)),
              thresholds.with(thresholds.sliced(0, first, count)));
  }
  return result.finish();
}

}  // namespace graft::routines
