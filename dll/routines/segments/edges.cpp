// Canny's edges, and local equalisation.
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/generated/segments.h"
#include "routines/result.h"
#include "routines/segments/canny_ridges.graft.h"
#include "routines/segments/canny_slopes.graft.h"
#include "routines/segments/clahe_blend.graft.h"
#include "routines/segments/clahe_counts.graft.h"
#include "routines/segments/clahe_tables.graft.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

Array find_ridges(const Array& planes, f64 sigma, f64 low, f64 high) {
  const auto reals = [&] { return Array(planes.context(), floating_of(planes.type), planes.shape); };
  const Array smooth = reals();
  nd_gaussian(planes, std::array{0.0, sigma, sigma}, {}, {}, Border::nearest, 0, &smooth);
  const Binding down{"down", reals()};
  const Binding across{"across", reals()};
  const Binding length{"length", reals()};
  Formula(planes.context(), embedded::canny_slopes, {{"smooth", smooth}, down, across, length}).run();
  const Array ridges(planes.context(), Type::u8, planes.shape);
  return evaluate(embedded::canny_ridges, {down, across, length, {"low", low}, {"high", high}}, &ridges);
}

}  // namespace

Array canny(const Array& image, f64 sigma, f64 low, f64 high, const Array* out) {
  check_volumes(image, 2, "image");
  if (!(low >= 0 && high >= low))
    fail(Status::argument, "low and high are {} and {}, but must be 0 or more, and in that order", low, high);
  const Result result(image.context(), out, Type::boolean, image.shape, {&image});
  if (image.empty()) return result.finish();
  const Array ridges = find_ridges(as_planes(image), sigma, low, high);
  const Array volumes = as_volumes(ridges, 2);
  mark_connected(volumes, 2, "seeds[n, z, y, x] == 2", &volumes, false, as_volumes(result.target(), 2));
  return result.finish();
}

Array clahe(const Array& image, i32 tiles_down, i32 tiles_across, f64 clip, const Array* out) {
  constexpr i32 most_tiles = 1024;
  constexpr i64 bins = 256;
  check_volumes(image, 2, "image");
  if (std::min(tiles_down, tiles_across) < 1 || std::max(tiles_down, tiles_across) > most_tiles) {
    fail(Status::argument, "tiles is {} x {}, but each must be from 1 to {}", tiles_down, tiles_across, most_tiles);
  }
  if (!(clip >= 0)) fail(Status::argument, "clip is {}, but must be 0 or more", clip);
  Context& context = image.context();
  const Result result(context, out, image.type, image.shape, {&image});
  if (image.empty()) return result.finish();

  const Array planes = as_planes(image);
  const bool is_byte = image.type == Type::u8;
  const auto each_image = [&](f64 value) {
    return filled_array(context, floating_of(image.type), {planes.shape[0]}, value);
  };
  const Array lows = each_image(0);
  const Array spans = each_image(1);
  const Array scales = each_image(1);
  if (!is_byte) {
    const Array highs = each_image(0);
    Formula(context,
            "lows = amin(where(isfinite(a), a * 1.0, far), axis=(1, 2)); highs = amax(where(isfinite(a), a * 1.0, "
            "-far), axis=(1, 2))",
            {{"a", planes}, {"far", std::numeric_limits<f64>::infinity()}, {"lows", lows}, {"highs", highs}})
        .run();
    Formula(context, "spans = (highs - lows) / 255; scales = where(highs > lows, 256 / (highs - lows), 0)",
            {{"lows", lows}, {"highs", highs}, {"spans", spans}, {"scales", scales}})
        .run();
  }
  // As in OpenCV, both sides are extended unless the tiles fit both.
  const i64 extra = planes.shape[1] % tiles_down == 0 && planes.shape[2] % tiles_across == 0 ? 0 : 1;
  const i64 rows = planes.shape[1] / tiles_down + extra;
  const i64 columns = planes.shape[2] / tiles_across + extra;
  const auto area = static_cast<f64>(rows * columns);
  const auto limit = static_cast<i64>(clip == 0 ? area : std::clamp(clip * area / bins, 1.0, area));
  const Array counts = filled_array(context, Type::i32, {planes.shape[0], tiles_down, tiles_across, bins}, 0);
  const Array tables(context, Type::f32, counts.shape);
  Formula(
      context, embedded::clahe_counts,
      {{"image", planes}, {"lows", lows}, {"scales", scales}, {"rows", rows}, {"columns", columns}, {"counts", counts}})
      .run();
  Formula(context, embedded::clahe_tables,
          {{"counts", counts}, {"limit", limit}, {"is_byte", is_byte}, {"tables", tables}})
      .run();
  const Array target = as_planes(result.target());
  evaluate(embedded::clahe_blend,
           {{"image", planes},
            {"lows", lows},
            {"scales", scales},
            {"spans", spans},
            {"rows", rows},
            {"columns", columns},
            {"tables", tables},
            {"is_byte", is_byte}},
           &target);
  return result.finish();
}

}  // namespace graft::routines
