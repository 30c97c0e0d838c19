// Linear filters of any rank.
#include <optional>

#include "routines/filters/weights.h"
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/images.h"
#include "routines/ndimage/axis_passes.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

Dims chosen_axes(std::span<const i32> axes, int rank) {
  Dims chosen = checked_axes(axes, rank);
  for (int axis = 0; axes.empty() && axis < rank; ++axis) chosen.push_back(axis);
  return chosen;
}

// A Gaussian's derivative is the Gaussian times a Hermite polynomial.
std::vector<f64> derivative_weights(f64 sigma, i32 order, i32 radius) {
  constexpr i32 highest_order = 16;
  if (!(sigma >= 0) || std::isinf(sigma))
    fail(Status::argument, "sigma has {}, but must be finite, and 0 or more", sigma);
  if (order < 0 || order > highest_order)
    fail(Status::argument, "order has {}, but must be from 0 to {}", order, highest_order);
  if (radius < -1) fail(Status::argument, "radius has {}, but must be 0 or more, or -1 for 4 sigma", radius);
  if (sigma <= 1e-15) return {};
  const f64 reach = radius >= 0 ? radius : std::floor(4 * sigma + 0.5);
  if (2 * reach + 1 > longest_window) {
    fail(Status::limit, "sigma and radius give a radius of {}, but it may be at most {}", reach, longest_window / 2);
  }
  std::vector<f64> weights = gaussian_weights(sigma, 2 * static_cast<i32>(reach) + 1);
  for (f64 place = -reach; f64 & weight : weights) {
    f64 before = 0;
    for (i32 degree = 0; degree < order; ++degree) {
      before = std::exchange(weight, (place * weight - degree * before) / (sigma * sigma));
    }
    ++place;
  }
  return weights;
}

// Adds up a derivative along each axis, or takes the length of them all.
Array over_derivatives(const Array& input, const Dims& axes, bool as_length, Border border, f64 fill, const Array* out,
                       FunctionRef<AxisWeights(i64)> weights_for) {
  const Type real = floating_of(input.type);
  std::optional<Array> total;
  for (const i64 axis : axes) {
    const Binding term{"term", correlate_along_axes(input, weights_for(axis), border, fill, real, nullptr)};
    const Binding so_far = total ? Binding("total", *total) : Binding("total", 0);
    const bool is_last = axis == axes.back();
    const Array target = is_last && out                  ? *out
                         : is_last && input.type != real ? Array(input.context(), input.type, input.shape)
                                                         : std::get<Array>(term.value);
    total = evaluate(!as_length ? "total + term"
                     : is_last  ? "sqrt(total + term * term)"
                                : "total + term * term",
                     {term, so_far}, &target);
  }
  return *total;
}

Array gaussian_derivatives(const Array& input, i32 order, std::span<const f64> sigmas, std::span<const i32> radii,
                           std::span<const i32> axes, Border border, f64 fill, const Array* out) {
  check_filtered(input, out);
  const Dims chosen = chosen_axes(axes, input.rank());
  const std::vector widths = for_each_axis(sigmas, chosen.size(), "sigma", 1.0);
  const std::vector reaches = for_each_axis(radii, chosen.size(), "radius", -1);
  return over_derivatives(input, chosen, order == 1, border, fill, out, [&](i64 axis) {
    AxisWeights weights(input.rank());
    for (int k = 0; k < chosen.size(); ++k)
      weights[chosen[k]] = derivative_weights(widths[k], chosen[k] == axis ? order : 0, reaches[k]);
    return weights;
  });
}

}  // namespace

Array nd_gaussian(const Array& input, std::span<const f64> sigmas, std::span<const i32> orders,
                  std::span<const i32> radii, Border border, f64 fill, const Array* out) {
  check_filtered(input, out);
  const std::vector widths = for_each_axis(sigmas, input.rank(), "sigma", 1.0);
  const std::vector degrees = for_each_axis(orders, input.rank(), "order", 0);
  const std::vector reaches = for_each_axis(radii, input.rank(), "radius", -1);
  AxisWeights weights;
  for (int axis = 0; axis < input.rank(); ++axis)
    weights.push_back(derivative_weights(widths[axis], degrees[axis], reaches[axis]));
  return correlate_along_axes(input, weights, border, fill, input.type, out);
}

Array nd_gaussian_laplace(const Array& input, std::span<const f64> sigmas, std::span<const i32> radii,
                          std::span<const i32> axes, Border border, f64 fill, const Array* out) {
  return gaussian_derivatives(input, 2, sigmas, radii, axes, border, fill, out);
}

