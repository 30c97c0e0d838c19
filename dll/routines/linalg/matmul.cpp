#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/linalg/product.h"
#include "routines/rows.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// Whether a copy would be larger than what it is made from.
bool is_repeated(const Array& stack) {
  for (int axis = 0; axis < stack.rank(); ++axis) {
    if (stack.strides[axis] == 0 && stack.shape[axis] > 1) return true;
  }
  return false;
}

// Of stacks with equal leading axes, of which there are at most five. Integers are summed exactly, in 64 bits.
Array reduced_product(const Array& left, const Array& right, const Array* out) {
  const int inner = left.rank() - 1;
  return evaluate(text("sum(a * b, axis={})", inner),
                  {{"a", left.with(left.expanded(inner + 1))}, {"b", right.with(right.expanded(inner - 1))}}, out);
}

// The sums wrap to the result's type, as NumPy's do.
Array integer_product(const MatrixOperand& left, const MatrixOperand& right, const Dims& leading, Type type) {
  const bool is_flattened = leading.size() > max_rank - 3;
  const auto stack = [&](const MatrixOperand& operand) {
    return is_flattened ? flat_stack(operand.stack, leading) : operand.prepared(operand.given.type, leading);
  };
  Array sums = reduced_product(stack(left), stack(right), nullptr);
  if (type == Type::boolean || size_of(type) == 8) return sums;
  const Array parts = array_reinterpret(reshaped(sums, {sums.size(), 1}), type);
  return parts.with(parts.selected(1, 0));
}

// A row of complex numbers is a row of twice as many reals. It gives its product with a matrix in which each element of
// the right factor has become [[real, imaginary], [-imaginary, real]].
void multiply_as_reals(const Array& left, const Array& right, Linalg::Update update, const Array& result) {
  const i64 inner = left.shape.back(), columns = right.shape.back();
  const Dims leading = leading_shape(result);
  const Array doubled(result.context(), result.type, {leading.product(), inner, 2, columns});
  const Array flat = flat_stack(right);
  evaluate("out[b, k, part, j] = part == 0 ? z : complex(-imag(z), real(z))", {{"z", flat.with(flat.expanded(2))}},
           &doubled);
  const auto reals = [](const Array& array) { return array_reinterpret(array, part_of(array.type)); };
  multiply_stacks(reals(left.strides.back() == 1 ? left : packed(left)),
                  reals(reshaped(doubled, joined(leading, {2 * inner, columns}))), update, reals(result));
}

// A product with a vector reads each element once, as a reduction does. That also takes complex numbers in one pass.
bool is_better_reduced(const MatrixOperand& left, const MatrixOperand& right, Type type) {
  const bool is_row = matrix_rows(left.stack) == 1, is_column = right.stack.shape.back() == 1;
  const bool is_thin = (is_row || is_column) && (is_complex(type) || left.given.context().is_gpu());
  const Array& larger = left.given.size() > right.given.size() ? left.stack : right.stack;
  const auto is_unbroken = [&](int axis) { return larger.shape[axis] > 1 && larger.strides[axis] == 1; };
  const bool is_dense = is_unbroken(larger.rank() - 1) || is_unbroken(larger.rank() - 2);
  return is_thin && is_dense && left.stack.shape.back() >= 64 && larger.size() >= 1 << 16;
}

}  // namespace

void multiply_stacks(const Array& left, const Array& right, Linalg::Update update, const Array& result) {
  using enum Linalg::Update;
  if (result.strides.back() != 1 && matrix_row_stride(result) == 1) {
    return multiply_stacks(transposed_stack(right), transposed_stack(left), update, transposed_stack(result));
  }
  if (!is_complex(result.type)) return result.context().use<Linalg>()->multiply(left, right, update, result);
  if (matrix_rows(result) >= 64 && result.strides.back() == 1 && !is_repeated(left) && !is_repeated(right)) {
    return multiply_as_reals(left, right, update, result);
  }
  const auto backend = result.context().use<Linalg>();
  const auto real = array_real_part, imaginary = array_imaginary_part;
  const bool subtracts = update == subtract;
  backend->multiply(real(left), real(right), update, real(result));
  backend->multiply(imaginary(left), imaginary(right), subtracts ? add : subtract, real(result));
  backend->multiply(real(left), imaginary(right), update, imaginary(result));
  backend->multiply(imaginary(left), real(right), subtracts ? subtract : add, imaginary(result));
}

MatrixOperand::MatrixOperand(std::string_view name, const Array& array, int vector_axis)
    : name(name), given(array), stack(array) {
  if (array.rank() == 0) fail(Status::shape, "{} has no axes, but must be a vector or matrices", name);
  if (is_vector()) stack = array.with(array.expanded(vector_axis));
}

Array MatrixOperand::prepared(Type type, const Dims& leading) const {
  const Array array = given.type == type ? stack : convert(stack, type);
  return array.with(array.broadcast(joined(leading, {matrix_rows(stack), stack.shape.back()})));
}

MatrixProduct::MatrixProduct(const MatrixOperand& left, const MatrixOperand& right) {
  const auto refuse = [&](std::string_view reason) {
    fail(Status::shape, "{} has shape {} and {} has shape {}, but {}", left.name, to_text(left.given.shape), right.name,
         to_text(right.given.shape), reason);
  };
  if (left.stack.shape.back() != matrix_rows(right.stack)) {
    refuse(text("{} columns need as many rows, not {}", left.stack.shape.back(), matrix_rows(right.stack)));
  }
  const auto broadcast = broadcast_shapes(leading_shape(left.stack), leading_shape(right.stack));
  if (!broadcast) refuse("their leading axes must be equal or 1");
  leading = shape = *broadcast;
  stack_shape = joined(leading, {matrix_rows(left.stack), right.stack.shape.back()});
  if (!left.is_vector()) shape.push_back(matrix_rows(left.stack));
  if (!right.is_vector()) shape.push_back(right.stack.shape.back());
}

Array matmul(const Array& left, const Array& right, const Array* out) {
  const MatrixOperand first("left", left, 0), second("right", right, 1);
  const MatrixProduct product(first, second);
  const Type common = result_type("multiply", std::array{left.type, right.type}, {}).first;
  const Type type = is_integer(common) ? common : common_floating(left.type, right.type);
  const bool is_empty = left.empty() || right.empty();
  if (is_integer(type) && !is_empty) {
    check_out(out, type, product.shape);
    return deliver(packed(integer_product(first, second, product.leading, type), type), type, product.shape, out);
  }
  const Result result(left.context(), out, type, product.shape, {&left, &right});
  if (is_empty) {
    array_fill(result.target(), 0);
  } else {
    const Array a = first.prepared(type, product.leading), b = second.prepared(type, product.leading);
    const Array target = result.target().with(View::packed(type, result.target().data, product.stack_shape));
    if (target.rank() < max_rank && is_better_reduced(first, second, type)) {
      reduced_product(a, b, &target);
    } else {
      multiply_stacks(a, b, Linalg::Update::store, target);
    }
  }
  return result.finish_as(is_integer(type) ? type : product_type(left.type, right.type));
}

}  // namespace graft::routines
