#pragma once

#include "backend/context.h"
#include "backend/geometry_interpolation.h"
#include "core/generated/geometry.h"

namespace graft {

constexpr i32 taps_of(Interpolation method) {
  return method == Interpolation::nearest                                   ? 1
         : method == Interpolation::linear || method == Interpolation::area ? 2
                                                                            : 4;
}

// The parameter of Keys' cubic.
constexpr f32 keys_a(Interpolation method) { return method == Interpolation::catmull_rom ? -0.5F : -0.75F; }

// No image is empty, and a source and its target have the same type, batch and channels unless stated.
class Geometry : public Family {
 public:
  // For `area`, the target may be f32 instead, and no side shrinks more than longest_area_step times.
  static constexpr i64 longest_area_step = 32;
  virtual void resize(const Image& source, const Image& target, Interpolation method) = 0;

  virtual void warp(const Surface& source, const Mapping& mapping, const Image& target, Interpolation method) = 0;
  virtual void warp_by(const Surface& source, const WarpMatrices& matrices, const Image& target,
                       Interpolation method) = 0;
};

}  // namespace graft
