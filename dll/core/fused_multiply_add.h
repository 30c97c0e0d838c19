// a * b + c, rounded once. MinGW-w64's std::fma rounds twice wherever the compiler cannot use the instruction.
#pragma once

#include <cmath>

#include "core/numbers.h"

namespace graft {

f32 fma_in_software(f32 a, f32 b, f32 c);
f64 fma_in_software(f64 a, f64 b, f64 c);

template <class Real>
Real fused_multiply_add(Real a, Real b, Real c) {
#ifdef __AVX2__
  return std::fma(a, b, c);
#else
  return fma_in_software(a, b, c);
#endif
}

}  // namespace graft
