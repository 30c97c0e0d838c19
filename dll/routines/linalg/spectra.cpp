// Eigenvalues and singular values.
#include "routines/linalg/spectra.h"

#include "backend/linalg_factors.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/generated/sorts.h"
#include "routines/linalg/hermitian_whole.graft.h"
#include "routines/linalg/reflections.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// Eigenvalues ascend, and singular values descend. It spoils the stack, whose columns are packed.
struct Spectrum {
  Array values;
  std::optional<Array> vectors;

  Spectrum(const Array& stack, bool is_hermitian, bool has_vectors)
      : values(stack.context(), part_of(stack.type), stack.shape.without(2)) {
    Context& context = stack.context();
    const Array scales = normalise_stack(stack), unsorted(context, values.type, values.shape);
    const std::optional<Array> found =
        has_vectors ? std::optional(column_stack(context, stack.type, stack.shape)) : std::nullopt;
    context.use<LinalgFactors>()->diagonalise(stack, is_hermitian, unsorted, found ? &*found : nullptr);
    const Binding order{"order", argsort(unsorted, 1, !is_hermitian, nullptr)};
    evaluate("out[b, j] = a[b, order[b, j]] / scale[b, 0, 0]", {{"a", unsorted}, order, {"scale", scales}}, &values);
    if (!found) return;
    const Array sorted = stack.with(View::packed(stack.type, stack.data, stack.shape));
    vectors = evaluate("out[b, i, j] = isnan(scale) ? scale : a[b, i, order[b, j]]",
                       {{"a", *found}, order, {"scale", scales}}, &sorted);
  }
};

// Of columns that are orthogonal but for rounding, and ever shorter. Dividing by their lengths would fail for those
// that are nothing but rounding.
Array orthonormal_columns(const Array& columns) {
  const Reflections reflections(columns, columns.type);
  const Array signs = reflections.triangle();
  evaluate("out[b, i, j] = i != j ? 0 : real(r) < 0 ? -1 : 1", {{"r", signs}}, &signs);
  return reflections.times(signs, signs.shape[2], true);
}

}  // namespace

// With A = Q R, the right vectors of R^H are the left ones of R. They are found first, since Jacobi's method needs far
// fewer sweeps for R^H than for an ill-conditioned A. A small square matrix is its own R.
SingularFactors::SingularFactors(const Array& stack, Type type, Vectors vectors) {
  const i64 rows = stack.shape[1], columns = stack.shape[2];
  if (rows < columns) {
    *this = SingularFactors(adjoint_stack(stack), type, vectors);
    std::swap(left, right);
    return;
  }
  std::optional<Reflections> reflections;
  if (rows > columns || rows > 32) reflections.emplace(stack, type, vectors == Vectors::full && rows > columns);
  Array adjoint = adjoint_stack(reflections ? reflections->triangle() : packed(stack, type));
  if (vectors == Vectors::none) reflections.reset();
  Spectrum spectrum(column_copy(adjoint, type), false, vectors != Vectors::none);
  values = spectrum.values;
  if (!spectrum.vectors) return;
  adjoint = matmul(adjoint, *spectrum.vectors, nullptr);
  left = reflections ? reflections->times(*spectrum.vectors, vectors == Vectors::full ? rows : columns)
                     : *spectrum.vectors;
  reflections.reset();
  spectrum.vectors.reset();
  right = orthonormal_columns(adjoint);
}

Array eigh(const Array& matrices, bool upper, const Array* vectors, const Array* out) {
  check_square(matrices, max_reflected_size);
  const Type type = fractional_type(matrices.type);
  const Dims shape = matrices.shape.without(matrices.rank() - 1);
  check_out(vectors, type, matrices.shape, "vectors");
  check_out(out, part_of(type), shape);
  check_apart({{"vectors", vectors}, {"out", out}});
  if (matrices.empty()) return out ? *out : Array(matrices.context(), part_of(type), shape);
  const Array stack = flat_stack(matrices), whole = column_stack(matrices.context(), factored_type(type), stack.shape);
  evaluate(embedded::hermitian_whole, {{"a", upper ? adjoint_stack(stack) : stack}}, &whole);
  const Spectrum spectrum(whole, true, vectors != nullptr);
  if (vectors) deliver(*spectrum.vectors, type, matrices.shape, vectors);
  return deliver(spectrum.values, part_of(type), shape, out);
}

Array svd(const Array& matrices, bool full, const Array* u, const Array* vh, const Array* out) {
  check_matrices(matrices, max_reflected_size);
  Context& context = matrices.context();
  const Type type = fractional_type(matrices.type);
  const i64 rows = matrix_rows(matrices), columns = matrices.shape.back(), shorter = std::min(rows, columns);
  const Dims leading = leading_shape(matrices), shape = joined(leading, {shorter});
  check_out(u, type, joined(leading, {rows, full ? rows : shorter}), "u");
  check_out(vh, type, joined(leading, {full ? columns : shorter, columns}), "vh");
  check_out(out, part_of(type), shape);
  check_apart({{"u", u}, {"vh", vh}, {"out", out}});
  if (matrices.empty()) {
    for (const Array* side : {u, vh}) {
      if (side && !side->empty()) copy(identity_matrix(context, type, side->shape.back()), *side);
    }
    return out ? *out : Array(context, part_of(type), shape);
  }
  using Vectors = SingularFactors::Vectors;
  const Vectors wanted = full && (rows > columns ? u : vh) ? Vectors::full : u || vh ? Vectors::reduced : Vectors::none;
  const SingularFactors factors(flat_stack(matrices), factored_type(type), wanted);
  if (u) deliver(*factors.left, type, u->shape, u);
  if (vh) deliver(adjoint_stack(*factors.right), type, vh->shape, vh);
  return deliver(*factors.values, part_of(type), shape, out);
}

}  // namespace graft::routines
