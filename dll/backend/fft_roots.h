#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "core/numbers.h"

namespace graft {

// exp(-2 pi i k / n). Whole quarter turns are taken out in integers, so the result is as good for any k.
inline std::complex<f64> unit_root(u64 k, u64 n) {
  const u64 scaled = k % n * 4;
  const u64 quarters = (scaled + n / 2) / n;
  const auto rest = static_cast<f64>(static_cast<i64>(scaled - quarters * n));
  const f64 angle = rest / static_cast<f64>(n) * (std::numbers::pi / 2);
  const f64 cosine = std::cos(angle);
  const f64 sine = std::sin(angle);
  switch (quarters % 4) {
    case 0: return {cosine, -sine};
    case 1: return {-sine, -cosine};
    case 2: return {-cosine, sine};
    default: return {sine, cosine};
  }
}

}  // namespace graft
