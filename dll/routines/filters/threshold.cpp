// The adaptive threshold. A flat region is equal to its mean, so rounding in the sum must not reach the mean's type.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/filters/passes.h"
#include "routines/formulas/formula.h"
#include "routines/generated/filters.h"
#include "routines/images.h"

namespace graft::routines {
namespace {

// Whether a sum in f32, rounded once for each row and column, stays within half a level of a narrow integer.
bool sums_closely(Type type, const FilterWindow& window) {
  return !is_wide(type) && i64{window.rows + window.columns + 8} << 8 * size_of(type) < 1 << 23;
}

Array local_mean(const Array& image, const FilterWindow& window, LocalMean mean) {
  const auto [rows, columns, top, left, border, fill] = window;
  const bool is_narrow_real = is_real(image.type) && !is_wide(image.type);
  const Array summed = is_narrow_real ? convert(image, Type::f64) : image;
  Array local(image.context(), image.type, image.shape);
  if (mean == LocalMean::box) {
    box(summed, rows, columns, border, fill, &local);
  } else {
    gaussian(summed, 0.15 * rows + 0.35, 0.15 * columns + 0.35, top, left, border, fill, &local);
  }
  if (is_narrow_real || sums_closely(image.type, window)) return local;
  return evaluate("local = clamp(local, least, greatest)",
                  {{"least", erode(image, rows, columns, {}, border, fill, nullptr)},
                   {"greatest", dilate(image, rows, columns, {}, border, fill, nullptr)}},
                  &local);
}

Array above_local_mean(const Array& image, const FilterWindow& window, LocalMean mean, const Binding& offset,
                       bool invert, const Array* out) {
  const bool wide = is_wide(image.type);
  return evaluate(
      text("u8(where(where(local == image, 0, {}) {} {}(offset), 255, 0))",
           wide ? "f64(local) - f64(image)" : "f32(local - image)", invert ? ">=" : "<", wide ? "f64" : "f32"),
      {{"image", image}, {"local", local_mean(image, window, mean)}, offset}, out);
}

}  // namespace

Array adaptive_threshold(const Array& image, i32 rows, i32 columns, LocalMean mean, f64 offset, bool invert,
                         Border border, f64 fill, const Array* out) {
  const FilterWindow window = checked_window(image, rows, columns, border, fill, out);
  check_odd(window);
  if (!std::isfinite(offset)) fail(Status::argument, "offset is {}, but must be finite", offset);
  return above_local_mean(image, window, mean, {"offset", offset}, invert, out);
}

Array adaptive_threshold_by(const Array& image, const Array& offset, i32 rows, i32 columns, LocalMean mean, bool invert,
                            Border border, f64 fill, const Array* out) {
  const FilterWindow window = checked_window(image, rows, columns, border, fill, out);
  check_odd(window);
  if (broadcast_shapes(offset.shape, image.shape) != image.shape) {
    fail(Status::shape, "offset has shape {}, but must broadcast to the image's, {}", to_text(offset.shape),
         to_text(image.shape));
  }
  if (is_complex(offset.type)) fail(Status::type, "offset is {}, but must be real", name_of(offset.type));
  return above_local_mean(image, window, mean, {"offset", offset}, invert, out);
}

}  // namespace graft::routines
