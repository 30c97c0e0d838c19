// Normalised correlation under a mask, after D. Padfield: a patch's sum and its sum of squares are correlations too.
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/matching.h"
#include "routines/images.h"
#include "routines/matching/local_scores.h"
#include "routines/matching/patterns.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

class MaskedMatcher {
 public:
  // A (C, h, w) pattern and a (1, h, w) mask of bool.
  MaskedMatcher(const Array& pattern, const Array& mask, i64 rows, i64 columns)
      : lengths_{transform_length(rows), transform_length(columns)},
        area_(evaluate("count(mask)", {{"mask", mask}})),
        mask_(transform(evaluate("f64(mask)", {{"mask", mask}}))),
        weights_(transform(masked_weights(pattern, {"mask", mask}))) {}

  // From (C, H, W) to (H - h + 1, W - w + 1).
  void match(const Array& planes, const Array& scores) const {
    // Whole levels stay whole, so that rounding the sums makes them exact.
    const Array middles = evaluate("mean(f64(planes), axis=(1, 2))", {{"planes", planes}});
    const Binding is_whole{"is_whole", !is_real(planes.type)};
    const Array values =
        evaluate("f64(planes) - where(is_whole, rint(middles), middles)",
                 {{"planes", planes}, {"middles", middles.with(middles.expanded(1).expanded(2))}, is_whole});
    const Array squares = evaluate("square(values)", {{"values", values}});
    const Array spectra = transform(values);
    const auto correlated = [&](const Array& these, const Array& kernel) {
      const Array sums =
          irfft(evaluate("a * conj(b)", {{"a", these}, {"b", kernel}}), plane_axes, lengths_, Scaling::backward);
      return part(part(sums, 1, 0, scores.shape[0]), 2, 0, scores.shape[1]);
    };
    const Binding sums{"sums", correlated(spectra, mask_)},
        of_squares{"squares", correlated(transform(squares), mask_)};
    const Array energy = evaluate(
        "fn exact(value, is_whole) { return where(is_whole, rint(value), value) }\n"
        "sum(exact(squares, is_whole) - square(exact(sums, is_whole)) / area, axis=0)",
        {sums, of_squares, is_whole, {"area", area_}});
    evaluate("where(energy <= 2e-15 * total || area == 0, 0, clamp(products / sqrt(energy), -1, 1))",
             {{"energy", energy},
              {"area", area_},
              {"total", evaluate("sum(squares)", {{"squares", squares}})},
              {"products", evaluate("sum(products, axis=0)", {{"products", correlated(spectra, weights_)}})}},
             &scores);
  }

 private:
  Array transform(const Array& planes) const { return rfft(planes, plane_axes, lengths_, Scaling::backward); }

  // Mean 0 in each channel and norm 1 over all, or zeros if the pattern is flat.
  Array masked_weights(const Array& pattern, const Binding& mask) const {
    const Array centred = evaluate(
        "let own = where(mask, f64(pattern) - amax(where(mask, f64(pattern), lowest), axis=(1, 2)), 0)\n"
        "where(mask, own - sum(own, axis=(1, 2)) / area, 0)",
        {{"pattern", pattern}, mask, {"area", area_}, {"lowest", -f64{INFINITY}}});
    return evaluate("let energy = sum(square(centred)); where(energy == 0, 0, centred / sqrt(energy))",
                    {{"centred", centred}});
  }

  std::array<i64, 2> lengths_;
  Array area_;
  Array mask_, weights_;  // as spectra
};

}  // namespace

Array match_template_masked(const Array& image, const Array& pattern, const Array& mask, const Array* out) {
  const Dims shape = checked_scores_shape(image, pattern);
  const Image images = image_of(image), sought = image_of(pattern), kept = checked_image(mask, "mask");
  if (kept.height != sought.height || kept.width != sought.width || kept.channels != 1 ||
      (kept.count != 1 && kept.count != images.count)) {
    fail(Status::shape, "mask has shape {}, but must be {} x {} with one channel, or one such for each image",
         to_text(mask.shape), sought.height, sought.width);
  }
  const Result result(image.context(), out, Type::f32, shape, {&image, &pattern}, Result::Layout::any);
  const Array masks = evaluate("mask != 0", {{"mask", mask}});
  const auto planes_of = [](const Array& batch, i64 index) {
    const Array all = as_batch(batch);
    return all.with(all.selected(0, index % all.shape[0]).moved(2, 0));
  };
  // Bands bound the scratch space.
  const i64 band = std::min(images.height, std::max(3 * sought.height, (1 << 20) / images.width));
  std::optional<MaskedMatcher> matcher;
  for (i64 index = 0; index < images.count; ++index) {
    if (!matcher || sought.count > 1 || kept.count > 1)
      matcher.emplace(planes_of(pattern, index), planes_of(masks, index), band, images.width);
    const Array scores = planes_of(result.target(), index);
    for (i64 top = 0; top < scores.shape[1]; top += band - sought.height + 1) {
      const i64 count = std::min(band - sought.height + 1, scores.shape[1] - top);
      matcher->match(part(planes_of(image, index), 1, top, count + sought.height - 1),
                     scores.with(scores.selected(0, 0).sliced(0, top, count)));
    }
  }
  return result.finish();
}

}  // namespace graft::routines
