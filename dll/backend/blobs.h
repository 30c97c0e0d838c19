#pragma once

#include "backend/blobs_sums.h"
#include "backend/context.h"
#include "backend/image.h"

namespace graft {

// Images have one channel, and labels are i32.
class Blobs : public Family {
 public:
  // With its width rounded up to a multiple of 32, a batch has fewer pixels than this.
  static constexpr i64 pixel_limit = i64{1} << 32;

  // Each `depth` images make a volume. Neighbours differ in at most `connectivity` coordinates, from 1 to 3.
  struct Adjacency {
    i32 connectivity;
    i64 depth = 1;
  };

  // The mask is of bytes and not empty. `count` is in device memory.
  virtual void label(const Image& mask, Adjacency adjacency, const Image& labels, u32* count) = 0;

  // `grey` is f64 or of a pixel type, and its data may be null. The table is packed, with `count` rows, which is not 0.
  virtual void measure(const Image& labels, const Image& grey, i64 count, f64* table) = 0;
};

}  // namespace graft
