#include "routines/generated/linalg.h"

#include "backend/linalg.h"
#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/result.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

constexpr i64 max_factored_size = 64;

// An argument as a stack of matrices. A vector gains an axis, which the result then lacks.
struct Operand {
  std::string_view name;
  const Array& given;
  View stack;

  Operand(std::string_view name, const Array& array, int vector_axis) : name(name), given(array), stack(array) {
    if (array.rank() == 0) fail(Status::shape, "{} has no axes, but must be a vector or matrices", name);
    if (is_vector()) stack = array.expanded(vector_axis);
  }

  bool is_vector() const { return given.rank() == 1; }

  // Converts only if the type differs.
  Array prepared(Type type, Dims leading) const {
    const Array array = given.type == type ? given.with(stack) : convert(given.with(stack), type);
    leading.push_back(matrix_rows(stack));
    leading.push_back(stack.shape.back());
    return array.with(array.broadcast(leading));
  }
};

// What the product of two operands is like. A solution is like the product of the matrices and the sides.
struct Product {
  Type type;
  Dims leading, stack_shape, shape;

  Product(const Operand& left, const Operand& right) {
    const Type first = left.given.type, second = right.given.type;
    if (is_integer(first) && is_integer(second)) {
      fail(Status::type, "{} is {} and {} is {}, but one must be f16, f32, f64, c64 or c128: convert it first",
           left.name, name_of(first), right.name, name_of(second));
    }
    type = common_floating(first, second);

    const auto refuse = [&](std::string_view reason) {
      fail(Status::shape, "{} has shape {} and {} has shape {}, but {}", left.name, to_text(left.given.shape),
           right.name, to_text(right.given.shape), reason);
    };
    if (left.stack.shape.back() != matrix_rows(right.stack)) {
      refuse(text("{} columns need as many rows, not {}", left.stack.shape.back(), matrix_rows(right.stack)));
    }
    const auto broadcast = broadcast_shapes(leading_shape(left.stack), leading_shape(right.stack));
    if (!broadcast) refuse("their leading axes must be equal or 1");
    leading = stack_shape = shape = *broadcast;
    stack_shape.push_back(matrix_rows(left.stack));
    stack_shape.push_back(right.stack.shape.back());
    if (!left.is_vector()) shape.push_back(matrix_rows(left.stack));
    if (!right.is_vector()) shape.push_back(right.stack.shape.back());
  }
};

void multiply(const Array& left, const Array& right, const Array& result) {
  using enum Linalg::Update;
  const auto backend = result.context().use<Linalg>();
  if (!is_complex(result.type)) return backend->multiply(left, right, store, result);
  const auto real = array_real_part, imaginary = array_imaginary_part;
  backend->multiply(real(left), real(right), store, real(result));
  backend->multiply(imaginary(left), imaginary(right), subtract, real(result));
  backend->multiply(real(left), imaginary(right), store, imaginary(result));
  backend->multiply(imaginary(left), real(right), add, imaginary(result));
}

void check_factoring(const Array& matrices, const Array* statuses, const Array* out) {
  if (matrices.rank() < 2 || matrix_rows(matrices) != matrices.shape.back()) {
    fail(Status::shape, "matrices has shape {}, but its last two axes must be of one size", to_text(matrices.shape));
  }
  if (matrices.shape.back() > max_factored_size) {
    fail(Status::limit, "matrices are {0} x {0}, but the limit is {1} x {1}", matrices.shape.back(), max_factored_size);
  }
  if (out && statuses && overlaps(*out, *statuses))
    fail(Status::argument, "statuses overlaps out: use separate arrays");
}

}  // namespace

Array matmul(const Array& left, const Array& right, const Array* out) {
  const Operand first("left", left, 0), second("right", right, 1);
  const Product product(first, second);
  const Result result(left.context(), out, product.type, product.shape, {&left, &right});
  if (left.empty() || right.empty()) {
    array_fill(result.target(), 0);
  } else {
    multiply(first.prepared(product.type, product.leading), second.prepared(product.type, product.leading),
             result.target().with(View::packed(product.type, result.target().data, product.stack_shape)));
  }
  return result.finish_as(product_type(left.type, right.type));
}

Array solve(const Array& matrices, const Array& sides, const Array* statuses, const Array* out) {
  check_factoring(matrices, statuses, out);
  const Operand first("matrices", matrices, 0), second("sides", sides, 1);
  const Product product(first, second);
  check_out(statuses, Type::i32, product.leading, "statuses");
  Context& context = matrices.context();
  const Result result(context, out, product.type, product.shape, {&matrices, &sides});
  const Result outcomes(context, statuses, Type::i32, product.leading, {&matrices, &sides});
  if (!outcomes.target().empty()) {
    const Array left = first.prepared(product.type, product.leading);
    const Array right = second.prepared(product.type, product.leading);
    const View solutions = View::packed(product.type, result.target().data, product.stack_shape);
    context.use<Linalg>()->solve(left, right, solutions, outcomes.target());
  }
  outcomes.finish();
  return result.finish_as(product_type(matrices.type, sides.type));
}

Array cholesky(const Array& matrices, const Array* statuses, const Array* out) {
  check_factoring(matrices, statuses, out);
  if (is_integer(matrices.type)) {
    fail(Status::type, "matrices is {}, but must be f16, f32, f64, c64 or c128: convert it first",
         name_of(matrices.type));
  }
  check_out(statuses, Type::i32, leading_shape(matrices), "statuses");
  Context& context = matrices.context();
  const Type type = computed_type(matrices.type);
  const Result result(context, out, type, matrices.shape, {&matrices});
  const Result outcomes(context, statuses, Type::i32, leading_shape(matrices), {&matrices});
  const Array source = matrices.type == type ? matrices : convert(matrices, type);
  if (!outcomes.target().empty()) context.use<Linalg>()->cholesky(source, result.target(), outcomes.target());
  outcomes.finish();
  return result.finish_as(matrices.type);
}

}  // namespace graft::routines
