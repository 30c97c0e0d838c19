#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "core/type.h"

namespace graft {

inline constexpr int max_rank = 8;

// No array is larger, so products of a size and a small factor never overflow.
inline constexpr i64 max_bytes = i64{1} << 48;

// One integer per axis: a shape, strides or a list of axes.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<i64> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const i64> values);
  static Dims filled(int rank, i64 value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  i64& operator[](int axis) { return values_[axis]; }
  i64 operator[](int axis) const { return values_[axis]; }
  i64& back() { return values_[size_ - 1]; }
  i64 back() const { return values_[size_ - 1]; }
  i64* begin() { return values_.data(); }
  i64* end() { return values_.data() + size_; }
  const i64* begin() const { return values_.data(); }
  const i64* end() const { return values_.data() + size_; }

  void push_back(i64 value) { insert(size_, value); }
  void insert(int axis, i64 value);
  void erase(int axis);

  Dims with(int axis, i64 value) const;
  Dims without(int axis) const;
  Dims range(int first, int end) const { return Dims(std::span(begin() + first, begin() + end)); }
  Dims permuted(const Dims& axes) const;
  i64 product() const;

  bool operator==(const Dims& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

 private:
  std::array<i64, max_rank> values_{};
  int size_ = 0;
};

// "(2, 3)"
std::string to_text(std::span<const i64> values);

// The bytes of a packed array. Fails on a negative size, or past max_bytes.
i64 checked_bytes(Type type, const Dims& shape);

// An axis counted from either end, as one in [0, rank). Fails if there is none such.
int checked_axis(i64 axis, int rank, std::string_view argument = "axis");

// The same for a list, in which no axis may come twice.
Dims checked_axes(std::span<const i32> axes, int rank, std::string_view argument = "axes");

Dims packed_strides(const Dims& shape);

// NumPy's rule; nothing if the shapes do not fit.
std::optional<Dims> broadcast_shapes(const Dims& first, const Dims& second);

// The axes from the longest stride to the shortest: the order in which to walk memory.
Dims axes_by_stride(const Dims& strides);

// Drops axes of size 1, and joins neighbours that every list of strides walks as one. Leaves at least one axis.
void merge_axes(Dims& shape, std::span<Dims> strides);

}  // namespace graft
