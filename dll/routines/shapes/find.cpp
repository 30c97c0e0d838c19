#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/gauging/planes.h"
#include "routines/generated/rearrange.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/shapes/candidates.h"
#include "routines/shapes/parts/shape_probe.graft.h"
#include "routines/shapes/parts/shape_sums.graft.h"
#include "routines/shapes/pyramid.h"
#include "routines/shapes/shape_overlaps.graft.h"
#include "routines/shapes/shape_rows.graft.h"
#include "routines/shapes/shape_step.graft.h"
#include "routines/shapes/shape_twins.graft.h"

namespace graft::routines {
namespace {

constexpr i64 most_parts = 1024;
constexpr f64 no_match = std::numeric_limits<f64>::quiet_NaN();

// One round of fitting.
struct Round {
  f64 tolerance;       // the miss, in pixels, at which an edge's weight has fallen to a quarter
  f64 least_response;  // below 1 it lengthens the step, which is safe only near the answer
};
constexpr Round capture{2.5, 1}, settle{1, 0.5}, polish{0.5, 0.25};

class Search {
 public:
  Search(const ShapeModel& model, const Array& plane) : model_(model), planes_(shape_pyramid(plane, model.top())) {}

  // The best candidates in order, of which no two are the same.
  Array candidates(i64 count) const {
    const int top = model_.top();
    const i64 fewest = 4 + 8 * count;
    Array poses = first_candidates(model_, planes_[top], 56 + 8 * count);
    for (int level = top;; --level) {
      poses = fitted(poses, level, {capture, settle});
      if (level == 0) return distinct(fitted(distinct(poses, 0, fewest), 0, {polish, polish}), 0, fewest);
      poses = distinct(poses, level, std::max(fewest, poses.shape[0] / 3));
      if (level == std::max(1, top - 2) && model_.pivot && model_.angles.count > 1) {
        const Array places = best_apart(poses, *model_.pivot, 2 << level, INFINITY, count + 1);
        const Array spun =
            fitted(spun_candidates(model_, planes_[level], level, places), level, {capture, capture, settle});
        poses = concatenate(std::array{poses, spun}, 0);
      }
    }
  }

 private:
  Array fitted(Array poses, int level, std::initializer_list<Round> rounds) const {
    const std::string sum_edges = std::string(embedded::shape_probe).append(embedded::shape_sums);
    Context& context = model_.context();
    const Array sums(context, Type::f32, {17, poses.shape[0]});
    const Binding unit{"unit", 1 << level};
    Formula probe(context, sum_edges, {{"image", planes_[level]}, {"points", model_.levels[level]}, unit});
    for (i64 k = 0; k < sums.shape[0]; ++k) probe.set(text("s{}", k), sums.with(sums.selected(0, k)));
    const f64 slack = model_.turns_fully() ? INFINITY : 0;
    Formula step(context, embedded::shape_step,
                 {{"sums", sums},
                  unit,
                  {"points", model_.levels[level].shape[1]},
                  {"radius", std::ldexp(model_.radius, -level)},
                  {"least_angle", model_.angles.least - slack},
                  {"greatest_angle", model_.angles.greatest + slack},
                  {"least_scale", std::exp(model_.log_scales.least)},
                  {"greatest_scale", std::exp(model_.log_scales.greatest)}});
    for (const Round& round : rounds) {
      probe.set("poses", poses);
      probe.set("tolerance", round.tolerance);
      probe.run();
      step.set("poses", poses);
      poses = Array(context, Type::f32, poses.shape);
      step.set("moved", poses);
      step.set("least_response", round.least_response);
      step.run();
    }
    return poses;
  }

  Array distinct(const Array& poses, int level, i64 count) const {
    const f64 reach = std::ldexp(1.5, level);
    return best_apart(poses, {}, reach, reach / model_.radius, count);
  }

