// What a floating-point instruction's modifiers do. The scheduler sets the processor's rounding.
#pragma once

#include <cmath>
#include <limits>

#include "opcodes.h"

namespace ptx {

template <class T>
T flushed(Op op, T x) {
  return op.flushes && std::abs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x) : x;
}

// A GPU has one f32 NaN, which is positive.
template <class T>
T finished(Op op, T x) {
  if (op.saturates) return x > 1 ? 1 : x > 0 ? flushed(op, x) : 0;
  return std::is_same_v<T, f32> && std::isnan(x) ? from_bits<T>(0x7FFFFFFF) : flushed(op, x);
}

}  // namespace ptx
