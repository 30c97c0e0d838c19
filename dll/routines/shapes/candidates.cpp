#include "routines/shapes/candidates.h"

#include "backend/shapes.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/sorts.h"
#include "routines/shapes/shape_cells.graft.h"
#include "routines/shapes/shape_directions.graft.h"
#include "routines/shapes/shape_seeds.graft.h"
#include "routines/shapes/shape_spin.graft.h"
#include "routines/shapes/shape_spun.graft.h"
#include "routines/shapes/shape_starts.graft.h"
#include "routines/shapes/shape_summits.graft.h"

namespace graft::routines {
namespace {

constexpr i64 overhang = 3;  // how far outside the top level a part's centroid is sought
constexpr i64 poses_at_a_place = 8;
constexpr i64 spins = 3;

struct Directions {
  Array downs, acrosses;
};

f32 negative_gain_of(const ShapeModel& model) { return model.polarity ? 0 : -1; }

Directions directions_of(const Array& plane, i64 margin, const Dims& shape) {
  Directions planes{{plane.context(), Type::f32, shape}, {plane.context(), Type::f32, shape}};
  Formula(plane.context(), embedded::shape_directions,
          {{"image", plane}, {"margin", margin}, {"downs", planes.downs}, {"acrosses", planes.acrosses}})
      .run();
  return planes;
}

Array best_scores(const ShapeModel& model, const Directions& planes, const Dims& shape) {
  Array best(model.context(), Type::f32, shape);
  model.context().use<Shapes>()->sweep({.down = planes.downs.as<f32>(),
                                        .across = planes.acrosses.as<f32>(),
                                        .taps = model.taps.as<ShapeTap>(),
                                        .best = best.as<f32>(),
                                        .rows = static_cast<i32>(shape[0]),
                                        .columns = static_cast<i32>(shape[1]),
                                        .pitch = static_cast<i32>(planes.downs.shape[1]),
                                        .poses = static_cast<i32>(model.taps.shape[0]),
                                        .points = static_cast<i32>(model.taps.shape[1]),
                                        .negative_gain = negative_gain_of(model)});
  return best;
}

// The best local maxima of each of some planes of (scales, angles).
Leaders best_poses(const ShapeModel& model, const Array& scores, i64 count) {
  const Array summits(model.context(), Type::f32, scores.shape);
  evaluate(embedded::shape_summits, {{"scores", scores}, {"wraps", model.turns_fully()}}, &summits);
  return leaders_of(array_reshape(summits, Dims{scores.shape[0], -1}), count);
}

}  // namespace

Leaders leaders_of(const Array& values, i64 count) {
  count = std::min(count, values.shape.back());
  const Array places(values.context(), Type::i64, values.shape.with(values.rank() - 1, count));
  return {top_k(values, count, -1, true, &places), places};
}

Array first_candidates(const ShapeModel& model, const Array& plane, i64 places) {
  Context& context = model.context();
  const Dims swept{plane.shape[0] + 2 * overhang, round_up(plane.shape[1] + 2 * overhang, ShapeSweep::run)};
  const Directions planes =
      directions_of(plane, model.reach + overhang, {swept[0] + 2 * model.reach, swept[1] + 2 * model.reach});
  const Array tops(context, Type::f32, {ceil_div(swept[0], 3), ceil_div(swept[1], 3)});
  const Binding in_cells{"places", Array(context, Type::u8, tops.shape)};
  Formula(context, embedded::shape_cells, {{"best", best_scores(model, planes, swept)}, {"tops", tops}, in_cells})
      .run();
  const Array chosen = leaders_of(array_reshape(tops, Dims{-1}), places).places;

  const Array totals(context, Type::f32, {chosen.size(), model.taps.shape[0], 9});
  evaluate(embedded::shape_seeds,
           {{"chosen", chosen},
            in_cells,
            {"taps", model.taps},
            {"normals", array_reinterpret(model.taps, Type::f32)},
            {"downs", planes.downs},
            {"acrosses", planes.acrosses}},
           &totals);
  const Binding negative_gain{"negative_gain", f64{negative_gain_of(model)}};
  const Array scores =
      evaluate("amax(max(totals, negative_gain * totals), axis=2)", {{"totals", totals}, negative_gain});
  const Leaders turns = best_poses(
      model, array_reshape(scores, Dims{chosen.size(), model.log_scales.count, model.angles.count}), poses_at_a_place);

  const Array ranks(context, Type::f32, turns.values.shape);
  evaluate("ranks[c, k] = scores[c, k] + (k == 0)", {{"scores", turns.values}}, &ranks);
  const Array picks = leaders_of(array_reshape(ranks, Dims{-1}), 2 * places).places;
  const Array poses(context, Type::f32, {picks.size(), candidate_fields});
  return evaluate(embedded::shape_starts,
                  {{"picks", picks},
                   {"turns", turns.places},
                   {"scores", turns.values},
                   {"totals", totals},
                   {"chosen", chosen},
                   in_cells,
                   negative_gain,
                   {"overhang", overhang},
                   {"unit", 1 << model.top()},
                   {"angles", model.angles.count},
                   {"least_angle", model.angles.least},
                   {"angle_step", model.angles.step()},
                   {"least_scale", model.log_scales.least},
                   {"scale_step", model.log_scales.step()}},
                  &poses);
}

Array spun_candidates(const ShapeModel& model, const Array& plane, int level, const Array& poses) {
  Steps angles = model.angles;
  angles.count = 1 + ((angles.count - 1) << (model.top() - level));
  const Place pivot = model.pivot.value_or(Place{});
  const Binding pivot_y{"pivot_y", pivot.row}, pivot_x{"pivot_x", pivot.column};
  const Binding least_angle{"least_angle", angles.least}, angle_step{"angle_step", angles.step()};
  const Array scores(model.context(), Type::f32, {poses.shape[0], 1, angles.count});
  evaluate(embedded::shape_spin,
           {{"image", plane},
            {"points", model.levels[level]},
            {"poses", poses},
            {"unit", 1 << level},
            pivot_y,
            pivot_x,
            least_angle,
            angle_step},
           &scores);
  const Array turns = best_poses(model, scores, spins).places;
  const Array spun(model.context(), Type::f32, {turns.size(), candidate_fields});
  return evaluate(embedded::shape_spun, {{"poses", poses}, {"turns", turns}, pivot_y, pivot_x, least_angle, angle_step},
                  &spun);
}

}  // namespace graft::routines
