#include "formula/functions/tensor.h"

#include "core/error.h"
#include "formula/functions/operators.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

Value difference(const Value& a, const Value& b) { return add_or_subtract(Op::subtract, a, b); }

Term squared_length(const Value& x) {
  return x.imaginary ? x.real * x.real + x.imaginary * x.imaginary : x.real * x.real;
}

}  // namespace

const Value& Tensor::scalar(std::string_view what) const {
  if (!is_scalar()) fail(Status::formula, "{} must be one value, but has shape {}", what, to_text(shape));
  return items.front();
}

Dims checked_tensor_shape(const Dims& shape) {
  f64 count = 1;
  for (const i64 size : shape) count *= static_cast<f64>(size);
  if (std::ranges::any_of(shape, [](i64 size) { return size < 1; }))
    fail(Status::formula, "a vector or matrix cannot be empty, but this one has shape {}", to_text(shape));
  if (count > largest_tensor)
    fail(Status::limit, "a vector or matrix may have 1,024 values, but this one has shape {}", to_text(shape));
  return shape;
}

Dims common_shape(const Dims& a, const Dims& b, std::string_view name) {
  const std::optional<Dims> shape = broadcast_shapes(a, b);
  if (!shape) fail(Status::shape, "{} gets shapes {} and {}, which do not fit", name, to_text(a), to_text(b));
  return checked_tensor_shape(*shape);
}

Tensor broadcast(const Tensor& tensor, const Dims& shape) {
  if (tensor.shape == shape) return tensor;
  Tensor result(shape, {});
  result.origin = tensor.origin;
  const Dims strides = packed_strides(tensor.shape);
  for (i64 at = 0; at < shape.product(); ++at) {
    i64 from = 0, rest = at;
    for (int axis = tensor.shape.size() - 1, own = shape.size() - 1; axis >= 0; rest /= shape[own--], --axis)
      from += rest % shape[own] % tensor.shape[axis] * strides[axis];
    result.items.push_back(tensor.items[from]);
  }
  return result;
}

Tensor with_common_kind(const Dims& shape, std::vector<Value> items) {
  Kind kind = items.front().kind;
  for (const Value& item : items) kind = common(kind, item.kind);
  for (Value& item : items) item = promoted(item, kind);
  return {shape, std::move(items)};
}

Tensor stacked(std::span<const Tensor> rows) {
  if (rows.empty()) fail(Status::formula, "a vector cannot be empty");
  if (rows[0].shape.size() == max_rank) fail(Status::limit, "a matrix may have {} axes", max_rank);
  Dims shape = rows[0].shape;
  shape.insert(0, std::ssize(rows));
  checked_tensor_shape(shape);
  std::vector<Value> items;
  for (const Tensor& row : rows) {
    if (row.shape != rows[0].shape)
      fail(Status::shape, "the rows differ in shape: {} and {}", to_text(rows[0].shape), to_text(row.shape));
    items.insert(items.end(), row.items.begin(), row.items.end());
  }
  return with_common_kind(shape, std::move(items));
}

Tensor filled(std::span<const Tensor> sizes, bool is_identity) {
  Dims shape;
  for (const Tensor& size : sizes) {
    const Value& value = size.scalar("a size");
    require_integer(value, "a size");
    if (!value.real.constant()) {
      fail(Status::formula,
           "a vector's size must be a literal, an array's size() or a bound integer, of at most 1,024");
    }
    shape.push_back(saturate<i64>(*value.real.constant()));
  }
  if (is_identity) shape.push_back(shape[0]);
  Builder& builder = *sizes[0].items[0].real.builder;
  Tensor result(checked_tensor_shape(shape), {});
  for (i64 at = 0; at < shape.product(); ++at)
    result.items.push_back({Kind::of_number(Type::i64), builder.integer(is_identity && at % (shape[0] + 1) == 0)});
  return result;
}

Tensor transposed(const Tensor& matrix) {
  if (matrix.shape.size() < 2) return matrix;
  if (matrix.shape.size() > 2) fail(Status::shape, "transpose takes a matrix, but got shape {}", to_text(matrix.shape));
  const i64 rows = matrix.shape[0], columns = matrix.shape[1];
  Tensor result({columns, rows}, {});
  for (i64 at = 0; at < rows * columns; ++at) result.items.push_back(matrix.items[at % rows * columns + at / rows]);
  return result;
}

