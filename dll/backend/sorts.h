#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

// Views are packed (rows, length), not empty, and do not overlap. Values are neither bool nor complex.
// The order is stable, with both zeros equal and NaN last.
class Sorts : public Family {
 public:
  static constexpr i64 max_argsort_length = i64{1} << 32;

  virtual void sort(const View& rows, bool descending, const View& values) = 0;
  virtual void argsort(const View& rows, bool descending, const View& indices) = 0;

  // What a sort would put at a few places, without sorting. For each rank, a row of `picked` gets that value and the
  // next, if there is one; and then the last value. A zero may change its sign, and a NaN its bits.
  static constexpr i64 most_ranks = 3;
  virtual void select(const View& rows, std::span<const i64> ranks, const View& picked) = 0;
};

// What to xor to the bits of an integer, so that unsigned order is the wanted order.
constexpr u64 integer_key_flip(Type type, bool descending) {
  const u64 sign = is_signed(type) ? u64{1} << (8 * size_of(type) - 1) : 0;
  return descending ? ~sign : sign;
}

}  // namespace graft
