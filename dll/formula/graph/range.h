// What is known about an integer's value. Integer arithmetic is exact in 64 bits, and done in 32 where this proves
// the result the same.
#pragma once

#include <algorithm>
#include <limits>

#include "formula/graph/instruction.h"

namespace graft::formula {

struct Range {
  static constexpr f64 unbounded = std::numeric_limits<f64>::infinity();

  f64 low = -unbounded, high = unbounded;

  static Range of(Type element);
  static Range between(f64 low, f64 high);  // a bound that f64 may have rounded is dropped

  bool within(const Range& other) const { return low >= other.low && high <= other.high; }
  bool fits_i32() const { return within(of(Type::i32)); }
  Range joined(const Range& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  Range clipped(const Range& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
};

// Of an operation's result; one of a single operand ignores `b`.
Range range_of(Op op, const Range& a, const Range& b);

}  // namespace graft::formula