Tensor matrix_product(const Tensor& a, const Tensor& b) {
  if (a.is_scalar() || b.is_scalar() || a.shape.size() > 2 || b.shape.size() > 2 || a.shape.back() != b.shape[0]) {
    fail(Status::shape, "a product of vectors or matrices needs equal inner sizes, but got shapes {} and {}",
         to_text(a.shape), to_text(b.shape));
  }
  const i64 inner = b.shape[0], columns = std::ssize(b.items) / inner;
  Dims shape = a.shape.range(0, a.shape.size() - 1);
  if (b.shape.size() == 2) shape.push_back(columns);
  Tensor result(checked_tensor_shape(shape), {});
  for (i64 at = 0; at < shape.product(); ++at) {
    const auto term = [&](i64 k) {
      return product(a.items[at / columns * inner + k], b.items[k * columns + at % columns]);
    };
    Value& sum = result.items.emplace_back(term(0));
    for (i64 k = 1; k < inner; ++k) sum = add_or_subtract(Op::add, sum, term(k));
  }
  return result;
}

Tensor cross_product(const Tensor& a, const Tensor& b) {
  if (a.shape != b.shape || (a.shape != Dims{2} && a.shape != Dims{3})) {
    fail(Status::shape, "cross takes two vectors of 3, or of 2, but got shapes {} and {}", to_text(a.shape),
         to_text(b.shape));
  }
  const auto area = [&](int i, int j) {
    return difference(product(a.items[i], b.items[j]), product(a.items[j], b.items[i]));
  };
  return a.shape[0] == 2 ? Tensor(area(0, 1)) : Tensor(a.shape, {area(1, 2), area(2, 0), area(0, 1)});
}

Tensor length_of(const Tensor& tensor) {
  const Kind kind = floating(tensor.kind());
  Term sum;
  for (const Value& item : tensor.items) {
    const Term square = squared_length(promoted(item, kind));
    sum = sum ? sum + square : square;
  }
  return Value{kind.part(), apply(Op::sqrt, sum)};
}

// Gauss's elimination. Rows change places by choices, so that they stay in registers.
Tensor solution(const Tensor& matrix, const Tensor& sides) {
  if (matrix.shape.size() != 2 || matrix.shape[0] != matrix.shape[1] || sides.is_scalar() || sides.shape.size() > 2 ||
      sides.shape[0] != matrix.shape[0]) {
    fail(Status::shape, "solve takes a square matrix and as many rows of right sides, but got shapes {} and {}",
         to_text(matrix.shape), to_text(sides.shape));
  }
  const Kind kind = floating(common(matrix.kind(), sides.kind()));
  const i64 order = matrix.shape[0], count = std::ssize(sides.items) / order;
  std::vector<std::vector<Value>> rows(order);
  for (i64 at = 0; at < order * order; ++at) rows[at / order].push_back(promoted(matrix.items[at], kind));
  for (i64 at = 0; at < order * count; ++at) rows[at / count].push_back(promoted(sides.items[at], kind));
  const auto size = [](const Value& x) { return x.imaginary ? abs(x.real) + abs(x.imaginary) : abs(x.real); };
  const auto subtract_row = [&](i64 row, i64 pivot, i64 first) {
    for (i64 at = first; at < order + count; ++at)
      rows[row][at] = difference(rows[row][at], product(rows[row][pivot], rows[pivot][at]));
  };
  for (i64 pivot = 0; pivot < order; ++pivot) {
    for (i64 row = pivot + 1; row < order; ++row) {
      const Term is_larger = size(rows[row][pivot]) > size(rows[pivot][pivot]);
      for (i64 at = pivot; at < order + count; ++at) {
        const Value upper = rows[pivot][at], lower = rows[row][at];
        rows[pivot][at] = choice(is_larger, lower, upper);
        rows[row][at] = choice(is_larger, upper, lower);
      }
    }
    for (i64 at = pivot + 1; at < order + count; ++at) rows[pivot][at] = quotient(rows[pivot][at], rows[pivot][pivot]);
    for (i64 row = pivot + 1; row < order; ++row) subtract_row(row, pivot, pivot + 1);
  }
  for (i64 pivot = order - 1; pivot > 0; --pivot) {
    for (i64 row = 0; row < pivot; ++row) subtract_row(row, pivot, order);
  }
  Tensor result(sides.shape, {});
  for (const std::vector<Value>& row : rows) result.items.insert(result.items.end(), row.begin() + order, row.end());
  return result;
}

}  // namespace graft::formula
