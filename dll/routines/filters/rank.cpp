// Filters that pick one of a window's values: median and morphology.
#include <vector>

#include "core/error.h"
#include "routines/filters/wide.h"
#include "routines/generated/filters.h"
#include "routines/images.h"

namespace graft::routines {
namespace {

using Mask = std::span<const std::byte>;

// The fill is a value of the image's type.
FilterWindow rank_window(const View& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out) {
  return checked_window(image, rows, columns, border, pixel_value(image.type, fill), out);
}

// Picking a value needs no conversion of bool.
Array picked(const Array& image, const Array* out, FunctionRef<Array(const Array&, const Array*)> filter) {
  return image.type == Type::boolean ? filter(image, out) : in_own_type(image, out, filter);
}

// A window, and the places in it that count.
class Footprint {
 public:
  Footprint(const FilterWindow& window, Mask mask) : window_(window) {
    if (mask.empty()) return;
    if (std::ssize(mask) != window.area()) {
      fail(Status::argument, "mask holds {} bytes, but a {} x {} window needs {}, or 0 for a rectangle", mask.size(),
           window.rows, window.columns, window.area());
    }
    const i64 gaps = std::ranges::count(mask, std::byte{0});
    if (gaps == window.area()) fail(Status::argument, "mask is all zeros, but must select at least one pixel");
    if (gaps == 0) return;
    check_area(window);
    for (const std::byte place : mask) weights_.push_back(place == std::byte{0} ? 0 : 1);
  }

  // By 180 degrees, about the result's own pixel.
  Footprint rotated() const {
    Footprint other = *this;
    other.window_.top = window_.rows - 1 - window_.top;
    other.window_.left = window_.columns - 1 - window_.left;
    std::ranges::reverse(other.weights_);
    return other;
  }

  Array least(const Array& image, const Array* out) const { return extreme(image, Statistic::minimum, out); }
  Array greatest(const Array& image, const Array* out) const { return extreme(image, Statistic::maximum, out); }

 private:
  Array extreme(const Array& image, Statistic statistic, const Array* out) const {
    return picked(image, out, [&](const Array& pixels, const Array* into) {
      if (weights_.empty()) return rectangle(pixels, window_, statistic, into);
      if (is_wide(pixels.type)) return extreme_wide(pixels, window_, weights_, statistic, into);
      return run_pass(pixels, window_, pixels.type, into, [&](Filters& filters, FilterPass pass) {
        if (statistic == Statistic::maximum) pass.gain_in = pass.gain_out = -1;
        filters.weighted(pass, Combine::minimum, weights_);
      });
    });
  }

  FilterWindow window_;
  std::vector<f32> weights_;  // none for a full rectangle
};

}  // namespace

Array median(const Array& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out) {
  const FilterWindow window = rank_window(image, rows, columns, border, fill, out);
  // Other pixels have no histogram on a GPU, so there the cost grows with the area.
  check_area(window, image.type == Type::u8 || image.type == Type::boolean ? largest_window : largest_window / 4);
  if (is_wide(image.type)) return median_wide(image, window, out);
  return picked(image, out, [&](const Array& pixels, const Array* into) {
    return run_pass(pixels, window, pixels.type, into,
                    [](Filters& filters, const FilterPass& pass) { filters.median(pass); });
  });
}

Array erode(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  return Footprint(rank_window(image, rows, columns, border, fill, out), mask).least(image, out);
}

Array dilate(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  return Footprint(rank_window(image, rows, columns, border, fill, out), mask).greatest(image, out);
}

Array open(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  const Footprint footprint(rank_window(image, rows, columns, border, fill, out), mask);
  return footprint.rotated().greatest(footprint.least(image, nullptr), out);
}

Array close(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  const Footprint footprint(rank_window(image, rows, columns, border, fill, out), mask);
  return footprint.least(footprint.rotated().greatest(image, nullptr), out);
}

}  // namespace graft::routines
