#pragma once

#include <span>

#include "backend/geometry.h"

namespace graft::cpu {

void resize_image(const Image& source, const Image& target, Interpolation method);

// One mapping, or one for each image.
void warp_image(const Surface& source, std::span<const Mapping> mappings, const Image& target, Interpolation method);

// Calls body(T{}, taps) with the taps as a constant.
template <class Body>
void with_pixel_type_and_taps(Type type, Interpolation method, Body body) {
  with_pixel_type(type, [&](auto pixel) {
    switch (taps_of(method)) {
      case 1: return body(pixel, std::integral_constant<int, 1>());
      case 4: return body(pixel, std::integral_constant<int, 4>());
      default: return body(pixel, std::integral_constant<int, 2>());
    }
  });
}

}  // namespace graft::cpu
