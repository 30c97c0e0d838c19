#include "routines/filters/passes.h"

#include <bit>

#include "core/error.h"
#include "routines/arrays.h"
#include "routines/filters/wide.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

void check_side(i64 side, std::string_view argument) {
  if (side < 1 || side > longest_window) {
    fail(side < 1 ? Status::argument : Status::limit, "{} is {}, but a window's side is from 1 to {}", argument, side,
         longest_window);
  }
}

// Back ends write any pixel type, so an `out` that is wider than the image gets values that were never rounded.
Type written_type(Type natural, const Array* out) {
  if (out == nullptr || natural == Type::boolean) return natural;
  return out->type == Type::u8 || out->type == Type::u16 || out->type == Type::i16 ? out->type : Type::f32;
}

bool takes_one_pass(const Array& image, const FilterWindow& window, Statistic statistic, const Array* out) {
  if (window.is_short() || window.rows == 1 || window.columns == 1) return true;
  return statistic == Statistic::mean && !is_wide(image.type) &&
         image.context().use<Filters>()->sums_at_once(
             {image_of(image), image_of(out != nullptr ? *out : image), window});
}

Array rectangle_pass(const Array& image, const FilterWindow& window, Statistic statistic, Type type, const Array* out) {
  if (is_wide(image.type)) return rectangle_wide(image, window, statistic, type, out);
  return run_pass(image, window, type, out, [&](Filters& filters, FilterPass pass) {
    if (statistic == Statistic::maximum) pass.gain_in = pass.gain_out = -1;
    if (statistic == Statistic::mean) {
      // A power of two changes no digit, and keeps the sum from overflowing.
      pass.gain_in = 1 / static_cast<f32>(std::bit_ceil(static_cast<u64>(window.area())));
      pass.gain_out = 1 / (pass.gain_in * static_cast<f32>(window.area()));
    }
    filters.rectangle(pass, statistic == Statistic::mean ? Combine::sum : Combine::minimum);
  });
}

}  // namespace

FilterWindow checked_window(const View& image, i64 rows, i64 columns, Border border, f64 fill, const Array* out) {
  checked_image(image, "image");
  check_out(out, image.type, image.shape);
  check_side(rows, "rows");
  check_side(columns, "columns");
  const auto height = static_cast<i32>(rows);
  const auto width = static_cast<i32>(columns);
  return {height, width, height / 2, width / 2, border, pixel_value(floating_of(image.type), fill)};
}

void check_area(const FilterWindow& window, i64 largest) {
  if (window.area() > largest) {
    fail(Status::limit, "rows and columns are {} and {}, but this window may hold at most {} pixels", window.rows,
         window.columns, largest);
  }
}

void check_odd(const FilterWindow& window) {
  if (window.area() % 2 == 0) {
    fail(Status::argument, "rows and columns are {} and {}, but both must be odd", window.rows, window.columns);
  }
}

FilterWindow row_of(FilterWindow window) {
  window.rows = 1;
  window.top = 0;
  return window;
}

FilterWindow column_of(FilterWindow window) {
  window.columns = 1;
  window.left = 0;
  return window;
}

Array run_pass(const Array& image, const FilterWindow& window, Type type, const Array* out,
               FunctionRef<void(Filters&, FilterPass)> run) {
  const Result result(image.context(), out, written_type(type, out), image.shape, {&image}, Result::Layout::any);
  if (!image.empty()) run(*image.context().use<Filters>().family, {image_of(image), image_of(result.target()), window});
  return result.finish();
}

Array in_own_type(const Array& image, const Array* out, FunctionRef<Array(const Array&, const Array*)> filter) {
  const Array pixels = as_pixels(image);
  if (pixels.type == image.type || (out != nullptr && out->type != image.type)) return filter(pixels, out);
  return convert(filter(pixels, nullptr), image.type, out);
}

Array rectangle(const Array& image, const FilterWindow& window, Statistic statistic, const Array* out) {
  if (takes_one_pass(image, window, statistic, out)) return rectangle_pass(image, window, statistic, image.type, out);
  const Type between = statistic == Statistic::mean ? floating_of(image.type) : image.type;
  const Array across = rectangle_pass(image, row_of(window), statistic, between, nullptr);
  return rectangle_pass(across, column_of(window), statistic, image.type, out);
}

}  // namespace graft::routines
