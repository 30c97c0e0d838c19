#pragma once

#include "backend/blobs_sums.h"
#include "backend/context.h"
#include "backend/image_pixels.h"

namespace graft {

// Images have one channel, and labels are i32.
class Blobs : public Family {
 public:
  // With its width rounded up to a multiple of 32, a batch has fewer pixels than this.
  static constexpr i64 pixel_limit = i64{1} << 32;

  // The mask is of bytes and not empty. `count` is in device memory.
  virtual void label(const Pixels& mask, bool diagonal, const Pixels& labels, u32* count) = 0;

  // `grey.data` may be null. The table is packed, with `count` rows, which is not 0.
  virtual void measure(const Pixels& labels, Type grey_type, const Pixels& grey, i64 count, f64* table) = 0;
};

}  // namespace graft
