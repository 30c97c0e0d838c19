#include <cstring>

#include "backend/drawing.h"
#include "core/error.h"
#include "core/f16.h"
#include "routines/drawing/figure_boxes.graft.h"
#include "routines/drawing/figure_corners.graft.h"
#include "routines/formulas/formula.h"
#include "routines/gauging/planes.h"
#include "routines/generated/drawing.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"

namespace graft::routines {
namespace {

constexpr i64 most_corners = 1024;

void check_figures(const Array& shapes, Figure figure) {
  check_real(shapes, "shapes");
  const i64 last = shapes.rank() > 0 ? shapes.shape.back() : 0;
  const i64 corners = shapes.rank() > 1 ? shapes.shape[shapes.rank() - 2] : 0;
  const bool suits = figure == Figure::polygon ? last == 2 && corners >= 3 && corners <= most_corners
                                               : last == 4 || (last == 3 && figure == Figure::circle);
  constexpr std::array wanted{"lines are (..., 4)", "boxes are (..., 4)", "circles are (..., 3) or (..., 4)",
                              "polygons are (..., 3 to 1024 corners, 2)"};
  if (!suits)
    fail(Status::shape, "shapes has shape {}, but {}", to_text(shapes.shape), wanted[static_cast<int>(figure)]);
}

// (shapes, points, 2). A circle's second point is its radius, and something to ignore.
Array points_of(const Array& shapes, Figure figure, f64 thickness) {
  if (figure == Figure::polygon) {
    const i64 corners = shapes.shape[shapes.rank() - 2];
    return reshaped(shapes, {shapes.size() / (2 * corners), corners, 2});
  }
  const Array rows = reshaped(shapes, {shapes.size() / shapes.shape.back(), shapes.shape.back()});
  const Array points(shapes.context(), Type::f64, {rows.shape[0], figure == Figure::box ? 4 : 2, 2});
  if (figure == Figure::box)
    return evaluate(embedded::figure_boxes, {{"boxes", rows}, {"inset", thickness / 2}}, &points);
  return evaluate("points[n, k, axis] = rows[n, 2 * k + axis]", {{"rows", rows}}, &points);
}

u64 bits_of_pixel(Type type, f64 value) {
  u64 bits = 0;
  const auto keep = [&](auto pixel) { std::memcpy(&bits, &pixel, sizeof pixel); };
  if (type == Type::boolean) return value != 0 ? 1 : 0;
  if (type == Type::f16) {
    keep(f16(value));
  } else {
    with_scalar(type, [&]<class T>(T) { keep(saturate<T>(value)); });
  }
  return bits;
}

}  // namespace

void draw(const Array& image, const Array& shapes, Figure figure, std::span<const f64> colour, f64 thickness,
          const Array* pose) {
  const Image canvas = checked_image(image, "image");
  check_sides(canvas, "image");
  check_out(&image, image.type, image.shape, "image");
  if (canvas.count != 1) fail(Status::shape, "image has shape {}, but must be one image", to_text(image.shape));
  check_figures(shapes, figure);
  if (colour.size() != 1 && std::ssize(colour) != canvas.channels)
    fail(Status::argument, "colour holds {} values, but must hold 1 or the image's {}", colour.size(), canvas.channels);
  if (!(thickness >= 0 && thickness <= 65536) || (thickness == 0 && figure == Figure::line))
    fail(Status::argument, "thickness is {}, but must be at most 65536 and above 0, or 0 to fill a closed shape",
         thickness);
  const Array poses = checked_poses(image.context(), pose, 1);
  if (image.empty() || shapes.empty()) return;

  const Array given = points_of(shapes, figure, thickness);
  const Array points(image.context(), Type::f64, given.shape);
  evaluate(embedded::figure_corners,
           {{"given", given}, {"pose", poses.with(poses.selected(0, 0))}, {"has_radius", figure == Figure::circle}},
           &points);
  Strokes strokes{.image = canvas,
                  .points = points.as<f64>(),
                  .count = points.shape[0],
                  .half_thickness = thickness / 2,
                  .corners = static_cast<i32>(points.shape[1]),
                  .is_round = figure == Figure::circle,
                  .element_bytes = static_cast<i32>(size_of(image.type))};
  for (i32 channel = 0; channel < canvas.channels; ++channel)
    strokes.colour[channel] = bits_of_pixel(image.type, colour[channel % colour.size()]);
  image.context().use<Drawing>()->draw(strokes);
}

}  // namespace graft::routines
