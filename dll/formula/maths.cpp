#include "formula/maths.h"

#include <cmath>
#include <numbers>

namespace graft::formula {

double compute(Maths function, double x, double y) {
  switch (function) {
#define GRAFT_UNARY(name)                \
  case Maths::name: return std::name(x); \
      #define GRAFT_BINARY(name)         \
  case Maths::name: return std::name(x, y);
    GRAFT_UNARY_MATHS(GRAFT_UNARY)
    GRAFT_BINARY_MATHS(GRAFT_BINARY)
    case Maths::cospi: return std::cos(std::numbers::pi * x);
    case Maths::ldexp: break;
  }
  return std::ldexp(x, static_cast<int>(y));
}

float compute(Maths function, float x, float y) {
  if (function == Maths::nextafter) return std::nextafter(x, y);
  return static_cast<float>(compute(function, static_cast<double>(x), static_cast<double>(y)));
}

}  // namespace graft::formula
