// Filters that weigh the pixels of a window.
#include <numbers>
#include <numeric>
#include <vector>

#include "core/error.h"
#include "routines/filters/weights.h"
#include "routines/filters/wide.h"
#include "routines/generated/filters.h"
#include "routines/images.h"

namespace graft::routines {
namespace {

using Weights = std::vector<f64>;

constexpr f64 largest_f32 = std::numeric_limits<f32>::max();

Weights checked_weights(std::span<const f64> values, std::string_view argument) {
  Weights weights;
  for (const f64 value : values) {
    if (!(std::abs(value) <= largest_f32)) {
      fail(Status::argument, "{}[{}] is {}, but a weight must be finite as f32", argument, weights.size(), value);
    }
    weights.push_back(value);
  }
  return weights;
}

std::vector<f32> as_f32(const Weights& weights) { return {weights.begin(), weights.end()}; }

Array weighted_sum(const Array& image, const FilterWindow& window, const Weights& weights, f64 gain, Type type,
                   const Array* out) {
  if (is_wide(image.type)) return weighted_sum_wide(image, window, weights, gain, type, out);
  return run_pass(image, window, type, out, [&](Filters& filters, FilterPass pass) {
    pass.gain_out = static_cast<f32>(gain);
    filters.weighted(pass, Combine::sum, as_f32(weights));
  });
}

Array separable_sum(const Array& image, const FilterWindow& window, const Weights& down, const Weights& across,
                    Type type, const Array* out) {
  if (window.is_short() && !is_wide(image.type)) {
    return run_pass(image, window, type, out, [&](Filters& filters, const FilterPass& pass) {
      filters.separable(pass, as_f32(down), as_f32(across));
    });
  }
  if (window.rows == 1) return weighted_sum(image, window, across, down[0], type, out);
  if (window.columns == 1) return weighted_sum(image, window, down, across[0], type, out);
  FilterWindow second = column_of(window);
  second.fill *= std::accumulate(across.begin(), across.end(), 0.0);  // a filled row, once filtered
  return weighted_sum(weighted_sum(image, row_of(window), across, 1, floating_of(image.type), nullptr), second, down, 1,
                      type, out);
}

Array separable_filter(const Array& image, const FilterWindow& window, const Weights& down, const Weights& across,
                       const Array* out) {
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    return separable_sum(pixels, window, down, across, pixels.type, into);
  });
}

f64 bell(f64 distance, f64 sigma) { return distance == 0 ? 1 : std::exp(-0.5 * std::pow(distance / sigma, 2)); }

i64 gaussian_side(f64 sigma, i32 radius, char axis) {
  constexpr i64 largest_radius = longest_window / 2;
  if (!(sigma >= 0) || std::isinf(sigma)) {
    fail(Status::argument, "sigma_{} is {}, but must be finite, and 0 or more", axis, sigma);
  }
  if (radius < -1 || radius > largest_radius) {
    fail(radius < 0 ? Status::argument : Status::limit, "radius_{} is {}, but must be from 0 to {}, or -1 for 4 sigma",
         axis, radius, largest_radius);
  }
  const f64 reach = radius >= 0 ? radius : std::floor(4 * sigma + 0.5);
  if (reach > largest_radius) {
    fail(Status::limit, "sigma_{} is {}, but 4 sigma may be at most {} unless a radius is given", axis, sigma,
         largest_radius);
  }
  return 2 * static_cast<i64>(reach) + 1;
}

// The coefficients of (x - 1)^order * (x + 1)^(size - 1 - order).
Weights sobel_weights(i32 order, i32 size) {
  std::vector<f64> values(size);
  values[0] = 1;
  for (i32 factor = 1; factor < size; ++factor) {
    for (i32 i = factor; i >= 0; --i)
      values[i] = (factor <= order ? -values[i] : values[i]) + (i > 0 ? values[i - 1] : 0);
  }
  return checked_weights(values, "size");
}

void check_positive(f64 sigma, std::string_view argument) {
  if (!(sigma > 0)) fail(Status::argument, "{} is {}, but must be above 0", argument, sigma);
}

