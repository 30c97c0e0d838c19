#pragma once

#include <cstddef>

#include "core/dims.h"

namespace graft {

// Streamed stores pass the processor's caches by, which is quicker for memory that a device is to read.
enum class Stores { cached, streamed };

// Elements in the caller's memory, as they lie: any alignment, and strides in bytes.
struct HostView {
  std::byte* data = nullptr;  // of the first element
  i64 element_size = 1;
  Dims shape;
  Dims strides;

  static HostView of_bytes(const void* data, i64 bytes);

  // Checks a buffer and strides as the API takes them. Elements that are to be written must not share bytes.
  static HostView checked(std::span<const std::byte> buffer, std::span<const i64> strides, Type type, const Dims& shape,
                          bool written);

  i64 size() const { return shape.product(); }
  i64 bytes() const { return size() * element_size; }
  HostView permuted(const Dims& axes) const {
    return {data, element_size, shape.permuted(axes), strides.permuted(axes)};
  }
  HostView sliced(int axis, i64 start, i64 count) const {
    return {data + start * strides[axis], element_size, shape.with(axis, count), strides};
  }

  // Copy `count` elements, from row-major position `first` on, to or from packed memory.
  void gather(i64 first, i64 count, std::byte* packed, Stores stores = Stores::cached) const;
  void scatter(i64 first, i64 count, const std::byte* packed) const;
};

}  // namespace graft
