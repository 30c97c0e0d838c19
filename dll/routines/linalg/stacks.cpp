#include "routines/linalg/stacks.h"

#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {

void check_matrices(const Array& matrices, i64 limit) {
  if (matrices.rank() < 2) {
    fail(Status::shape, "matrices has shape {}, but must have two axes or more", to_text(matrices.shape));
  }
  if (std::min(matrix_rows(matrices), matrices.shape.back()) > limit) {
    fail(Status::limit, "matrices are {0} x {1}, but one side must be at most {2}, as in {2} x {2}",
         matrix_rows(matrices), matrices.shape.back(), limit);
  }
}

void check_square(const Array& matrices, i64 limit) {
  if (matrices.rank() < 2 || matrix_rows(matrices) != matrices.shape.back()) {
    fail(Status::shape, "matrices has shape {}, but its last two axes must be of one size", to_text(matrices.shape));
  }
  if (matrices.shape.back() > limit) {
    fail(Status::limit, "matrices are {0} x {0}, but the limit is {1} x {1}", matrices.shape.back(), limit);
  }
}

void check_apart(std::initializer_list<std::pair<std::string_view, const Array*>> results) {
  for (const auto* first = results.begin(); first != results.end(); ++first) {
    for (const auto* second = first + 1; second != results.end(); ++second) {
      if (first->second && second->second && overlaps(*first->second, *second->second)) {
        fail(Status::argument, "{} overlaps {}: use separate arrays", first->first, second->first);
      }
    }
  }
}

Dims joined(Dims leading, const Dims& trailing) {
  for (const i64 size : trailing) leading.push_back(size);
  return leading;
}

Array flat_stack(const Array& matrices, const Dims& leading) {
  const Dims matrix{matrix_rows(matrices), matrices.shape.back()};
  return reshaped(matrices.with(matrices.broadcast(joined(leading, matrix))), joined({leading.product()}, matrix));
}

Array column_stack(Context& context, Type type, const Dims& shape) {
  return transposed_stack(Array(context, type, {shape[0], shape[2], shape[1]}));
}

Array column_copy(const Array& stack, Type type) {
  const Array columns = column_stack(stack.context(), type, stack.shape);
  copy(stack, columns);
  return columns;
}

Array identity_matrix(Context& context, Type type, i64 size) {
  // Its rows are windows that slide over one line.
  const Array line(context, type, {2 * size + 1});
  evaluate("out[i] = i == middle", {{"middle", size}}, &line);
  return line.with({type, line.sliced(0, size, 1).data, {size, size}, {-1, 1}});
}

Array transposed_stack(const Array& stack) { return stack.with(stack.moved(stack.rank() - 1, stack.rank() - 2)); }

Array adjoint_stack(const Array& stack) {
  return transposed_stack(is_complex(stack.type) ? evaluate("conj(a)", {{"a", stack}}) : stack);
}

Array diagonals_of(const Array& stack) {
  return stack.with({stack.type,
                     stack.data,
                     {stack.shape[0], std::min(stack.shape[1], stack.shape[2])},
                     {stack.strides[0], stack.strides[1] + stack.strides[2]}});
}

Array rows_of(const Array& stack, i64 first, i64 count) { return stack.with(stack.sliced(1, first, count)); }
Array columns_of(const Array& stack, i64 first, i64 count) { return stack.with(stack.sliced(2, first, count)); }

Array normalise_stack(const Array& stack) {
  const Array largest = evaluate("amax(abs(a), axis=(1, 2))", {{"a", stack}});
  evaluate("isfinite(a) ? ldexp(0 * a + 1, -clamp(i32(logb(a)), -most, most)) : a - a",
           {{"a", largest}, {"most", stack.type == Type::f32 ? 126 : 1022}}, &largest);
  const Array scales = reshaped(largest, {stack.shape[0], 1, 1});
  evaluate("isnan(scale) ? 0 : a * scale", {{"a", stack}, {"scale", scales}}, &stack);
  return scales;
}

Array deliver(const Array& values, Type type, const Dims& shape, const Array* out) {
  Array shaped = reshaped(values, shape);
  if (!out) return packed(shaped, type);
  copy(shaped, *out);
  return *out;
}

}  // namespace graft::routines
