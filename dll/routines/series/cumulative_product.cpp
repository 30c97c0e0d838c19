// Few long lines are cut into pieces: the product of each piece, a running product of those, and then each piece again.
#include <cmath>

#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/series.h"
#include "routines/result.h"
#include "routines/series/product_of_pieces.graft.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// shifted(x, n) is x times 2^n, and magnitude(x) the n that is just too large to leave 1 of it.
std::string scaling_functions(Type type) {
  if (is_integer(type)) return "fn shifted(x, n) { return x }\nfn magnitude(x) { return 0 }\n";
  return text(
      "fn shifted(x, n) {{ return {} }}\n"
      "fn magnitude(x) {{ let n = logb({}); return where(isfinite(n), i32(n) + 1, 0) }}\n",
      is_complex(type) ? "complex(ldexp(real(x), i16(n)), ldexp(imag(x), i16(n)))" : "ldexp(x, i16(n))",
      is_complex(type) ? "max(abs(real(x)), abs(imag(x)))" : "x");
}

// What the running product is before each piece.
Array products_before(const Array& lines, i64 length) {
  Context& context = lines.context();
  const Dims shape = lines.shape.with(1, ceil_div(lines.shape[1], length));
  Array before(context, lines.type, shape);
  array_fill(before, 1);
  if (shape[1] == 1) return before;
  const Array products(context, lines.type, shape), exponents(context, Type::i16, shape);
  const Array one = reshaped(before, {before.size()});
  const std::string functions = scaling_functions(lines.type);
  Formula(context, functions + std::string(embedded::product_of_pieces),
          {{"a", lines}, {"one", one}, {"length", length}, {"products", products}, {"exponents", exponents}})
      .run();
  Formula(context,
          functions +
              "over line in 0..size(before, 0), column in 0..size(before, 2)\n"
              "let product = before[line, 0, column]\n"
              "for piece in 0..size(before, 1) {\n"
              "  before[line, piece, column] = product\n"
              "  product = shifted(product * products[line, piece, column], exponents[line, piece, column])\n"
              "}",
          {{"before", before}, {"products", products}, {"exponents", exponents}})
      .run();
  return before;
}

// Runs through pieces of one length. `lines` is (lines, pieces * length, columns), and is changed in place.
void multiply_along(const Array& lines, const Array& before) {
  if (lines.empty()) return;
  const Dims shape{lines.shape[0], before.shape[1], lines.shape[1] / before.shape[1], lines.shape[2]};
  Formula(
      lines.context(),
      "over line in 0..size(a, 0), piece in 0..size(a, 1), column in 0..size(a, 3)\n"
      "let product = before[line, piece, column]\n"
      "for step in 0..size(a, 2) { product *= a[line, piece, step, column]; a[line, piece, step, column] = product }",
      {{"a", array_reshape(lines, shape)}, {"before", before}})
      .run();
}

}  // namespace

Array cumulative_product(const Array& input, i32 axis, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  const Type type = computed_type(sum_type(input.type));
  const Result result(input.context(), out, type, input.shape, {&input});
  if (input.empty()) return result.finish_as(sum_type(input.type));
  const Array lines = as_three_axes(convert(input, type, &result.target()), along, along + 1);
  const i64 size = lines.shape[1];
  const bool is_cut = size > 256 && lines.size() / size < 4096;
  const i64 length = is_cut ? static_cast<i64>(std::sqrt(static_cast<f64>(size))) : size, whole = size / length;
  const Array before = products_before(lines, length);
  multiply_along(array_slice(lines, 1, 0, whole * length, 1), array_slice(before, 1, 0, whole, 1));
  if (size % length != 0) {
    multiply_along(array_slice(lines, 1, whole * length, size % length, 1), array_slice(before, 1, whole, 1, 1));
  }
  return result.finish_as(sum_type(input.type));
}

}  // namespace graft::routines
