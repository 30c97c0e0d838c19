// Images as both back ends see them. Device code includes this too.
#pragma once

#include <type_traits>

#include "core/generated/arrays.h"
#include "core/numbers.h"

namespace graft {

// Keeps a row's length in elements, and twice a side, within 32 bits. Only the filters take longer sides.
inline constexpr i64 longest_image_side = i64{1} << 28;

// A batch of images. Strides are in elements. Only the filters take rows that are not packed.
struct Image {
  void* data;
  Type type;
  i32 channels;
  i64 count, height, width;
  i64 image_stride, row_stride, column_stride, channel_stride;

  // The height and width, where they are within longest_image_side.
  GRAFT_ANYWHERE i32 rows() const { return static_cast<i32>(height); }
  GRAFT_ANYWHERE i32 columns() const { return static_cast<i32>(width); }

  template <class T>
  GRAFT_ANYWHERE T* row(i64 image, i32 index) const {
    return static_cast<T*>(data) + image * image_stride + index * row_stride;
  }
};
static_assert(sizeof(Image) == 72);

// Calls body(T{}) with the C++ type of one of the four pixel types that back ends have code for; u8 stands for bool.
template <class Body>
GRAFT_ANYWHERE void with_pixel_type(Type type, Body body) {
  switch (type) {
    case Type::u16: return body(u16{});
    case Type::i16: return body(i16{});
    case Type::f32: return body(f32{});
    default: return body(u8{});
  }
}

// Rounds to nearest even and saturates, in a form that compilers vectorise. For an integer type it must not be NaN.
template <class T>
GRAFT_ANYWHERE T to_pixel(f32 value) {
  if constexpr (std::is_same_v<T, f32>) {
    return value;
  } else {
    constexpr i32 lowest = std::is_signed_v<T> ? -32768 : 0;
    constexpr i32 highest = lowest + (1 << (8 * sizeof(T))) - 1;
#ifdef __CUDA_ARCH__
    const i32 whole = __float2int_rn(value);
#else
    constexpr f32 no_fraction = 0x1.8p23F;
    const auto whole = static_cast<i32>(value + no_fraction - no_fraction);
#endif
    return static_cast<T>(whole < lowest ? lowest : whole > highest ? highest : whole);
  }
}

}  // namespace graft
