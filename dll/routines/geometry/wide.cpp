#include "routines/geometry/wide.h"

#include "backend/geometry.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/geometry/area_mean.graft.h"
#include "routines/geometry/sample_between.graft.h"
#include "routines/geometry/sample_nearest.graft.h"
#include "routines/images.h"

namespace graft::routines {
namespace {

// Where the centres of `to` new pixels lie among `from` old ones. The nearest pixel is found in integers, and so
// exactly.
Array centres(Context& context, i64 from, i64 to, Interpolation method) {
  const Array places(context, Type::f64, {to});
  return evaluate(method == Interpolation::nearest ? "places[i] = (2 * i + 1) * old // (2 * new)"
                                                   : "places[i] = ((2 * i + 1) * old - new) / (2 * new)",
                  {{"old", from}, {"new", to}}, &places);
}

}  // namespace

Places places_of(std::span<const f64, 9> matrix, const Array& target) {
  const Image image = image_of(target);
  const auto coordinate = [&](std::span<const f64> line) {
    const Array places(target.context(), Type::f64, {image.height, image.width});
    return evaluate(
        "places[y, x] = (a * y + (b * x + c)) / (p * y + (q * x + r))",
        {{"a", line[0]}, {"b", line[1]}, {"c", line[2]}, {"p", matrix[6]}, {"q", matrix[7]}, {"r", matrix[8]}},
        &places);
  };
  return {coordinate(matrix), coordinate(matrix.subspan(3))};
}

Places places_of(const Array& matrices, const Array& target) {
  const Image image = image_of(target);
  const auto coordinate = [&](int line) {
    const Array places(target.context(), Type::f64, {matrices.shape[0], image.height, image.width});
    return evaluate(
        "let last = m[n, 2, 2] + (size(m, 1) == 2)\n"
        "places[n, y, x] = (m[n, k, 0] * y + (m[n, k, 1] * x + m[n, k, 2])) / (m[n, 2, 0] * y + (m[n, 2, 1] * x + "
        "last))",
        {{"m", matrices}, {"k", line}}, &places);
  };
  return {coordinate(0), coordinate(1)};
}

void sample_wide(const Array& image, const Places& places, Interpolation method, Border border, f64 fill,
                 const Array& target) {
  const Array outside(image.context(), image.type, {});
  array_fill(outside, fill);
  const bool is_nearest = method == Interpolation::nearest;
  const auto for_all_channels = [](const Array& map) { return map.with(map.expanded(map.rank())); };
  Formula sample(image.context(), with_border(is_nearest ? embedded::sample_nearest : embedded::sample_between, border),
                 {{"image", as_batch(image)},
                  {"row", for_all_channels(places.rows)},
                  {"column", for_all_channels(places.columns)},
                  {"fill", outside},
                  {"out", as_batch(target)}});
  if (!is_nearest) {
    sample.set_integer("taps", taps_of(method));
    sample.set_number("a", keys_a(method));
  }
  sample.run();
}

void resize_wide(const Array& image, Interpolation method, const Array& target) {
  const Image from = image_of(image);
  const Image to = image_of(target);
  if (method == Interpolation::area) {
    const Array batch = as_batch(target);
    evaluate(embedded::area_mean,
             {{"image", as_batch(image)},
              {"rows", to.height},
              {"columns", to.width},
              {"row_share", 1 / static_cast<f64>(from.height)},
              {"column_share", 1 / static_cast<f64>(from.width)}},
             &batch);
    return;
  }
  const Array rows = centres(image.context(), from.height, to.height, method);
  const Array columns = centres(image.context(), from.width, to.width, method);
  sample_wide(image, {rows.with(rows.expanded(1)), columns.with(columns.expanded(0))}, method, Border::nearest, 0,
              target);
}

}  // namespace graft::routines
