// What an expression gives: one value, or a small vector or matrix of them.
#pragma once

#include <span>

#include "core/dims.h"
#include "formula/functions/value.h"

namespace graft::formula {

// What a value is computed from, as the text says it. The low bits are the domain's axes along which it may vary.
using Origin = u32;
namespace origin {
inline constexpr Origin axes = 0xFF;
inline constexpr Origin reduction = 1 << 8;
inline constexpr Origin open_number = 1 << 9;   // a bound number, a size or a count: its range says little
inline constexpr Origin compiled_in = 1 << 10;  // perhaps a constant, but no literal: no type may depend on its value
}  // namespace origin

struct Tensor {
  Tensor() = default;
  Tensor(const Value& value, Origin origin = 0) : items{value}, origin(origin) {}
  Tensor(const Dims& shape, std::vector<Value> items) : shape(shape), items(std::move(items)) {}

  Kind kind() const { return items.front().kind; }
  bool is_scalar() const { return shape.empty(); }

  // Fails, naming `what`, if it is a vector or a matrix.
  const Value& scalar(std::string_view what) const;

  Dims shape;
  std::vector<Value> items;  // row by row, all of one kind
  Origin origin = 0;
};

// Fails unless a tensor may have it.
Dims checked_tensor_shape(const Dims& shape);

// By NumPy's rule; `name` is for the message.
Dims common_shape(const Dims& a, const Dims& b, std::string_view name);
Tensor broadcast(const Tensor& tensor, const Dims& shape);

// Of items of any kinds.
Tensor with_common_kind(const Dims& shape, std::vector<Value> items);

Tensor stacked(std::span<const Tensor> rows);
Tensor filled(std::span<const Tensor> sizes, bool is_identity);
Tensor transposed(const Tensor& matrix);
Tensor matrix_product(const Tensor& a, const Tensor& b);
Tensor cross_product(const Tensor& a, const Tensor& b);
Tensor length_of(const Tensor& tensor);
Tensor solution(const Tensor& matrix, const Tensor& sides);

}  // namespace graft::formula
