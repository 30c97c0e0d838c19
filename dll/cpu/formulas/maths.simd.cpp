// The commonest maths functions run on vectors wherever their arguments are ordinary. Any other lane goes to the C
// library, which knows the edge cases, so no result depends on its neighbours.
#include "formula/functions/maths.h"

#include <xsimd/xsimd.hpp>

#include "cpu/formulas/loops.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

using formula::Maths;

template <class T>
void one_by_one(void* result, const Operands& operands, int lanes, i64 detail) {
  const auto* x = static_cast<const T*>(operands[0]);
  const auto* y = operands[1] ? static_cast<const T*>(operands[1]) : x;
  for (int lane = 0; lane < lanes; ++lane)
    static_cast<T*>(result)[lane] = compute(static_cast<Maths>(detail), x[lane], y[lane]);
}

template <class T, bool periodic = false, class Ordinary, class Function>
ComputeLoop on_vectors(Ordinary /*is_ordinary*/, Function /*function*/) {
  return [](void* result, const Operands& operands, int lanes, i64 detail) {
    using Vector = xsimd::batch<T>;
    constexpr int width = Vector::size;
    for (int first = 0; first < lanes; first += width) {
      const T* from = static_cast<const T*>(operands[0]) + first;
      T* to = static_cast<T*>(result) + first;
      const int count = std::min(width, lanes - first);
      std::array<T, width> padded;
      for (int lane = 0; count < width && lane < width; ++lane) padded[lane] = from[std::min(lane, count - 1)];
      const Vector x = Vector::load_unaligned(count < width ? padded.data() : from);
      auto is_good = Ordinary{}(x);
      const Vector y = Function{}(xsimd::select(is_good, x, Vector(1)));
      y.store_unaligned(to);  // A register has room for whole vectors.
      // Very near a zero, xsimd's reduction of the angle leaves too few digits.
      if (periodic) is_good = is_good & (xsimd::abs(y) >= xsimd::abs(x) * T(1e-12));
      if (xsimd::all(is_good)) continue;
      // Only those lanes, so that no element's bits depend on its neighbours.
      std::array<T, width> good;
      xsimd::select(is_good, Vector(1), Vector(0)).store_unaligned(good.data());
      x.store_unaligned(padded.data());
      for (int lane = 0; lane < count; ++lane) {
        if (good[lane] == 0) one_by_one<T>(to + lane, {&padded[lane]}, 1, detail);
      }
    }
  };
}

// xsimd reduces all the angles of a vector in the way that its largest needs, so the near and the far ones go apart.
template <class Vector, class Function>
Vector by_distance(const Vector& x, Function function) {
  const auto is_near = xsimd::abs(x) <= xsimd::constants::twentypi<Vector>();
  if (xsimd::all(is_near) || !xsimd::any(is_near)) return function(x);
  return xsimd::select(is_near, function(xsimd::select(is_near, x, Vector(1))), function(x));
}

template <class T>
struct Format {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1,
                       bias = std::numeric_limits<T>::max_exponent - 1;
};

template <class T>
void exponents(void* result, const Operands& operands, int lanes, i64 detail) {
  using F = Format<T>;
  const auto* x = static_cast<const T*>(operands[0]);
  for (int lane = 0; lane < lanes; ++lane) {
    const auto field = static_cast<int>(std::bit_cast<typename F::Bits>(std::abs(x[lane])) >> F::fraction_bits);
    T* to = static_cast<T*>(result) + lane;
    if (field == 0 || field > 2 * F::bias) {
      one_by_one<T>(to, {x + lane}, 1, detail);
    } else {
      *to = static_cast<T>(field - F::bias);
    }
  }
}

