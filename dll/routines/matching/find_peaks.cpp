#include "core/error.h"
#include "routines/arrays.h"
#include "routines/filters.h"
#include "routines/formulas/formula.h"
#include "routines/matching.h"
#include "routines/pixels.h"
#include "routines/result.h"
#include "routines/sorts.h"

namespace graft::routines {
namespace {

constexpr i64 widest_radius = 32767;  // That of the widest window that dilation takes.
constexpr f64 lowest = -std::numeric_limits<f64>::infinity();
constexpr f64 unknown = std::numeric_limits<f64>::quiet_NaN();

// Of equal neighbours, only the first in raster order counts.
constexpr std::string_view keep_peaks = R"(
  let own = known[n, y, x]
  let earlier = max(
    max(nearest(known, n, y - 1, x - 1, fill=lowest), nearest(known, n, y - 1, x, fill=lowest)),
    max(nearest(known, n, y - 1, x + 1, fill=lowest), nearest(known, n, y, x - 1, fill=lowest)))
  known_peaks[n, y, x] = where(own == highest[n, y, x] && own > earlier, own, lowest))";

// The top of the quadratic through the 3 x 3 scores. Where that has no top nearby, or a neighbour is missing, each axis
// gets a parabola of its own if it can.
constexpr std::string_view refine_peaks = R"(
  let y = places[n, k] // size(scores, 2); let x = places[n, k] % size(scores, 2)
  let own = f64(values[n, k])
  let up = nearest(scores, n, y - 1, x, fill=unknown) - own; let down = nearest(scores, n, y + 1, x, fill=unknown) - own
  let left = nearest(scores, n, y, x - 1, fill=unknown) - own; let right = nearest(scores, n, y, x + 1, fill=unknown) - own
  let twist = (f64(scores[n, y + 1, x + 1]) - scores[n, y + 1, x - 1] - scores[n, y - 1, x + 1] + scores[n, y - 1, x - 1]) / 4
  let slope_y = (down - up) / 2; let bend_y = down + up
  let slope_x = (right - left) / 2; let bend_x = right + left
  let determinant = bend_y * bend_x - twist * twist
  let joint_y = (twist * slope_x - bend_x * slope_y) / determinant
  let joint_x = (twist * slope_y - bend_y * slope_x) / determinant
  let joint = determinant > 0 && abs(joint_y) <= 1 && abs(joint_x) <= 1
  let row = y + where(joint, joint_y, where(bend_y < 0 && !isinf(bend_y), -slope_y / bend_y, 0))
  let column = x + where(joint, joint_x, where(bend_x < 0 && !isinf(bend_x), -slope_x / bend_x, 0))
  peaks[n, k, field] = where(own > lowest, where(field == 0, row, where(field == 1, column, own)), unknown))";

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

Best best_several(const Array& scores, i64 count, i64 radius) {
  const Array known = evaluate("where(isnan(scores), lowest, scores)", {{"scores", scores}, {"lowest", lowest}});
  const auto window = [&](int axis) { return static_cast<i32>(2 * std::min(radius, scores.shape[axis] - 1) + 1); };
  const Array dilated = dilate(known.with(known.expanded(3)), window(1), window(2), {}, Border::nearest, 0, nullptr);
  const Array peaks(scores.context(), Type::f32, scores.shape);
  evaluate(keep_peaks, {{"known", known}, {"highest", dilated.with(dilated.selected(3, 0))}, {"lowest", lowest}},
           &peaks);
  const Array places(scores.context(), Type::i64, {scores.shape[0], count});
  return {top_k(array_reshape(peaks, Dims{scores.shape[0], -1}), count, 1, true, &places), places};
}

}  // namespace

Array find_peaks(const Array& scores, i64 count, i64 radius, const Array* out) {
  const ImageView batch = checked_image(scores, "scores");
  check_one_channel(batch, "scores");
  check_sides(batch, "scores");
  if (count < 0) fail(Status::argument, "count is {}, but must be 0 or more", count);
  if (radius < 1) fail(Status::argument, "radius is {}, but must be 1 or more", radius);
  if (count > 1 && std::min(radius, std::max(batch.height(), batch.width()) - 1) > widest_radius) {
    fail(Status::limit, "radius is {}, but must be at most {} in an image this large", radius, widest_radius);
  }
  const Dims shape{batch.count(), count, 3};
  const Result result(scores.context(), out, Type::f64, scores.rank() == 4 ? shape : shape.without(0), {&scores});
  const Array peaks = array_reshape(result.target(), shape);
  const i64 possible = scores.empty() ? 0 : std::min(count, batch.height() * batch.width());
  if (possible < count) array_fill(peaks, unknown);
  if (possible == 0) return result.finish();

  const Array given = scores.with(batch.selected(3, 0));
  const Array planes = scores.type == Type::f32 ? given : convert(given, Type::f32);
  const Best best = possible == 1 ? best_one(planes) : best_several(planes, possible, radius);
  const Array found = peaks.with(peaks.sliced(1, 0, possible));
  evaluate(
      refine_peaks,
      {{"scores", planes}, {"values", best.values}, {"places", best.places}, {"lowest", lowest}, {"unknown", unknown}},
      &found);
  return result.finish();
}

}  // namespace graft::routines
