// Zero-mean normalised correlation, after J. P. Lewis: the products by FFT, and each patch's variance from summed-area
// tables. The tables are of integers, so a flat patch has a variance of exactly 0. Real and wide images are first
// rounded to levels of their range, and where those prove too coarse, local_scores.cpp takes over. Large images go band
// by band, which bounds the scratch space.
#include <bit>

#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/matching.h"
#include "routines/generated/scans.h"
#include "routines/images.h"
#include "routines/matching/local_scores.h"
#include "routines/matching/match_levels.graft.h"
#include "routines/matching/patch_energy.graft.h"
#include "routines/matching/patterns.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 band_pixels = 1 << 20;

Array corner(const Array& planes, i64 top, i64 left, const Dims& shape) {
  return part(part(planes, 1, top, shape[1]), 2, left, shape[2]);
}

// (C, P, h, w), for P patterns. Each has mean 0 in each channel and norm 1 over all, or zeros if it is flat.
Array unit_weights(const Array& patterns, Type type) {
  const Array planes = patterns.with(patterns.moved(3, 0));
  const auto of_each = [](const Array& values) { return values.with(values.expanded(1).expanded(2)); };
  const Array relative =
      evaluate("f64(planes) - first", {{"planes", planes}, {"first", part(part(planes, 2, 0, 1), 3, 0, 1)}});
  if (patterns.type == Type::f64) {  // whose squares may leave its range
    evaluate("relative = where(largest > 0, relative / largest, relative)",
             {{"largest", of_each(evaluate("amax(abs(relative), axis=(0, 2, 3))", {{"relative", relative}}))}},
             &relative);
  }
  const Array means = evaluate("mean(relative, axis=(2, 3))", {{"relative", relative}});
  const Binding mean{"middle", means.with(means.expanded(2).expanded(3))};
  const Array energy = evaluate("sum((relative - middle)**2, axis=(0, 2, 3))", {{"relative", relative}, mean});
  const Array weights(patterns.context(), type, planes.shape);
  return evaluate("where(energy == 0, 0, (relative - middle) / sqrt(energy))",
                  {{"relative", relative}, mean, {"energy", of_each(energy)}}, &weights);
}

bool needs_levels(Type type) { return is_real(type) || is_wide(type); }

// Turns some images' pixels into the integers that are matched. Bytes stay, and so are transformed in f32; the others
// become i32 and are transformed in f64, which a faint patch in a 16-bit image needs.
class Levels {
 public:
  Levels(const Array& images, i64 area) : area_(area) {
    if (!needs_levels(images.type)) return;
    Formula range(images.context(), "low = amin(images, axis=(1, 2, 3)); high = amax(images, axis=(1, 2, 3))",
                  {{"images", images}});
    range.run();
    const auto each = [](const Array& values) { return values.with(values.expanded(1).expanded(2)); };
    const int bits = std::min<int>(30, (63 - std::bit_width<u64>(area)) / 2);
    low_ = each(range.get_array("low"));
    step_ = evaluate("(f64(high) - f64(low)) / steps",
                     {{"high", each(range.get_array("high"))}, {"low", *low_}, {"steps", i64{1} << (bits - 2)}});
  }

  Array of(const Array& planes) const {
    if (!low_ || !step_) return size_of(planes.type) == 1 ? planes : convert(planes, Type::i32);
    const Array levels(planes.context(), Type::i32, planes.shape);
    return evaluate(embedded::match_levels, {{"planes", planes}, {"low", *low_}, {"step", *step_}}, &levels);
  }

  // A score is left NaN if rounding to levels could move it by more than about 1e-5.
  void score(const Array& correlation, const Array& energy, const Array& scores) const {
    const std::string score = "let score = where(energy > 0, clamp(f32(correlation) / sqrt(energy), -1, 1), 0)\n";
    if (!step_) {
      evaluate(score + "score", {{"energy", energy}, {"correlation", correlation}}, &scores);
      return;
    }
    const f64 least = std::max(0x1p34, 0x1p18 * static_cast<f64>(area_));
    evaluate(
        score + "where(energy > 0 && energy < least && isfinite(step), unknown, score)",
        {{"energy", energy}, {"correlation", correlation}, {"least", least}, {"step", *step_}, {"unknown", f64{NAN}}},
        &scores);
  }

