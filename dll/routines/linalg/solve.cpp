// Systems, inverses, Cholesky factors and determinants. Small systems have kernels that do the whole job at once.
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/linalg/determinant_parts.graft.h"
#include "routines/linalg/elimination.h"
#include "routines/linalg/first_bad_pivot.graft.h"
#include "routines/linalg/product.h"
#include "routines/rows.h"
#include "routines/transfers.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// Fills the statuses, and gives them in the shape (matrices, 1, 1).
Array note_bad_pivots(const Elimination& elimination, bool must_be_positive, const Array& statuses) {
  const Array flat = reshaped(statuses, {statuses.size()});
  evaluate(embedded::first_bad_pivot,
           {{"pivots", diagonals_of(elimination.factors())}, {"must_be_positive", must_be_positive}}, &flat);
  return reshaped(flat, {flat.size(), 1, 1});
}

void solve_large(const Array& matrices, const Array& sides, const Array& result, const Array& statuses) {
  const Elimination elimination(matrices, factored_type(result.type), false, &sides);
  evaluate("status != 0 ? nan * x : x",
           {{"status", note_bad_pivots(elimination, false, statuses)}, {"x", elimination.solve()}, {"nan", f64{NAN}}},
           &result);
}

// The elimination gives L D L^H.
void cholesky_large(const Array& matrices, const Array& result, const Array& statuses) {
  const Elimination elimination(matrices, factored_type(result.type), true);
  evaluate(
      "let lower = i < j ? 0 : (i == j ? 1 : a[b, i, j]) * sqrt(real(a[b, j, j]))\n"
      "out[b, i, j] = status != 0 ? nan * lower : lower",
      {{"status", note_bad_pivots(elimination, true, statuses)}, {"a", elimination.factors()}, {"nan", f64{NAN}}},
      &result);
}

// Each determinant is sign * fraction * 2^exponent.
struct Determinants {
  Array sign, fraction, exponent;

  explicit Determinants(const Array& matrices)
      : sign(matrices.context(), factored_type(matrices.type), {leading_shape(matrices).product()}),
        fraction(matrices.context(), part_of(sign.type), sign.shape),
        exponent(matrices.context(), Type::i32, sign.shape) {
    if (matrices.empty()) {
      array_fill(sign, 1), array_fill(fraction, 1), array_fill(exponent, 0);
      return;
    }
    const Elimination elimination(flat_stack(matrices), sign.type, false);
    Formula(matrices.context(), embedded::determinant_parts,
            {{"pivots", diagonals_of(elimination.factors())},
             {"moves", elimination.pivots()},
             {"sign", sign},
             {"fraction", fraction},
             {"exponent", exponent}})
        .run();
  }
};

}  // namespace

Array solve(const Array& matrices, const Array& sides, const Array* statuses, const Array* out) {
  check_square(matrices, max_eliminated_size);
  check_apart({{"statuses", statuses}, {"out", out}});
  if (is_integer(matrices.type) && is_integer(sides.type)) {
    fail(Status::type, "matrices is {} and sides is {}, but one must be f16, f32, f64, c64 or c128: convert it first",
         name_of(matrices.type), name_of(sides.type));
  }
  const MatrixOperand first("matrices", matrices, 0), second("sides", sides, 1);
  const MatrixProduct product(first, second);
  check_out(statuses, Type::i32, product.leading, "statuses");
  Context& context = matrices.context();
  const Type type = common_floating(matrices.type, sides.type);
  const Result result(context, out, type, product.shape, {&matrices, &sides});
  const Result outcomes(context, statuses, Type::i32, product.leading, {&matrices, &sides});
  if (!outcomes.target().empty()) {
    const Array solutions = result.target().with(View::packed(type, result.target().data, product.stack_shape));
    if (matrices.shape.back() > Linalg::largest_system) {
      solve_large(flat_stack(matrices, product.leading), flat_stack(second.stack, product.leading),
                  flat_stack(solutions), outcomes.target());
    } else {
      const Array left = first.prepared(type, product.leading), right = second.prepared(type, product.leading);
      context.use<Linalg>()->solve(left, right, solutions, outcomes.target());
    }
  }
  outcomes.finish();
  return result.finish_as(product_type(matrices.type, sides.type));
}

Array inverse(const Array& matrices, const Array* statuses, const Array* out) {
  check_square(matrices, max_eliminated_size);
  const Array ones = identity_matrix(matrices.context(), fractional_type(matrices.type), matrices.shape.back());
  return solve(matrices, ones, statuses, out);
}

Array cholesky(const Array& matrices, const Array* statuses, const Array* out) {
  check_square(matrices, max_eliminated_size);
  check_apart({{"statuses", statuses}, {"out", out}});
  if (is_integer(matrices.type)) {
    fail(Status::type, "matrices is {}, but must be f16, f32, f64, c64 or c128: convert it first",
         name_of(matrices.type));
  }
  check_out(statuses, Type::i32, leading_shape(matrices), "statuses");
  Context& context = matrices.context();
  const Type type = computed_type(matrices.type);
  const Result result(context, out, type, matrices.shape, {&matrices});
  const Result outcomes(context, statuses, Type::i32, leading_shape(matrices), {&matrices});
  if (!outcomes.target().empty()) {
    if (matrices.shape.back() > Linalg::largest_system) {
      cholesky_large(flat_stack(matrices), flat_stack(result.target()), outcomes.target());
    } else {
      const Array source = matrices.type == type ? matrices : convert(matrices, type);
      context.use<Linalg>()->cholesky(source, result.target(), outcomes.target());
    }
  }
  outcomes.finish();
  return result.finish_as(matrices.type);
}

Array determinant(const Array& matrices, const Array* out) {
  check_square(matrices, max_eliminated_size);
  const Type type = fractional_type(matrices.type);
  check_out(out, type, leading_shape(matrices));
  const Determinants parts(matrices);
  const Array values =
      evaluate("sign * ldexp(fraction, exponent)",
               {{"sign", parts.sign}, {"fraction", parts.fraction}, {"exponent", parts.exponent}}, &parts.sign);
  return deliver(values, type, leading_shape(matrices), out);
}

Array log_determinant(const Array& matrices, const Array* signs, const Array* out) {
  check_square(matrices, max_eliminated_size);
  const Type type = fractional_type(matrices.type);
  const Dims leading = leading_shape(matrices);
  check_out(signs, type, leading, "signs");
  check_out(out, part_of(type), leading);
  check_apart({{"signs", signs}, {"out", out}});
  const Determinants parts(matrices);
  if (signs) deliver(parts.sign, type, leading, signs);
  evaluate("log(fraction) + exponent * log(2)", {{"fraction", parts.fraction}, {"exponent", parts.exponent}},
           &parts.fraction);
  return deliver(parts.fraction, part_of(type), leading, out);
}

}  // namespace graft::routines
