#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "support/rig.h"

template <class T>
std::vector<T> noise(i64 count) {
  std::mt19937 engine(7);
  std::uniform_real_distribution<f32> uniform(-1, 1);
  std::vector<T> values(count);
  for (T& value : values) value = {uniform(engine), uniform(engine)};
  return values;
}

// The largest difference, relative to the expected peak; NaN if any value is.
template <class T, class Expected>
f64 error(const std::vector<T>& values, Expected expected) {
  f64 worst = 0;
  f64 peak = 0;
  for (i64 k = 0; k < std::ssize(values); ++k) {
    const c128 right = expected(k);
    const f64 difference = std::abs(c128(values[k]) - right);
    if (difference > worst || std::isnan(difference)) worst = difference;
    peak = std::max(peak, std::abs(right));
  }
  return worst / peak;
}
