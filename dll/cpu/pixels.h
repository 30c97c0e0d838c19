// Moving pixels between rows, which the image families share.
#pragma once

#include <vector>

#include "backend/image.h"
#include "cpu/simd.h"

namespace graft::cpu {

// One vector of a row's bytes, and where each goes.
struct Shuffle {
  static constexpr i64 bytes = 16;

  i64 from, to;
  u8 order[bytes];
};

// Copies the elements at fixed offsets out of any row of one length. Neighbours that fit a vector move together.
class Picker {
 public:
  static constexpr i64 overrun = Shuffle::bytes;  // `picked` needs room for so many more bytes

  Picker(std::vector<i32> offsets, i64 element_size, i64 row_length);
  void pick(const void* row, void* picked) const;

 private:
  std::vector<i32> offsets_;
  i64 element_size_;
  std::vector<Shuffle> shuffles_;  // none where they would not pay
};

GRAFT_DECLARE_SIMD(
    // Rounds and saturates exactly `count` values times the gain. NaN gives an integer 0.
    void round_pixels(const f32* from, f32 gain, Type type, void* to, i64 count);
    void shuffle_bytes(const void* row, const Shuffle* shuffles, i64 count, void* picked);)

}  // namespace graft::cpu
