// Filters that pick one of a window's values: median and morphology.
#include <vector>

#include "core/error.h"
#include "routines/filters.h"
#include "routines/filters/passes.h"

namespace graft::routines {
namespace {

// These filters take bool too, and their fill is a value of the image's type.
FilterWindow rank_window(View image, i32 rows, i32 columns, Border border, f64 fill, const Array* out) {
  if (image.type == Type::boolean) {
    image.type = Type::u8;
    fill = fill != 0 ? 1 : 0;
  }
  fill = with_scalar(image.type, [&](auto pixel) { return static_cast<f64>(saturate<decltype(pixel)>(fill)); });
  return checked_window(image, rows, columns, border, fill, out);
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
  Footprint turned() const {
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
    if (weights_.empty()) return rectangle(image, window_, statistic, out);
    return run_pass(image, window_, image.type, out, [&](Filters& filters, FilterPass pass) {
      if (statistic == Statistic::maximum) pass.gain_in = pass.gain_out = -1;
      filters.weighted(pass, Combine::minimum, weights_);
    });
  }

  FilterWindow window_;
  std::vector<f32> weights_;  // none for a full rectangle
};

}  // namespace

Array median(const Array& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out) {
  const FilterWindow window = rank_window(image, rows, columns, border, fill, out);
  // Wider pixels have no histogram on a GPU, where one tile of a larger window could outlast the display's watchdog.
  check_area(window, size_of(image.type) == 1 ? largest_window : largest_window / 4);
  return run_pass(image, window, image.type, out,
                  [](Filters& filters, const FilterPass& pass) { filters.median(pass); });
}

Array erode(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  return Footprint(rank_window(image, rows, columns, border, fill, out), mask).least(image, out);
}

Array dilate(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  return Footprint(rank_window(image, rows, columns, border, fill, out), mask).greatest(image, out);
}

Array open(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  const Footprint footprint(rank_window(image, rows, columns, border, fill, out), mask);
  return footprint.turned().greatest(footprint.least(image, nullptr), out);
}

Array close(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out) {
  const Footprint footprint(rank_window(image, rows, columns, border, fill, out), mask);
  return footprint.least(footprint.turned().greatest(image, nullptr), out);
}

}  // namespace graft::routines
