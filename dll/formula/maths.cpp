#include "formula/maths.h"

#include <cmath>
#include <numbers>

#define GRAFT_UNARY(name) \
  if (function == Maths::name) return std::name(x);
#define GRAFT_BINARY(name) \
  if (function == Maths::name) return std::name(x, y);

namespace graft::formula {

double compute(Maths function, double x, double y) {
  GRAFT_UNARY_MATHS(GRAFT_UNARY)
  GRAFT_BINARY_MATHS(GRAFT_BINARY)
  return function == Maths::cospi ? std::cos(std::numbers::pi * x) : std::ldexp(x, static_cast<int>(y));
}

float compute(Maths function, float x, float y) {
  if (function == Maths::nextafter) return std::nextafter(x, y);
  return static_cast<float>(compute(function, static_cast<double>(x), static_cast<double>(y)));
}

}  // namespace graft::formula
