#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/blobs.h"
#include "routines/generated/filters.h"
#include "routines/generated/matching.h"
#include "routines/generated/sorts.h"
#include "routines/images.h"
#include "routines/matching/local_maxima.graft.h"
#include "routines/matching/plateau_places.graft.h"
#include "routines/matching/refine_peaks.graft.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

constexpr i64 widest_radius = 32767;  // That of the widest window that dilation takes.
constexpr i64 labelled_at_once = 1 << 28;
constexpr f64 lowest = -std::numeric_limits<f64>::infinity();
constexpr f64 unknown = std::numeric_limits<f64>::quiet_NaN();

// (N, count) each: the scores of the best peaks, and their places in raster order.
struct Best {
  Array values;
  Array places;
};

Best best_one(const Array& scores) {
  Formula search(scores.context(),
                 "let known = where(isnan(scores), lowest, scores)\n"
                 "values = amax(known, axis=(1, 2)); places = argmax(known, axis=(1, 2))",
                 {{"scores", scores}, {"lowest", lowest}});
  search.run();
  const auto column = [](const Array& array) { return array.with(array.expanded(1)); };
  return {column(search.get_array("values")), column(search.get_array("places"))};
}

// Leaves only the first pixel of each plateau among the peaks, and none if the plateau is the shoulder of a higher
// score.
void thin_plateaus(const Array& known, const Array& on_plateau, const Array& peaks) {
  // Labelling rounds the width up, so a narrow image is transposed.
  const int columns = known.shape[2] < std::min<i64>(known.shape[1], 32) ? 1 : 2;
  const auto as_images = [&](const Array& planes) { return planes.with(planes.moved(columns, 2).expanded(3)); };
  Context& context = known.context();
  const Array numbered = label_fixed(as_images(on_plateau), Array(context, Type::u32, {}), 8);
  const Binding labels{"labels", numbered.with(numbered.selected(3, 0).moved(2, columns))};
  const i64 most_labels = known.shape[0] * ceil_div(known.shape[1], 2) * ceil_div(known.shape[2], 2);
  const Array first(context, known.size() < std::numeric_limits<i32>::max() ? Type::i32 : Type::i64, {most_labels});
  array_fill(first, INFINITY);
  evaluate(embedded::plateau_places, {{"known", known}, {"peaks", peaks}, labels, {"lowest", lowest}}, &first);
  evaluate(
      "let label = labels[n, y, x]\n"
      "if label > 0 { if first[label - 1] != y * size(labels, 2) + x { peaks[n, y, x] = lowest } }",
      {labels, {"first", first}, {"lowest", lowest}}, &peaks);
}

Best best_several(const Array& scores, i64 count, i64 radius) {
  const Array known = evaluate("where(isnan(scores), lowest, scores)", {{"scores", scores}, {"lowest", lowest}});
  const auto window = [&](int axis) { return static_cast<i32>(2 * std::min(radius, scores.shape[axis] - 1) + 1); };
  const Array dilated = dilate(known.with(known.expanded(3)), window(1), window(2), {}, Border::nearest, 0, nullptr);
  const Array peaks(scores.context(), scores.type, scores.shape);
  const Array on_plateau(scores.context(), Type::boolean, scores.shape);
  Formula(scores.context(), embedded::local_maxima,
          {{"known", known},
           {"highest", dilated.with(dilated.selected(3, 0))},
           {"lowest", lowest},
           {"peaks", peaks},
           {"on_plateau", on_plateau}})
      .run();
  const i64 step = ceil_div(labelled_at_once, round_up(scores.shape[1], 32) * round_up(scores.shape[2], 32));
  for (i64 first = 0; first < scores.shape[0]; first += step) {
    const auto some = [&](const Array& all) { return part(all, 0, first, std::min(step, scores.shape[0] - first)); };
    thin_plateaus(some(known), some(on_plateau), some(peaks));
  }
  const Array places(scores.context(), Type::i64, {scores.shape[0], count});
  return {top_k(array_reshape(peaks, Dims{scores.shape[0], -1}), count, 1, true, &places), places};
}

}  // namespace

Array find_peaks(const Array& scores, i64 count, i64 radius, const Array* out) {
  const Image batch = checked_image(scores, "scores");
  check_one_channel(batch, "scores");
  check_sides(batch, "scores");
  if (count < 0) fail(Status::argument, "count is {}, but must be 0 or more", count);
  if (radius < 1) fail(Status::argument, "radius is {}, but must be 1 or more", radius);
  if (count > 1 && std::min(radius, std::max(batch.height, batch.width) - 1) > widest_radius) {
    fail(Status::limit, "radius is {}, but must be at most {} in an image this large", radius, widest_radius);
  }
  const Dims shape{batch.count, count, 3};
  const Result result(scores.context(), out, Type::f64, scores.rank() == 4 ? shape : shape.without(0), {&scores});
  const Array peaks = array_reshape(result.target(), shape);
  const i64 possible = scores.empty() ? 0 : std::min(count, batch.height * batch.width);
  if (possible < count) array_fill(peaks, unknown);
  if (possible == 0) return result.finish();

  const Array given = scores.with(as_batch(scores).selected(3, 0));
  const Array planes = scores.type == floating_of(scores.type) ? given : convert(given, floating_of(scores.type));
  const Best best = possible == 1 ? best_one(planes) : best_several(planes, possible, radius);
  const Array found = peaks.with(peaks.sliced(1, 0, possible));
  evaluate(
      embedded::refine_peaks,
      {{"scores", planes}, {"values", best.values}, {"places", best.places}, {"lowest", lowest}, {"unknown", unknown}},
      &found);
  return result.finish();
}

}  // namespace graft::routines
