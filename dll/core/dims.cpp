#include "core/dims.h"

#include <cstdlib>

#include "core/error.h"

namespace graft {
namespace {

void check_rank(std::size_t rank) {
  if (rank > max_rank) fail(Status::limit, "{} axes are too many: an array has at most {}", rank, max_rank);
}

}  // namespace

Dims::Dims(std::span<const i64> values) : size_(static_cast<int>(values.size())) {
  check_rank(values.size());
  std::ranges::copy(values, values_.begin());
}

Dims Dims::filled(int rank, i64 value) {
  check_rank(rank);
  Dims dims;
  dims.size_ = rank;
  dims.values_.fill(value);
  return dims;
}

void Dims::insert(int axis, i64 value) {
  check_rank(size_ + 1);
  for (int at = size_++; at > axis; --at) values_[at] = values_[at - 1];
  values_[axis] = value;
}

void Dims::erase(int axis) {
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --size_;
}

Dims Dims::with(int axis, i64 value) const {
  Dims changed = *this;
  changed[axis] = value;
  return changed;
}

Dims Dims::without(int axis) const {
  Dims shorter = *this;
  shorter.erase(axis);
  return shorter;
}

Dims Dims::permuted(const Dims& axes) const {
  Dims result = axes;
  for (i64& axis : result) axis = values_[axis];
  return result;
}

i64 Dims::product() const {
  i64 product = 1;
  for (const i64 value : *this) product *= value;
  return product;
}

std::string to_text(std::span<const i64> values) {
  std::string list;
  for (const i64 value : values) list += text("{}{}", list.empty() ? "" : ", ", value);
  return "(" + list + ")";
}

i64 checked_bytes(Type type, const Dims& shape) {
  // Sizes of 0 are passed over, so that the strides of an empty array cannot overflow either.
  i64 bytes = size_of(type);
  for (const i64 size : shape) {
    if (size < 0) fail(Status::shape, "shape {} has a negative size", to_text(shape));
    if (size > max_bytes / bytes) {
      fail(Status::limit, "shape {} of {} is too large: an array holds at most 2^48 bytes", to_text(shape),
           name_of(type));
    }
    bytes *= std::max<i64>(size, 1);
  }
  return shape.product() * size_of(type);
}

int checked_axis(i64 axis, int rank, std::string_view argument) {
  if (rank == 0) fail(Status::shape, "{} is {}, but an array of rank 0 has no axes", argument, axis);
  if (axis < -rank || axis >= rank) {
    fail(Status::shape, "{} is {}, but an array of rank {} has axes {} to {}", argument, axis, rank, -rank, rank - 1);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(std::span<const i32> axes, int rank, std::string_view argument) {
  Dims checked;
  for (const i32 given : axes) {
    const int axis = checked_axis(given, rank, text("one of {}", argument));
    if (std::ranges::count(checked, axis) != 0) fail(Status::shape, "{} names axis {} twice", argument, axis);
    checked.push_back(axis);
  }
  return checked;
}

Dims packed_strides(const Dims& shape) {
  Dims strides = shape;
  i64 stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<i64>(shape[axis], 1);
  }
  return strides;
}

std::optional<Dims> broadcast_shapes(const Dims& first, const Dims& second) {
  if (first.size() < second.size()) return broadcast_shapes(second, first);
  Dims shape = first;
  for (int axis = 0; axis < second.size(); ++axis) {
    i64& size = shape[axis + first.size() - second.size()];
    if (size == 1) size = second[axis];
    if (size != second[axis] && second[axis] != 1) return std::nullopt;
  }
  return shape;
}

Dims axes_by_stride(const Dims& strides) {
  Dims order;
  for (int axis = 0; axis < strides.size(); ++axis) {
    int place = axis;
    while (place > 0 && std::abs(strides[static_cast<int>(order[place - 1])]) < std::abs(strides[axis])) --place;
    order.insert(place, axis);
  }
  return order;
}

void merge_axes(Dims& shape, std::span<Dims> strides) {
  const auto drop = [&](int axis) {
    shape.erase(axis);
    for (Dims& steps : strides) steps.erase(axis);
  };
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    const auto continues = [&](const Dims& steps) { return steps[axis] == steps[axis + 1] * shape[axis + 1]; };
    if (shape[axis] == 1) {
      drop(axis);
    } else if (axis + 1 < shape.size() && std::ranges::all_of(strides, continues)) {
      shape[axis + 1] *= shape[axis];
      drop(axis);
    }
  }
  if (!shape.empty()) return;
  shape.push_back(1);
  for (Dims& steps : strides) steps.push_back(0);
}

}  // namespace graft
