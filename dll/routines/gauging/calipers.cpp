// The segments' lengths are on the device, so each has room for the image's diagonal, and most of that does no work.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/gauging/caliper_edges.graft.h"
#include "routines/gauging/caliper_paths.graft.h"
#include "routines/gauging/caliper_profiles.graft.h"
#include "routines/gauging/caliper_rows.graft.h"
#include "routines/gauging/planes.h"
#include "routines/generated/gauging.h"
#include "routines/generated/sorts.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

constexpr i64 samples_at_once = 1 << 22;

struct Caliper {
  f64 width, sigma, min_contrast;
  EdgePolarity polarity;
  i64 longest;

  // The half-width of the centroid's window. A sharp edge's rises, once sampled, lie within its flat top.
  f64 window() const { return 1 + 1.5 * sigma; }
  i64 reach() const { return static_cast<i64>(std::ceil(3 * sigma)) + 2; }
};

// The places of the strongest of each row, in order; or -1, last, for those that are 0.
Array strongest_in_order(const Array& strengths, i64 count) {
  if (count == 1) {
    const Array best = evaluate("argmax(strengths, axis=1)", {{"strengths", strengths}});
    return best.with(best.expanded(1));
  }
  const Array places(strengths.context(), Type::i64, {strengths.shape[0], count});
  const Array values = top_k(strengths, count, 1, true, &places);
  return sort(evaluate("where(values > 0, places, beyond)",
                       {{"values", values}, {"places", places}, {"beyond", strengths.shape[1]}}),
              1, false);
}

void measure_segments(const Caliper& caliper, const Array& plane, const Array& pose, const Array& starts,
                      const Array& ends, const Array& rows) {
  Context& context = plane.context();
  const i64 segments = starts.shape[0], count = rows.shape[1];
  const Binding unknown{"unknown", f64{NAN}}, reach{"reach", caliper.reach()};
  const Array paths(context, Type::f32, {segments, 5});
  evaluate(embedded::caliper_paths,
           {{"pose", pose},
            {"starts", starts},
            {"ends", ends},
            {"rows", plane.shape[0]},
            {"columns", plane.shape[1]},
            {"longest", caliper.longest}},
           &paths);
  const Array profiles(context, Type::f32, {segments, caliper.longest + 2 * caliper.reach() + 3});
  evaluate(embedded::caliper_profiles,
           {{"image", plane},
            {"paths", paths},
            {"width", caliper.width},
            {"lanes", static_cast<i64>(std::ceil(2 * caliper.width))},
            reach,
            unknown},
           &profiles);
  const Array strengths(context, Type::f32, {segments, std::max(caliper.longest + 2, count)});
  const Binding places{"places", Array(context, Type::f32, strengths.shape)};
  const Binding contrasts{"contrasts", Array(context, Type::f32, strengths.shape)};
  const int unwanted = caliper.polarity == EdgePolarity::any ? 0 : caliper.polarity == EdgePolarity::rising ? -1 : 1;
  Formula(context, embedded::caliper_edges,
          {{"profiles", profiles},
           {"paths", paths},
           {"sigma", caliper.sigma},
           {"window", caliper.window()},
           {"min_contrast", caliper.min_contrast},
           {"unwanted", unwanted},
           {"strengths", strengths},
           reach,
           places,
           contrasts})
      .run();
  evaluate(embedded::caliper_rows,
           {{"chosen", strongest_in_order(strengths, count)}, {"paths", paths}, places, contrasts, unknown}, &rows);
}

void check_within(f64 value, f64 least, f64 greatest, std::string_view argument) {
  if (!(value >= least && value <= greatest))
    fail(Status::argument, "{} is {}, but must be from {} to {}", argument, value, least, greatest);
}

}  // namespace

Array calipers(const Array& image, const Array& starts, const Array& ends, f64 width, f64 sigma, EdgePolarity polarity,
               f64 min_contrast, i64 count, const Array* pose, const Array* out) {
  const Image batch = checked_gauged_image(image);
  if (starts.rank() != 2 || starts.shape[1] != 2 || ends.shape != starts.shape) {
    fail(Status::shape, "starts and ends have shapes {} and {}, but both must be (segments, 2)", to_text(starts.shape),
         to_text(ends.shape));
  }
  check_real(starts, "starts");
  check_real(ends, "ends");
  check_within(width, 1, 1024, "width");
  check_within(sigma, 0.5, 64, "sigma");
  check_within(min_contrast, 0, INFINITY, "min_contrast");
  check_within(static_cast<f64>(count), 0, 1024, "count");
  const Array poses = checked_poses(image.context(), pose, batch.count);
  const i64 segments = starts.shape[0];
  const Dims shape{batch.count, segments, count, 3};
  const Result result(image.context(), out, Type::f64, image.rank() == 4 ? shape : shape.without(0),
                      {&image, &starts, &ends});
  const Array rows = array_reshape(result.target(), shape);
  const Caliper caliper{width, sigma, min_contrast, polarity,
                        static_cast<i64>(std::hypot(batch.height, batch.width)) + 4};
  const i64 step = ceil_div(samples_at_once, caliper.longest + 2 * caliper.reach() + count);
  for (i64 index = 0; index < batch.count && !rows.empty(); ++index) {
    const Array plane = gauged_plane(image, index);
    for (i64 first = 0; first < segments; first += step) {
      const auto some = [&](const Array& all) { return part(all, 0, first, std::min(step, segments - first)); };
      measure_segments(caliper, plane, poses.with(poses.selected(0, index)), some(starts), some(ends),
                       some(rows.with(rows.selected(0, index))));
    }
  }
  return result.finish();
}

}  // namespace graft::routines
