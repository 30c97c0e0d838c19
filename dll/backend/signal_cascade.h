#pragma once

#include <vector>

#include "core/numbers.h"

namespace graft {

// Recursive filters of one order, one after another, each in the transposed direct form II:
//
//   y = b[0] x + z[0];  z[k] = b[k + 1] x + z[k + 1] - a[k + 1] y
//
// Either the order is 2, or there is one stage.
struct Cascade {
  static constexpr i64 most_gpu_order = 32;

  i64 order;
  std::vector<f64> coefficients;  // for each stage b, then a; a[0] is 1

  i64 stages() const { return std::ssize(coefficients) / (2 * order + 2); }
  i64 states() const { return stages() * order; }
  const f64* b(i64 stage) const { return coefficients.data() + stage * (2 * order + 2); }
  const f64* a(i64 stage) const { return b(stage) + order + 1; }

  bool operator<(const Cascade& other) const {
    return order != other.order ? order < other.order : coefficients < other.coefficients;
  }
};

}  // namespace graft