  static Array best_apart(const Array& poses, Place pivot, f64 reach, f64 turn, i64 count) {
    const Leaders best = leaders_of(
        evaluate(
            embedded::shape_twins,
            {{"poses", poses}, {"pivot_y", pivot.row}, {"pivot_x", pivot.column}, {"reach", reach}, {"turn", turn}}),
        count);
    const Array kept(poses.context(), Type::f32, {best.places.size(), candidate_fields});
    return evaluate("kept[h, field] = where(field == 6, scores[h], poses[order[h], field])",
                    {{"poses", poses}, {"scores", best.values}, {"order", best.places}}, &kept);
  }

  const ShapeModel& model_;
  std::vector<Array> planes_;
};

// The candidates' scores, but -1 for each that a better one overlaps too much.
Array scores_without_overlaps(const ShapeModel& model, const Array& poses, f64 max_overlap) {
  const Array overlaps(model.context(), Type::boolean, {poses.shape[0], poses.shape[0]});
  evaluate(embedded::shape_overlaps,
           {{"poses", poses},
            {"radius", model.radius},
            {"box_y", model.box.centre.row},
            {"box_x", model.box.centre.column},
            {"box_angle", model.box.angle},
            {"height", model.box.height},
            {"width", model.box.width},
            {"max_overlap", max_overlap}},
           &overlaps);
  // One that is itself dropped drops no other. An odd number of rounds never leaves two that overlap.
  const Array own = poses.with(poses.selected(1, 6));
  Array scores = own;
  for (int round = 0; round < 3; ++round) {
    scores = evaluate("amin(where(overlaps && others > 0, -1, own), axis=1)",
                      {{"overlaps", overlaps}, {"others", scores}, {"own", own.with(own.expanded(1))}});
  }
  return scores;
}

void find_in(const ShapeModel& model, const Array& plane, f64 min_score, f64 max_overlap, const Array& rows) {
  const i64 count = rows.shape[0];
  const Array poses = Search(model, plane).candidates(count);
  const Leaders best = leaders_of(
      count == 1 ? poses.with(poses.selected(1, 6)) : scores_without_overlaps(model, poses, max_overlap), count);
  evaluate(embedded::shape_rows,
           {{"poses", poses},
            {"order", best.places},
            {"scores", best.values},
            {"centre_y", model.centre.row},
            {"centre_x", model.centre.column},
            {"wraps", model.turns_fully()},
            {"least_angle", model.angles.least},
            {"greatest_angle", model.angles.greatest},
            {"least_scale", std::exp(model.log_scales.least)},
            {"greatest_scale", std::exp(model.log_scales.greatest)},
            {"min_score", min_score},
            {"unknown", no_match}},
           &rows);
}

void check_share(f64 share, std::string_view argument) {
  if (!(share >= 0 && share <= 1)) fail(Status::argument, "{} is {}, but must be from 0 to 1", argument, share);
}

}  // namespace

Array shape_model_find(const ShapeModel& model, const Array& image, i64 count, f64 min_score, f64 max_overlap,
                       const Array* out) {
  const Image batch = checked_gauged_image(image);
  if (count < 0 || count > most_parts)
    fail(count < 0 ? Status::argument : Status::limit, "count is {}, but must be from 0 to {}", count, most_parts);
  check_share(min_score, "min_score");
  check_share(max_overlap, "max_overlap");
  const Dims shape{batch.count, count, 5};
  const Result result(image.context(), out, Type::f64, image.rank() == 4 ? shape : shape.without(0), {&image});
  const Array rows = array_reshape(result.target(), shape);
  if (count == 0 || std::min(batch.height, batch.width) >> model.top() == 0) {
    array_fill(rows, no_match);
    return result.finish();
  }
  for (i64 index = 0; index < batch.count; ++index)
    find_in(model, gauged_plane(image, index), min_score, max_overlap, rows.with(rows.selected(0, index)));
  return result.finish();
}

}  // namespace graft::routines
