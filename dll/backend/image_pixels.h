// Images as the vision routines' inner loops see them. Device code includes this too.
#pragma once

#include <type_traits>

#include "core/numbers.h"

namespace graft {

// Keeps a row's length in elements, and twice a side, within 32 bits.
inline constexpr i64 longest_image_side = i64{1} << 28;

// A batch of images whose rows are packed. Strides are in elements.
struct Pixels {
  void* data;
  i64 images;
  i64 image_stride;
  i64 row_stride;
  i32 rows;
  i32 columns;
  i32 channels;
  i32 unused;

  template <class T>
  GRAFT_ANYWHERE T* row(i64 image, i32 index) const {
    return static_cast<T*>(data) + image * image_stride + index * row_stride;
  }
};
static_assert(sizeof(Pixels) == 48);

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
