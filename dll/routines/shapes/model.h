// Shape-based matching, after C. Steger: normalised gradient directions are compared at every pose on top of a pyramid,
// and the best candidates are fitted to the edges of each finer level by least squares.
#pragma once

#include <numbers>
#include <vector>

#include "routines/array.h"
#include "routines/shapes/outline.h"

namespace graft::routines {

// Evenly spaced values, which include both ends.
struct Steps {
  f64 least, greatest;
  i64 count;

  f64 step() const { return count > 1 ? (greatest - least) / static_cast<f64>(count - 1) : 0; }
  f64 operator[](i64 index) const { return least + step() * static_cast<f64>(index); }
};

// Places are counted from the centroid of the edges, and angles are in radians.
struct ShapeModel {
  // For each level, from the finest, f32 of shape (6, points): place, unit normal, and the offset and the strength that
  // shape_probe.graft finds in the pattern itself.
  std::vector<Array> levels;
  Array taps;  // ShapeTaps of the top level, as i32 of shape (scales * angles, points, 4)
  i64 reach;   // of those taps from the centroid
  Steps angles, log_scales;
  bool polarity;
  f64 radius;
  Place centre;  // of the pattern
  Rectangle box;
  std::optional<Place> pivot;  // if the part is mostly round

  Context& context() const { return taps.context(); }
  int top() const { return static_cast<int>(levels.size()) - 1; }
  bool turns_fully() const { return angles.greatest - angles.least > 2 * std::numbers::pi - 1e-9; }
};

std::shared_ptr<ShapeModel> shape_model_create(const Array& pattern, const Array* mask, f64 least_angle,
                                               f64 greatest_angle, f64 least_scale, f64 greatest_scale, bool polarity);

Array shape_model_find(const ShapeModel& model, const Array& image, i64 count, f64 min_score, f64 max_overlap,
                       const Array* out);

}  // namespace graft::routines
