// Least squares and pseudo-inverses, by singular values.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/linalg/product.h"
#include "routines/linalg/reflections.h"
#include "routines/linalg/spectra.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// The share of the largest singular value up to which the others count as zero.
f64 checked_cutoff(f64 cutoff, const Array& matrices, Type type) {
  if (std::isnan(cutoff)) fail(Status::argument, "cutoff is NaN, but must be a number: a negative one for the default");
  if (cutoff >= 0) return cutoff;
  // The usual rule would drop a tenth of the spectrum of a million rows of f32.
  if (part_of(computed_type(type)) == Type::f32) return 0x1p-19;
  return 0x1p-52 * static_cast<f64>(std::max(matrix_rows(matrices), matrices.shape.back()));
}

// The pseudo-inverse is this times left^H.
Array divided_right_vectors(const SingularFactors& factors, f64 cutoff) {
  return evaluate("out[b, i, j] = s[b, j] <= cutoff * s[b, 0] ? 0 : v / s[b, j]",
                  {{"v", *factors.right}, {"s", *factors.values}, {"cutoff", cutoff}}, &*factors.right);
}

Array zeros_of(Context& context, Type type, const Dims& shape) {
  const Array zeros(context, type, shape);
  array_fill(zeros, 0);
  return zeros;
}

struct LeastSquares {
  Array solutions, values;
};

// A tall system is first made square, so that its left vectors are never formed.
LeastSquares shortest_solutions(const Array& a, const Array& b, Type type, f64 cutoff) {
  const Dims shape{a.shape[0], a.shape[2], b.shape[2]};
  if (a.empty()) {
    return {zeros_of(a.context(), type, shape),
            Array(a.context(), part_of(type), {a.shape[0], std::min(a.shape[1], a.shape[2])})};
  }
  if (a.shape[1] > a.shape[2] && !b.empty()) {
    const Reflections reflections(a, type);
    return shortest_solutions(reflections.triangle(), reflections.adjoint_times(b), type, cutoff);
  }
  const SingularFactors factors(a, type, SingularFactors::Vectors::reduced);
  const Array projected = matmul(adjoint_stack(*factors.left), b, nullptr);
  return {matmul(divided_right_vectors(factors, cutoff), projected, nullptr), *factors.values};
}

}  // namespace

Array least_squares(const Array& matrices, const Array& sides, f64 cutoff, const Array* residuals, const Array* ranks,
                    const Array* singular_values, const Array* out) {
  check_matrices(matrices, max_reflected_size);
  const i64 rows = matrix_rows(matrices), columns = matrices.shape.back();
  const MatrixOperand second("sides", sides, 1);
  if (matrix_rows(second.stack) != rows) {
    fail(Status::shape, "matrices has shape {} and sides has shape {}, but they must have as many rows",
         to_text(matrices.shape), to_text(sides.shape));
  }
  const Array transposed = transposed_stack(matrices);
  const MatrixProduct product({"matrices, transposed,", transposed, 0}, second);
  const Type type = product_type(fractional_type(matrices.type), fractional_type(sides.type));
  cutoff = checked_cutoff(cutoff, matrices, type);
  check_out(residuals, part_of(type), joined(product.leading, {second.stack.shape.back()}), "residuals");
  check_out(ranks, Type::i32, product.leading, "ranks");
  check_out(singular_values, part_of(type), joined(product.leading, {std::min(rows, columns)}), "singular_values");
  check_out(out, type, product.shape);
  check_apart({{"residuals", residuals}, {"ranks", ranks}, {"singular_values", singular_values}, {"out", out}});

  const Array a = flat_stack(matrices, product.leading), b = flat_stack(second.stack, product.leading);
  const auto [solutions, values] = shortest_solutions(a, b, factored_type(type), cutoff);
  if (residuals) {
    const Array squares =
        evaluate("sum(real((b - fit) * conj(b - fit)), axis=1)", {{"b", b}, {"fit", matmul(a, solutions, nullptr)}});
    deliver(squares, squares.type, residuals->shape, residuals);
  }
  if (ranks) {
    const Array first = values.with(values.sliced(1, 0, std::min<i64>(values.shape[1], 1)));
    deliver(evaluate("count(s > cutoff * first, axis=1)", {{"s", values}, {"first", first}, {"cutoff", cutoff}}),
            Type::i32, ranks->shape, ranks);
  }
  if (singular_values) deliver(values, values.type, singular_values->shape, singular_values);
  return deliver(solutions, type, product.shape, out);
}

Array pseudo_inverse(const Array& matrices, f64 cutoff, const Array* out) {
  check_matrices(matrices, max_reflected_size);
  const Type type = fractional_type(matrices.type);
  const Dims shape = transposed_stack(matrices).shape;
  cutoff = checked_cutoff(cutoff, matrices, type);
  check_out(out, type, shape);
  if (matrices.empty()) return out ? *out : Array(matrices.context(), type, shape);
  const SingularFactors factors(flat_stack(matrices), factored_type(type), SingularFactors::Vectors::reduced);
  return deliver(matmul(divided_right_vectors(factors, cutoff), adjoint_stack(*factors.left), nullptr), type, shape,
                 out);
}

}  // namespace graft::routines
