// Instructions on f32 and f64.
#include "reals.h"

namespace ptx {
namespace {

template <class T, class>
using Same = T;

// For a plain function of one, two or three numbers.
template <class Function, class... Each>
void define_real_of(std::string_view name) {
  define_for<f32, f64>(name, []<class T>(Op op, Same<T, Each>... sources) {
    return finished<T>(op, Function()(flushed(op, sources)...));
  });
}

template <class Function>
void define_real(std::string_view name, Function) {
  if constexpr (std::is_invocable_v<Function, f32>) {
    define_real_of<Function, f32>(name);
  } else if constexpr (std::is_invocable_v<Function, f32, f32>) {
    define_real_of<Function, f32, f32>(name);
  } else {
    define_real_of<Function, f32, f32, f32>(name);
  }
}

}  // namespace

void define_reals() {
  define_real("add", [](auto a, auto b) { return a + b; });
  define_real("sub", [](auto a, auto b) { return a - b; });
  define_real("mul", [](auto a, auto b) { return a * b; });
  define_real("div", [](auto a, auto b) { return a / b; });
  for (const char* name : {"fma", "mad"}) define_real(name, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  define_real("rcp", [](auto a) { return 1 / a; });
  define_real("sqrt", [](auto a) { return std::sqrt(a); });
  define_real("rsqrt", [](auto a) { return 1 / std::sqrt(f64{a}); });
  define_real("ex2", [](auto a) { return std::exp2(a); });
  define_real("lg2", [](auto a) { return std::log2(a); });
  define_real("sin", [](auto a) { return std::sin(a); });
  define_real("cos", [](auto a) { return std::cos(a); });
  define_real("tanh", [](auto a) { return std::tanh(a); });
  // These pass over a NaN, and put -0 before +0.
  define_real("min", [](auto a, auto b) { return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b; });
  define_real("max", [](auto a, auto b) { return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b; });
  // These do not.
  define_real("min.NaN", [](auto a, auto b) { return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b; });
  define_real("max.NaN", [](auto a, auto b) { return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b; });

  define_for<f32, f64>("neg", []<class T>(Op op, T a) { return -flushed(op, a); });
  define_for<f32, f64>("abs", []<class T>(Op op, T a) { return std::abs(flushed(op, a)); });
  define_for<f32, f64>("copysign", []<class T>(Op, T sign, T size) { return std::copysign(size, sign); });
  define_for<f32, f64>("testp.finite", []<class T>(Op, T a) { return std::isfinite(a); });
  define_for<f32, f64>("testp.infinite", []<class T>(Op, T a) { return std::isinf(a); });
  define_for<f32, f64>("testp.notanumber", []<class T>(Op, T a) { return std::isnan(a); });
  define_for<f32, f64>("setp", []<class T>(Op op, T first, T second) {
    const T a = flushed(op, first), b = flushed(op, second);
    return (op.relations & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
  });
}

}  // namespace ptx