// A Gaussian of distance inside the ellipse that fits the window, and 0 outside.
Weights nearness_weights(const FilterWindow& window, f64 sigma) {
  const i64 height = window.top;
  const i64 width = window.left;
  Weights weights;
  for (i64 y = -height; y <= height; ++y) {
    for (i64 x = -width; x <= width; ++x) {
      const bool inside = y * y * width * width + x * x * height * height <= width * width * height * height;
      weights.push_back(inside ? bell(std::sqrt(y * y + x * x), sigma) : 0);
    }
  }
  return weights;
}

}  // namespace

Weights gaussian_weights(f64 sigma, i32 side) {
  std::vector<f64> values;
  for (i32 offset = -side / 2; offset <= side / 2; ++offset) values.push_back(bell(offset, sigma));
  const f64 total = std::accumulate(values.begin(), values.end(), 0.0);
  for (f64& value : values) value /= total;
  return values;
}

Array gaussian(const Array& image, f64 sigma_y, f64 sigma_x, i32 radius_y, i32 radius_x, Border border, f64 fill,
               const Array* out) {
  const i64 rows = gaussian_side(sigma_y, radius_y, 'y');
  const FilterWindow window = checked_window(image, rows, gaussian_side(sigma_x, radius_x, 'x'), border, fill, out);
  return separable_filter(image, window, gaussian_weights(sigma_y, window.rows),
                          gaussian_weights(sigma_x, window.columns), out);
}

Array box(const Array& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out) {
  const FilterWindow window = checked_window(image, rows, columns, border, fill, out);
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    return rectangle(pixels, window, Statistic::mean, into);
  });
}

Array correlate(const Array& image, i32 rows, i32 columns, std::span<const f64> weights, Border border, f64 fill,
                const Array* out) {
  const FilterWindow window = checked_window(image, rows, columns, border, fill, out);
  check_area(window);
  if (std::ssize(weights) != window.area()) {
    fail(Status::argument, "weights holds {} numbers, but a {} x {} window needs {}", weights.size(), rows, columns,
         window.area());
  }
  const Weights checked = checked_weights(weights, "weights");
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    return weighted_sum(pixels, window, checked, 1, pixels.type, into);
  });
}

Array correlate_separable(const Array& image, std::span<const f64> weights_y, std::span<const f64> weights_x,
                          Border border, f64 fill, const Array* out) {
  const FilterWindow window = checked_window(image, std::ssize(weights_y), std::ssize(weights_x), border, fill, out);
  const Weights down = checked_weights(weights_y, "weights_y");
  return separable_filter(image, window, down, checked_weights(weights_x, "weights_x"), out);
}

Array sobel(const Array& image, i32 order_y, i32 order_x, i32 size, Border border, f64 fill, const Array* out) {
  if (size < 3 || size > 31 || size % 2 == 0) fail(Status::argument, "size is {}, but must be odd, from 3 to 31", size);
  if (std::min(order_y, order_x) < 0 || std::max(order_y, order_x) >= size || order_y + order_x == 0) {
    fail(Status::argument, "order_y and order_x are {} and {}, but must be from 0 to {}, and not both 0", order_y,
         order_x, size - 1);
  }
  const FilterWindow window = checked_window(image, size, size, border, fill, out);
  return separable_sum(as_pixels(image), window, sobel_weights(order_y, size), sobel_weights(order_x, size),
                       floating_of(image.type), out);
}

Array bilateral(const Array& image, i32 rows, i32 columns, f64 sigma_space, f64 sigma_range, Border border, f64 fill,
                const Array* out) {
  const FilterWindow window = checked_window(image, rows, columns, border, fill, out);
  check_odd(window);
  check_area(window);
  check_positive(sigma_space, "sigma_space");
  check_positive(sigma_range, "sigma_range");
  const Weights nearness = nearness_weights(window, sigma_space);
  if (is_wide(image.type)) return bilateral_wide(image, window, nearness, sigma_range, out);
  const auto range_scale = static_cast<f32>(std::min(std::sqrt(std::numbers::log2e / 2) / sigma_range, largest_f32));
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    return run_pass(pixels, window, pixels.type, into, [&](Filters& filters, const FilterPass& pass) {
      filters.bilateral(pass, as_f32(nearness), range_scale);
    });
  });
}

}  // namespace graft::routines
