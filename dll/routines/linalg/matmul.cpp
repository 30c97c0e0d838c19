#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/linalg.h"
#include "routines/linalg/product.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

// Sums are exact in 64 bits, and then wrap to the result's type, as NumPy's do.
Array integer_product(const MatrixOperand& left, const MatrixOperand& right, const MatrixProduct& product, Type type) {
  const Array a = flat_stack(left.stack, product.leading), b = flat_stack(right.stack, product.leading);
  Array sums = evaluate("sum(a * b, axis=2)", {{"a", a.with(a.expanded(3))}, {"b", b.with(b.expanded(1))}});
  if (type == Type::boolean || size_of(type) == 8) return sums;
  const Array parts = array_reinterpret(sums.with(sums.expanded(3)), type);
  return parts.with(parts.selected(3, 0));
}

}  // namespace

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
    return deliver(packed(integer_product(first, second, product, type), type), type, product.shape, out);
  }
  const Result result(left.context(), out, type, product.shape, {&left, &right});
  if (is_empty) {
    array_fill(result.target(), 0);
  } else {
    multiply_stacks(first.prepared(type, product.leading), second.prepared(type, product.leading),
                    Linalg::Update::store,
                    result.target().with(View::packed(type, result.target().data, product.stack_shape)));
  }
  return result.finish_as(is_integer(type) ? type : product_type(left.type, right.type));
}

}  // namespace graft::routines
