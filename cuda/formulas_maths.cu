// Compiled to PTX text, from which a formula's kernel pastes the functions that it calls. They are CUDA's accurate
// ones, but for the remainders. The list follows dll/formula/functions/maths.h.
#include <limits>

#include "formula/functions/digamma.h"

#define GRAFT_UNARY(name)                                                \
  extern "C" __device__ float name##_f32(float x) { return name##f(x); } \
  extern "C" __device__ double name##_f64(double x) { return name(x); }

#define GRAFT_BINARY(name)                                                           \
  extern "C" __device__ float name##_f32(float x, float y) { return name##f(x, y); } \
  extern "C" __device__ double name##_f64(double x, double y) { return name(x, y); }

namespace {

// CUDA's own takes one bit of the quotient at a time, which for far-apart numbers would make a launch a hundred times
// longer than its estimate. This takes nearly a mantissa's worth, and each step is exact.
template <class T>
__device__ __forceinline__ T truncated_rest(T x, T y) {
  constexpr int step = std::numeric_limits<T>::digits - 5;
  if (!isfinite(x) || isnan(y) || y == 0) return std::numeric_limits<T>::quiet_NaN();
  if (fabs(x) < fabs(y)) return x;
  int high = 0, low = 0;
  T rest = frexp(fabs(x), &high);
  const T divisor = frexp(fabs(y), &low), inverse = 1 / divisor;
  rest *= T(1LL << (high - low) % step);
#pragma unroll 1
  for (int steps = (high - low) / step;; --steps, rest *= T(1LL << step)) {
    rest = fma(-rint(rest * inverse), divisor, rest);
    if (steps == 0) return copysign(ldexp(rest < 0 ? rest + divisor : rest, low), x);
  }
}

// Dividing by twice the divisor keeps the quotient's last bit, which settles ties.
template <class T>
__device__ __forceinline__ T nearest_rest(T x, T y) {
  const T divisor = fabs(y);
  T rest = truncated_rest(fabs(x), 2 * divisor);
  if (2 * rest > divisor) {
    rest -= divisor;
    if (2 * rest >= divisor) rest -= divisor;
  }
  return signbit(x) ? -rest : rest;
}

}  // namespace

extern "C" __device__ float fmod_f32(float x, float y) { return truncated_rest(x, y); }
extern "C" __device__ double fmod_f64(double x, double y) { return truncated_rest(x, y); }
extern "C" __device__ float remainder_f32(float x, float y) { return nearest_rest(x, y); }
extern "C" __device__ double remainder_f64(double x, double y) { return nearest_rest(x, y); }

// The exponent comes as a real, already clamped.
extern "C" __device__ float ldexp_f32(float x, float exponent) { return ldexpf(x, static_cast<int>(exponent)); }
extern "C" __device__ double ldexp_f64(double x, double exponent) { return ldexp(x, static_cast<int>(exponent)); }

extern "C" __device__ float i0_f32(float x) { return cyl_bessel_i0f(x); }
extern "C" __device__ double i0_f64(double x) { return cyl_bessel_i0(x); }
extern "C" __device__ float i1_f32(float x) { return cyl_bessel_i1f(x); }
extern "C" __device__ double i1_f64(double x) { return cyl_bessel_i1(x); }
extern "C" __device__ float digamma_f32(float x) { return graft::formula::digamma(x); }
extern "C" __device__ double digamma_f64(double x) { return graft::formula::digamma(x); }

// clang-format off
GRAFT_UNARY(sin) GRAFT_UNARY(cos) GRAFT_UNARY(tan) GRAFT_UNARY(asin) GRAFT_UNARY(acos) GRAFT_UNARY(atan)
GRAFT_UNARY(sinh) GRAFT_UNARY(cosh) GRAFT_UNARY(tanh) GRAFT_UNARY(asinh) GRAFT_UNARY(acosh) GRAFT_UNARY(atanh)
GRAFT_UNARY(exp) GRAFT_UNARY(exp2) GRAFT_UNARY(expm1) GRAFT_UNARY(log) GRAFT_UNARY(log2) GRAFT_UNARY(log10)
GRAFT_UNARY(log1p) GRAFT_UNARY(logb) GRAFT_UNARY(cbrt) GRAFT_UNARY(erf) GRAFT_UNARY(erfc) GRAFT_UNARY(lgamma)
GRAFT_UNARY(tgamma) GRAFT_UNARY(round) GRAFT_UNARY(erfinv) GRAFT_UNARY(j0) GRAFT_UNARY(j1)
GRAFT_BINARY(pow) GRAFT_BINARY(atan2) GRAFT_BINARY(hypot) GRAFT_BINARY(nextafter)
