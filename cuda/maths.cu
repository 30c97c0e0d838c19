// Compiled to PTX text, from which a formula's kernel pastes the functions that it calls. They are CUDA's accurate
// ones. The list follows dll/formula/maths.h.
#define GRAFT_UNARY(name)                                                \
  extern "C" __device__ float name##_f32(float x) { return name##f(x); } \
  extern "C" __device__ double name##_f64(double x) { return name(x); }

#define GRAFT_BINARY(name)                                                           \
  extern "C" __device__ float name##_f32(float x, float y) { return name##f(x, y); } \
  extern "C" __device__ double name##_f64(double x, double y) { return name(x, y); }

// clang-format off
GRAFT_UNARY(sin) GRAFT_UNARY(cos) GRAFT_UNARY(tan) GRAFT_UNARY(asin) GRAFT_UNARY(acos) GRAFT_UNARY(atan)
GRAFT_UNARY(sinh) GRAFT_UNARY(cosh) GRAFT_UNARY(tanh) GRAFT_UNARY(asinh) GRAFT_UNARY(acosh) GRAFT_UNARY(atanh)
GRAFT_UNARY(exp) GRAFT_UNARY(exp2) GRAFT_UNARY(expm1) GRAFT_UNARY(log) GRAFT_UNARY(log2) GRAFT_UNARY(log10)
GRAFT_UNARY(log1p) GRAFT_UNARY(logb) GRAFT_UNARY(cbrt) GRAFT_UNARY(erf) GRAFT_UNARY(erfc) GRAFT_UNARY(lgamma)
GRAFT_UNARY(tgamma) GRAFT_UNARY(round)
GRAFT_BINARY(pow) GRAFT_BINARY(atan2) GRAFT_BINARY(hypot) GRAFT_BINARY(fmod) GRAFT_BINARY(remainder)
GRAFT_BINARY(nextafter)
    // clang-format on

    // The exponent comes as a real, already clamped.
    extern "C" __device__ float ldexp_f32(float x, float exponent) {
  return ldexpf(x, static_cast<int>(exponent));
}
extern "C" __device__ double ldexp_f64(double x, double exponent) { return ldexp(x, static_cast<int>(exponent)); }