Array nd_gaussian_gradient(const Array& input, std::span<const f64> sigmas, std::span<const i32> radii,
                           std::span<const i32> axes, Border border, f64 fill, const Array* out) {
  return gaussian_derivatives(input, 1, sigmas, radii, axes, border, fill, out);
}

Array nd_laplace(const Array& input, std::span<const i32> axes, Border border, f64 fill, const Array* out) {
  check_filtered(input, out);
  return over_derivatives(input, chosen_axes(axes, input.rank()), false, border, fill, out, [&](i64 axis) {
    AxisWeights weights(input.rank());
    weights[axis] = {1, -2, 1};
    return weights;
  });
}

Array nd_sobel(const Array& input, i32 axis, std::span<const i32> axes, Border border, f64 fill, const Array* out) {
  check_filtered(input, out);
  AxisWeights across(input.rank());
  for (const i64 other : chosen_axes(axes, input.rank())) across[other] = {1, 2, 1};
  const int along = checked_axis(axis, input.rank());
  across[along] = {-1, 0, 1};
  if (border != Border::constant || fill == 0)
    return correlate_along_axes(input, across, border, fill, input.type, out);
  // With a fill the order of the passes shows, and SciPy's first is the derivative.
  AxisWeights first(input.rank());
  std::swap(first[along], across[along]);
  const Array slopes = correlate_along_axes(input, first, border, fill, floating_of(input.type), nullptr);
  return correlate_along_axes(slopes, across, border, fill, input.type, out);
}

Array nd_uniform(const Array& input, std::span<const i32> sizes, std::span<const i32> origins, Border border, f64 fill,
                 const Array* out) {
  check_filtered(input, out);
  return rectangle_along_axes(input, AxisWindow(sizes, origins, input.rank()), Statistic::mean, border, fill, out);
}

Array nd_correlate(const Array& input, const Array& weights, std::span<const i32> origins, Border border, f64 fill,
                   const Array* out) {
  check_filtered(input, out);
  check_real(weights, "weights");
  const int rank = input.rank();
  if (weights.rank() != rank || weights.empty()) {
    fail(Status::shape, "weights has shape {}, but must have rank {} and not be empty", to_text(weights.shape), rank);
  }
  std::vector<i32> sides;
  for (const i64 side : weights.shape) sides.push_back(saturate<i32>(side));
  const AxisWindow window(sides, origins, rank);
  window.check_area();
  Array target = out ? *out : Array(input.context(), input.type, input.shape);
  if (input.empty()) return target;

  // The image filters serve a window that lies along one axis, or along the last two.
  const auto long_sides = std::ranges::count_if(sides, [](i32 side) { return side > 1; });
  const bool is_planar = long_sides == 1 || (long_sides == 2 && sides[rank - 1] > 1 && sides[rank - 2] > 1);
  if (is_planar && !is_wide(input.type)) {
    const Array list = convert(weights, Type::f32);
    return along_axes(input, window.sizes, true, input.type, input.type, &target,
                      [&](const Array& planes, int down, int across, const Array& into) {
                        in_own_type(planes, &into, [&](const Array& pixels, const Array* pixels_out) {
                          return run_pass(pixels, window.plane(down, across, border, pixel_value(Type::f32, fill)),
                                          pixels.type, pixels_out, [&](Filters& filters, const FilterPass& pass) {
                                            filters.weighted_by(pass, list.as<f32>());
                                          });
                        });
                      });
  }

  std::string loops;
  std::string ends;
  for (int axis = 0; axis < rank; ++axis) {
    if (sides[axis] == 1) continue;
    loops += text("for k{} in 0..{} {{ ", axis, sides[axis]);
    ends += " }";
  }
  const auto counter = [&](int axis) { return sides[axis] == 1 ? std::string("0") : text("k{}", axis); };
  const std::string reach =
      subscripts(rank, [&](int axis) { return text("i{} + {} - {}", axis, counter(axis), window.anchors[axis]); });
  const std::string formula = text(
      "let total = {}(0)\n{}let weight = weights[{}]\n"
      "total = total + where(weight == 0, 0, weight * nearest(input, {}, border=constant, fill=fill)){}\nout[{}] = "
      "total",
      name_of(floating_of(input.type)), loops, subscripts(rank, counter), reach, ends, own_subscripts(rank));
  // An integer array cannot hold every fill.
  const bool holds_fill = border != Border::constant || pixel_value(input.type, fill) == fill;
  const Type real = floating_of(input.type);
  return evaluate(with_border(formula, border),
                  {{"input", holds_fill || input.type == real ? input : convert(input, real)},
                   {"weights", packed(weights, real)},
                   {"fill", fill}},
                  &target);
}

}  // namespace graft::routines