  // An image with a NaN or an infinity has no levels, and so no scores.
  void void_where_unknown(const Array& scores) const {
    if (step_) evaluate("scores = scores + f32(0 * step)", {{"step", *step_}}, &scores);
  }

 private:
  i64 area_;
  std::optional<Array> low_;
  std::optional<Array> step_;
};

// Waits for the device.
bool holds_nan(const Array& scores) {
  return download_values<u8>(evaluate("any(isnan(scores))", {{"scores", scores}}))[0] != 0;
}

class Matcher {
 public:
  // The patterns are (1 or N, h, w, C).
  Matcher(const Image& images, const Array& patterns)
      : rows_(patterns.shape[1]),
        columns_(patterns.shape[2]),
        lengths_(lengths_for(patterns.context(), images, rows_)),
        weights_(unit_weights(patterns, size_of(images.type) == 1 ? Type::f32 : Type::f64)),
        spectra_(rfft(weights_, last_axes, lengths_, Scaling::backward)) {}

  // A GPU gains by large bands, and bytes need least room.
  static std::array<i64, 2> lengths_for(const Context& context, const Image& images, i64 rows) {
    const i64 most_pixels = band_pixels * (context.is_gpu() && size_of(images.type) == 1 ? 4 : 1);
    const i64 pixels = std::clamp(images.height * images.width * 9 / 16, band_pixels, most_pixels);
    const i64 results = images.height - rows + 1, tallest = std::max(3 * rows, pixels / images.width);
    const i64 bands = ceil_div(results, tallest - rows + 1);
    return {transform_length(ceil_div(results, bands) + rows - 1), transform_length(images.width)};
  }

  // From (N, H, W, C) to (N, H - h + 1, W - w + 1).
  void match(const Array& images, const Array& scores) const {
    const Levels levels(images, rows_ * columns_);
    const auto for_each_band = [&](auto body) {
      const i64 step = lengths_[0] - rows_ + 1;
      for (i64 top = 0; top < scores.shape[1]; top += step) {
        const i64 count = std::min(step, scores.shape[1] - top);
        body(part(images, 1, top, count + rows_ - 1), part(scores, 1, top, count));
      }
    };
    for_each_band([&](const Array& band, const Array& some) { match_band(levels, band, some); });
    if (needs_levels(images.type) && holds_nan(scores)) {
      for_each_band([&](const Array& band, const Array& some) {
        if (holds_nan(some)) match_locally(band, weights_, lengths_, some);
      });
    }
    levels.void_where_unknown(scores);
  }

 private:
  // One channel's share of the scores' denominators, and of the spectrum of their numerators.
  struct Terms {
    Array energy;
    Array product;
  };

  void match_band(const Levels& levels, const Array& band, const Array& scores) const {
    const auto terms_of = [&](i64 channel) {
      const Array planes = levels.of(band.with(band.selected(3, channel)));
      const Array energy = channel == 0 ? scores : Array(band.context(), Type::f32, scores.shape);
      measure_energies(planes, energy);
      Terms terms{energy, rfft(planes, plane_axes, lengths_, Scaling::backward)};
      evaluate("spectrum = spectrum * conj(weights)", {{"weights", spectra_.with(spectra_.selected(0, channel))}},
               &terms.product);
      return terms;
    };
    const Terms total = terms_of(0);
    for (i64 channel = 1; channel < band.shape[3]; ++channel) {
      const Terms terms = terms_of(channel);
      evaluate("total = total + term", {{"term", terms.energy}}, &total.energy);
      evaluate("total = total + term", {{"term", terms.product}}, &total.product);
    }
    const Array correlation = irfft(total.product, plane_axes, lengths_, Scaling::backward);
    levels.score(corner(correlation, 0, 0, scores.shape), total.energy, scores);
  }

