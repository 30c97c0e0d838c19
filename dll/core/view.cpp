#include "core/view.h"

namespace graft {

bool View::is_packed() const {
  i64 expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return empty();
    expected *= shape[axis];
  }
  return true;
}

i64 View::lowest() const {
  i64 offset = 0;
  for (int axis = 0; axis < rank(); ++axis)
    offset += std::max<i64>(shape[axis] - 1, 0) * std::min<i64>(strides[axis], 0);
  return offset;
}

i64 View::highest() const {
  i64 offset = 0;
  for (int axis = 0; axis < rank(); ++axis)
    offset += std::max<i64>(shape[axis] - 1, 0) * std::max<i64>(strides[axis], 0);
  return offset;
}

View View::sliced(int axis, i64 start, i64 count, i64 step) const {
  View slice = *this;
  slice.shape[axis] = count;
  if (!slice.empty()) slice.data += start * strides[axis] * size_of(type);
  if (count > 1) slice.strides[axis] *= step;
  return slice;
}

View View::selected(int axis, i64 index) const {
  return {type, sliced(axis, index, 1).data, shape.without(axis), strides.without(axis)};
}

View View::moved(int from, int to) const {
  View result{type, data, shape.without(from), strides.without(from)};
  result.shape.insert(to, shape[from]);
  result.strides.insert(to, strides[from]);
  return result;
}

View View::expanded(int axis) const {
  View result = *this;
  result.shape.insert(axis, 1);
  result.strides.insert(axis, axis < rank() ? strides[axis] * shape[axis] : 1);
  return result;
}

View View::broadcast(const Dims& wider) const {
  View result{type, data, wider, Dims::filled(wider.size(), 0)};
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1) result.strides[axis + wider.size() - rank()] = strides[axis];
  }
  return result;
}

std::optional<View> View::reshaped(const Dims& other) const {
  View result = packed(type, data, other);
  if (is_packed()) return result;
  // Each new axis must lie within one stretch that the old strides walk evenly.
  Dims stretches = shape;
  Dims steps = strides;
  merge_axes(stretches, {&steps, 1});
  int stretch = stretches.size() - 1;
  for (int axis = other.size() - 1; axis >= 0; --axis) {
    if (stretches[stretch] == 1 && stretch > 0) --stretch;
    if (stretches[stretch] % other[axis] != 0) return std::nullopt;
    result.strides[axis] = steps[stretch];
    stretches[stretch] /= other[axis];
    steps[stretch] *= other[axis];
  }
  return result;
}

std::optional<View> View::reinterpreted(Type other) const {
  View result{other, data, shape, strides};
  const i64 from = size_of(type);
  const i64 to = size_of(other);
  if (from == to) return result;
  if (rank() == 0 || shape.back() * from % to != 0) return std::nullopt;
  result.shape.back() = shape.back() * from / to;
  if (empty()) return packed(other, nullptr, result.shape);
  if ((shape.back() > 1 && strides.back() != 1) || reinterpret_cast<std::uintptr_t>(data) % to != 0)
    return std::nullopt;
  for (int axis = 0; axis + 1 < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] * from % to != 0) return std::nullopt;
    result.strides[axis] = strides[axis] * from / to;
  }
  result.strides.back() = 1;
  return result;
}

}  // namespace graft
