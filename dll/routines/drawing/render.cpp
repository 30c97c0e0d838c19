#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/drawing.h"
#include "routines/generated/geometry.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

void check_palette(const Array& palette, const Image& image) {
  check_one_channel(image, "an image with a palette");
  if (palette.rank() != 2 || palette.shape[0] < 1 || palette.shape[1] < 1 || palette.shape[1] > 4)
    fail(Status::shape, "palette has shape {}, but must be (entries, 1 to 4 channels)", to_text(palette.shape));
  if (is_complex(palette.type)) fail(Status::type, "palette is {}, but must be real", name_of(palette.type));
}

// Of each image of a batch, shaped to broadcast against it.
Array finite_extreme(const Array& images, std::string_view reduction, f64 worst) {
  const Array extremes = evaluate(text("{}(where(isfinite(a), a * 1.0, worst), axis=(1, 2, 3))", reduction),
                                  {{"a", images}, {"worst", worst}});
  return extremes.with(extremes.expanded(1).expanded(2).expanded(3));
}

}  // namespace

Array render(const Array& image, i64 rows, i64 columns, std::span<const f64> window, const Array* palette,
             const Array* out) {
  const Image batch = checked_image(image, "image");
  if (image.empty()) fail(Status::shape, "image is empty, with shape {}", to_text(image.shape));
  if (!window.empty() && (window.size() != 2 || !std::isfinite(window[1] - window[0]) || window[0] == window[1]))
    fail(Status::argument, "window must be two finite values that differ, or none");
  if (palette) check_palette(*palette, batch);
  const bool shrinks = rows < batch.height || columns < batch.width;
  const Array scaled = as_batch(resize(image, rows, columns, shrinks ? Interpolation::area : Interpolation::nearest));
  const i64 channels = palette ? palette->shape[1] : batch.channels == 1 ? 3 : batch.channels;
  const Dims shape{batch.count, rows, columns, channels};
  const Result result(image.context(), out, Type::u8, image.rank() == 4 ? shape : shape.without(0), {palette},
                      Result::Layout::any);
  if (result.target().empty()) return result.finish();
  const std::string_view colour = palette ? "palette[i32(share * (size(palette, 0) - 1)), c]" : "255 * share";
  Formula paint(image.context(),
                text("let share = clamp(fmax((a - low) / (high - low), 0), 0, 1)\nout[n, y, x, c] = {}", colour),
                {{"a", scaled}, {"out", as_batch(result.target())}});
  paint.set("low", window.empty() ? Value(finite_extreme(scaled, "amin", INFINITY)) : Value(window[0]));
  paint.set("high", window.empty() ? Value(finite_extreme(scaled, "amax", -f64{INFINITY})) : Value(window[1]));
  if (palette) paint.set("palette", *palette);
  paint.run();
  return result.finish();
}

}  // namespace graft::routines