  // Where the patch is small enough, the sums of bytes and of their squares share one table.
  void measure_energies(const Array& planes, const Array& energy) const {
    Context& context = planes.context();
    const i64 area = rows_ * columns_;
    const bool is_small = size_of(planes.type) == 1 && area <= 1 << 23, is_shared = is_small && area <= 1 << 19;
    const Array tables(context, Type::i64,
                       {is_shared ? 1 : 2, energy.shape[0], planes.shape[1] + 1, planes.shape[2] + 1});
    const Array sums = tables.with(tables.selected(0, 0));
    const Array squares = tables.with(tables.selected(0, tables.shape[0] - 1));
    const std::string level = "let level = planes[n, y - 1, x - 1]; sums[n, y, x] = level";
    if (is_shared) {
      Formula(context, level + " + level * level * 2**28", {{"planes", planes}, {"sums", sums}}).run();
    } else {
      Formula(context, level + "; squares[n, y, x] = level * level",
              {{"planes", planes}, {"sums", sums}, {"squares", squares}})
          .run();
    }
    cumulative_sum(tables, 2, &tables);
    cumulative_sum(tables, 3, &tables);
    std::string sums_of_patch = "let total = sums_11 - sums_10 - sums_01 + sums_00\n";
    sums_of_patch += is_shared ? "let squares = (total + 2**27) >> 28; total -= squares * 2**28\n"
                               : "let squares = squares_11 - squares_10 - squares_01 + squares_00\n";
    Formula formula(
        context, sums_of_patch + std::string(embedded::patch_energy),
        {{"is_small", is_small}, {"area", area}, {"share", 1 / static_cast<f64>(area)}, {"energy", energy}});
    for (const auto& [down, across] : {std::pair{0, 0}, {0, 1}, {1, 0}, {1, 1}}) {
      formula.set(text("sums_{}{}", down, across), corner(sums, down * rows_, across * columns_, energy.shape));
      if (!is_shared)
        formula.set(text("squares_{}{}", down, across), corner(squares, down * rows_, across * columns_, energy.shape));
    }
    formula.run();
  }

  i64 rows_;
  i64 columns_;
  std::array<i64, 2> lengths_;
  Array weights_;
  Array spectra_;  // Of the weights, by channel.
};

}  // namespace

Dims checked_scores_shape(const Array& image, const Array& pattern) {
  const Image images = checked_image(image, "image");
  const Image sought = checked_image(pattern, "pattern");
  check_sides(images, "image");
  if ((sought.count != 1 && sought.count != images.count) || sought.channels != images.channels || pattern.empty() ||
      sought.height > images.height || sought.width > images.width) {
    fail(Status::shape,
         "pattern has shape {}, but must be one image of 1 x 1 to {} x {} pixels with {} channel(s), or one for each "
         "image",
         to_text(pattern.shape), images.height, images.width, images.channels);
  }
  return grey_shape_like(image, images.height - sought.height + 1, images.width - sought.width + 1);
}

Array match_template(const Array& image, const Array& pattern, const Array* out) {
  const Dims shape = checked_scores_shape(image, pattern);
  const Result result(image.context(), out, Type::f32, shape, {&image, &pattern}, Result::Layout::any);
  const Array scores = result.target().with(as_batch(result.target()).selected(3, 0));
  const Image images = image_of(image);
  const Array patterns = as_batch(pattern);
  const auto [rows, columns] = Matcher::lengths_for(image.context(), images, patterns.shape[1]);
  const i64 at_once = std::max<i64>(1, band_pixels / (rows * columns));
  std::optional<Matcher> matcher;
  for (i64 first = 0; first < images.count; first += at_once) {
    const i64 count = std::min(at_once, images.count - first);
    const bool is_shared = patterns.shape[0] == 1;
    if (!matcher || !is_shared) matcher.emplace(images, is_shared ? patterns : part(patterns, 0, first, count));
    matcher->match(part(as_batch(image), 0, first, count), part(scores, 0, first, count));
  }
  return result.finish();
}

}  // namespace graft::routines
