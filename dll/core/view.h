#pragma once

#include <cstddef>

#include "core/dims.h"

namespace graft {

// Typed, strided elements in a device's memory. It owns nothing, and its methods trust their arguments.
struct View {
  Type type = Type::u8;
  std::byte* data = nullptr;  // of the first element, aligned to its size; on a GPU the host cannot read it
  Dims shape;
  Dims strides;  // in elements, and signed

  static View packed(Type type, std::byte* data, const Dims& shape) {
    return {type, data, shape, packed_strides(shape)};
  }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
  int rank() const { return shape.size(); }
  i64 size() const { return shape.product(); }
  i64 bytes() const { return size() * size_of(type); }
  bool empty() const { return size() == 0; }
  bool is_packed() const;  // row-major with no gaps

  // The offsets, in elements, of the lowest and the highest element.
  i64 lowest() const;
  i64 highest() const;

  View sliced(int axis, i64 start, i64 count, i64 step = 1) const;
  View selected(int axis, i64 index) const;
  View permuted(const Dims& axes) const { return {type, data, shape.permuted(axes), strides.permuted(axes)}; }
  View moved(int from, int to) const;  // one axis to a new place
  View expanded(int axis) const;       // with a new axis of size 1
  View broadcast(const Dims& wider) const;

  // Nothing if the strides or the alignment forbid such a view.
  std::optional<View> reshaped(const Dims& other) const;
  std::optional<View> reinterpreted(Type other) const;

  bool operator==(const View&) const = default;
};

}  // namespace graft