// A product with a power of two is rounded once, as ldexp's result is.
template <class T>
void scale_by_powers(void* result, const Operands& operands, int lanes, i64 detail) {
  using F = Format<T>;
  const auto *x = static_cast<const T*>(operands[0]), *power = static_cast<const T*>(operands[1]);
  for (int lane = 0; lane < lanes; ++lane) {
    T* to = static_cast<T*>(result) + lane;
    if (std::abs(power[lane]) < F::bias && static_cast<T>(static_cast<int>(power[lane])) == power[lane]) {
      *to = x[lane] * std::bit_cast<T>(static_cast<typename F::Bits>(static_cast<int>(power[lane]) + F::bias)
                                       << F::fraction_bits);
    } else {
      one_by_one<T>(to, {x + lane, power + lane}, 1, detail);
    }
  }
}

template <class T>
ComputeLoop loop_of(Maths function) {
  using Vector = xsimd::batch<T>;
  using Limits = std::numeric_limits<T>;
  const auto modest = [](const Vector& x) { return xsimd::abs(x) < Vector(80); };
  const auto moderate = [](const Vector& x) { return xsimd::abs(x) < Vector(1e5); };
  // At an eighth of a turn, xsimd's ways for small angles disagree.
  const auto angle = [](const Vector& x) {
    const Vector size = xsimd::abs(x);
    return (size < Vector(sizeof(T) == 4 ? 200 : 1e5)) & (xsimd::abs(size - Vector(T(0.7853982))) > Vector(T(1e-6)));
  };
  const auto positive = [](const Vector& x) { return (x >= Vector(Limits::min())) & (x <= Vector(Limits::max())); };
  const auto above_minus_one = [](const Vector& x) {
    return (x > Vector(-1)) & (x < Vector(1e30)) & (xsimd::abs(x) > Vector(1e-30));
  };
  switch (function) {
    case Maths::sin:
      return on_vectors<T, true>(
          angle, [](const Vector& x) { return by_distance(x, [](const Vector& some) { return xsimd::sin(some); }); });
    case Maths::cos:
      return on_vectors<T, true>(
          angle, [](const Vector& x) { return by_distance(x, [](const Vector& some) { return xsimd::cos(some); }); });
    case Maths::exp: return on_vectors<T>(modest, [](const Vector& x) { return xsimd::exp(x); });
    case Maths::exp2: return on_vectors<T>(modest, [](const Vector& x) { return xsimd::exp2(x); });
    case Maths::tanh: return on_vectors<T>(modest, [](const Vector& x) { return xsimd::tanh(x); });
    case Maths::atan: return on_vectors<T>(moderate, [](const Vector& x) { return xsimd::atan(x); });
    case Maths::log: return on_vectors<T>(positive, [](const Vector& x) { return xsimd::log(x); });
    case Maths::log2: return on_vectors<T>(positive, [](const Vector& x) { return xsimd::log2(x); });
    case Maths::log10: return on_vectors<T>(positive, [](const Vector& x) { return xsimd::log10(x); });
    case Maths::log1p: return on_vectors<T>(above_minus_one, [](const Vector& x) { return xsimd::log1p(x); });
    case Maths::logb: return exponents<T>;
    case Maths::ldexp: return scale_by_powers<T>;
    default: return one_by_one<T>;
  }
}

// In f64 the squares can neither overflow nor vanish.
void hypot_f32(void* result, const Operands& operands, int lanes, i64 /*detail*/) {
  constexpr f64 infinity = std::numeric_limits<f64>::infinity();
  for (int lane = 0; lane < lanes; ++lane) {
    const f64 x = static_cast<const f32*>(operands[0])[lane];
    const f64 y = static_cast<const f32*>(operands[1])[lane];
    const f64 squares = ((x * x == infinity) | (y * y == infinity)) ? infinity : x * x + y * y;
    static_cast<f32*>(result)[lane] = static_cast<f32>(std::sqrt(squares));
  }
}

}  // namespace

ComputeLoop maths_loop(const formula::Instruction& instruction) {
  const auto function = static_cast<Maths>(instruction.detail);
  if (instruction.type == Type::f64) return loop_of<f64>(function);
  return function == Maths::hypot ? hypot_f32 : loop_of<f32>(function);
}

}  // namespace graft::cpu::GRAFT_ISA
