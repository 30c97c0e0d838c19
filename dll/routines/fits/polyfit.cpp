#include "core/error.h"
#include "routines/arrays.h"
#include "routines/fits/fits.h"
#include "routines/generated/linalg.h"
#include "routines/result.h"

namespace graft::routines {

Array polyfit(const Array& x, const Array& y, i32 degree, const Array* weights, f64 cutoff, const Array* squares,
              const Array* covariance, const Array* out) {
  if (is_complex(x.type) || is_complex(y.type) || (weights && is_complex(weights->type)))
    fail(Status::type, "x, y and any weights must be real");
  if (degree < 0 || degree > 1023) fail(Status::argument, "degree is {}, but must be from 0 to 1023", degree);
  if (x.rank() != 1 || x.empty() || y.rank() < 1 || y.rank() > 2 || y.shape[0] != x.size()) {
    fail(Status::shape, "x has shape {} and y has shape {}, but they must be (M) and (M) or (M, K), with M above 0",
         to_text(x.shape), to_text(y.shape));
  }
  if (weights && weights->shape != x.shape)
    fail(Status::shape, "weights has shape {}, but x has shape {}", to_text(weights->shape), to_text(x.shape));
  Context& context = x.context();
  const i64 count = i64{degree} + 1;
  const Result result(context, out, Type::f64, y.shape.with(0, count), {}, Result::Layout::any);
  check_out(covariance, Type::f64, {count, count}, "covariance");
  check_out(squares, Type::f64, {y.rank() == 2 ? y.shape[1] : 1}, "squares");

  const auto as_columns = [](const Array& array) { return array.rank() == 1 ? array.with(array.expanded(1)) : array; };
  const Array powers(context, Type::f64, {x.size(), count});
  evaluate("powers[m, k] = f64(x[m]) ** (degree - k)", {{"x", x}, {"degree", degree}}, &powers);
  Array sides = as_columns(y);
  if (weights) {
    evaluate("powers *= weights", {{"weights", as_columns(*weights)}}, &powers);
    sides = evaluate("f64(y) * weights", {{"y", sides}, {"weights", as_columns(*weights)}});
  }
  const Array scales =
      evaluate("let length = sqrt(sum(powers**2, axis=0)); length > 0 ? 1 / length : 1", {{"powers", powers}});
  evaluate("powers *= scales", {{"scales", scales}}, &powers);

  const Array scaled = least_squares(powers, sides, cutoff, squares, nullptr, nullptr);
  const Array down = scales.with(scales.moved(0, 1)), coefficients = as_columns(result.target());
  if (covariance) {
    const Array inverse = evaluate("a * scales", {{"a", pseudo_inverse(powers, cutoff)}, {"scales", down}});
    matmul(inverse, inverse.with(inverse.moved(0, 1)), covariance);
  }
  evaluate("a * scales", {{"a", scaled}, {"scales", down}}, &coefficients);
  return result.finish();
}

}  // namespace graft::routines
