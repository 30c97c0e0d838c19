// The functions that both back ends take from a maths library. cuda/formulas_maths.cu has the same list.
#pragma once

#include <array>
#include <string_view>

// clang-format off
#define GRAFT_UNARY_MATHS(X)                                                                                       \
  X(sin)                                                                                                           \
  X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(exp) X(exp2) X(expm1) \
      X(log) X(log2) X(log10) X(log1p) X(logb) X(cbrt) X(erf) X(erfc) X(lgamma) X(tgamma) X(round)
#define GRAFT_BINARY_MATHS(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder) X(nextafter)
#define GRAFT_SPECIAL_MATHS(X) X(erfinv) X(j0) X(j1) X(i0) X(i1) X(digamma)
#define GRAFT_MATHS(X) GRAFT_UNARY_MATHS(X) GRAFT_BINARY_MATHS(X) X(ldexp) GRAFT_SPECIAL_MATHS(X)
// clang-format on

namespace graft::formula {

#define GRAFT_ENUMERATOR(name) name,
enum class Maths { GRAFT_MATHS(GRAFT_ENUMERATOR) };
#undef GRAFT_ENUMERATOR

constexpr std::string_view name_of(Maths function) {
#define GRAFT_NAME(name) #name,
  return std::array{GRAFT_MATHS(GRAFT_NAME)}[static_cast<int>(function)];
#undef GRAFT_NAME
}

// In f64, which is also the most accurate way to an f32 result. Those of one argument ignore `y`.
double compute(Maths function, double x, double y);
float compute(Maths function, float x, float y);

}  // namespace graft::formula
