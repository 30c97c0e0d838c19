// Correlation with weights that are on the device.
#include "core/error.h"
#include "routines/filters/passes.h"
#include "routines/filters/weighted_by.graft.h"
#include "routines/formulas/formula.h"
#include "routines/generated/filters.h"
#include "routines/generated/rearrange.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

void check_weight_array(const Array& weights, int rank, std::string_view argument) {
  if (weights.rank() != rank)
    fail(Status::shape, "{} has shape {}, but must have rank {}", argument, to_text(weights.shape), rank);
  if (is_complex(weights.type)) fail(Status::type, "{} is {}, but must be real", argument, name_of(weights.type));
}

// A new list, which no result can overlap.
Array weight_list(const Array& weights, const Array& image) {
  return array_reshape(convert(weights, floating_of(image.type)), Dims{-1});
}

Array sum_by(const Array& image, const FilterWindow& window, const Array& weights, Type type, const Array* out) {
  if (!is_wide(image.type)) {
    return run_pass(image, window, type, out,
                    [&](Filters& filters, const FilterPass& pass) { filters.weighted_by(pass, weights.as<f32>()); });
  }
  const Result result(image.context(), out, out ? out->type : type, image.shape, {&image}, Result::Layout::any);
  const Array target = as_batch(result.target());
  evaluate(with_border(embedded::weighted_by, window.border),
           {{"image", as_batch(packed(image, Type::f64))},
            {"weights", weights},
            {"columns", window.columns},
            {"top", window.top},
            {"left", window.left},
            {"fill", window.fill}},
           &target);
  return result.finish();
}

// What the rows outside become depends on the weights, so they are filtered with the rest.
Array separable_with_fill(const Array& image, const FilterWindow& window, const Array& down, const Array& across,
                          const Array* out) {
  const Type real = floating_of(image.type);
  const Dims widths{0, 0, window.top, window.rows - 1 - window.top, 0, 0, 0, 0};
  const Array padded = pad(as_batch(packed(image, real)), widths, window.border, window.fill);
  const Array sums =
      sum_by(sum_by(padded, row_of(window), across, real, nullptr), column_of(window), down, real, nullptr);
  const Result result(image.context(), out, out ? out->type : image.type, image.shape, {}, Result::Layout::any);
  copy(part(sums, 1, window.top, image_of(image).height), as_batch(result.target()));
  return result.finish();
}

}  // namespace

Array correlate_by(const Array& image, const Array& weights, Border border, f64 fill, const Array* out) {
  check_weight_array(weights, 2, "weights");
  const FilterWindow window = checked_window(image, weights.shape[0], weights.shape[1], border, fill, out);
  check_area(window);
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    return sum_by(pixels, window, weight_list(weights, image), pixels.type, into);
  });
}

Array correlate_separable_by(const Array& image, const Array& weights_y, const Array& weights_x, Border border,
                             f64 fill, const Array* out) {
  check_weight_array(weights_y, 1, "weights_y");
  check_weight_array(weights_x, 1, "weights_x");
  const FilterWindow window = checked_window(image, weights_y.size(), weights_x.size(), border, fill, out);
  const Array down = weight_list(weights_y, image), across = weight_list(weights_x, image);
  return in_own_type(image, out, [&](const Array& pixels, const Array* into) {
    if (border == Border::constant && fill != 0) return separable_with_fill(pixels, window, down, across, into);
    const Array rows = sum_by(pixels, row_of(window), across, floating_of(pixels.type), nullptr);
    return sum_by(rows, column_of(window), down, pixels.type, into);
  });
}

}  // namespace graft::routines
