#include "formula/functions/complex.h"

namespace graft::formula {
namespace {

Value times_i(const Value& z) { return {z.kind, -z.imaginary, z.real}; }
Value over_i(const Value& z) { return {z.kind, z.imaginary, -z.real}; }

// A zero factor stays zero when the other has overflowed.
Term scaled(Term large, Term factor) { return select(is_zero(factor), factor, large * factor); }

Value rotated(Kind kind, Term along, Term across, Term angle) {
  return {kind, along * maths(Maths::cos, angle), scaled(across, maths(Maths::sin, angle))};
}

Value exponential(const Value& z) {
  const Term length = maths(Maths::exp, z.real);
  const Term has_no_angle = negation(is_finite(z.real) | is_finite(z.imaginary) | is_nan(z.real));
  const Value turned = rotated(z.kind, length, length, z.imaginary);
  return {z.kind, select(has_no_angle, length, turned.real),
          select(has_no_angle & is_zero(length), length, turned.imaginary)};
}

Value logarithm(const Value& z) {
  return {z.kind, maths(Maths::log, maths(Maths::hypot, z.real, z.imaginary)),
          maths(Maths::atan2, z.imaginary, z.real)};
}

Value hyperbolic(const Value& z, Maths along, Maths across) {
  return rotated(z.kind, maths(along, z.real), maths(across, z.real), z.imaginary);
}

Value hyperbolic_tangent(const Value& z) {
  // By 40 the result is 1 to the last bit, and nothing has overflowed yet.
  const Value near{z.kind, clamp(z.real, -40, 40), z.imaginary};
  return complex_quotient(hyperbolic(near, Maths::sinh, Maths::cosh), hyperbolic(near, Maths::cosh, Maths::sinh));
}

}  // namespace

Value complex_product(const Value& a, const Value& b) {
  const bool is_square = a.real.id == b.real.id && a.imaginary.id == b.imaginary.id;
  const Term real = a.real * b.real - a.imaginary * b.imaginary, half = a.real * b.imaginary;
  return {a.kind, real, is_square ? 2 * half : half + a.imaginary * b.real};
}

// Scaling the divisor to about 1 keeps its square from overflowing.
Value complex_quotient(const Value& a, const Value& b) {
  const Term largest = max(abs(b.real), abs(b.imaginary));
  const auto scaled_down = [&](Term part) {
    return select(equal(abs(part), largest), apply(Op::copysign, part.like(1), part), part / largest);
  };
  const Term x = scaled_down(b.real), y = scaled_down(b.imaginary);
  const Term divisor = b.real * x + b.imaginary * y;
  const Value turned = complex_product(a, {b.kind, x, -y});
  const auto part = [&](Term plain, Term numerator) {
    return select(is_zero(largest), plain, numerator) / select(is_zero(largest), largest, divisor);
  };
  return {a.kind, part(a.real, turned.real), part(a.imaginary, turned.imaginary)};
}

Value complex_sqrt(const Value& z) {
  const Term large = apply(Op::sqrt, 0.5 * abs(z.real) + 0.5 * maths(Maths::hypot, z.real, z.imaginary));
  const Term height = abs(z.imaginary), is_endless = equal(height, height.like(Range::unbounded));
  const Term small = select(is_zero(large), large, height / (2 * large));
  const Term left = z.real < 0;
  return {z.kind, select(is_endless, height, select(left, small, large)),
          apply(Op::copysign, select(is_endless, height, select(left, large, small)), z.imaginary)};
}

Value complex_power(const Value& base, const Value& exponent) {
  const Value general = exponential(complex_product(exponent, logarithm(base)));
  const Term zero = base.real.like(0);
  const Term is_one = negation(is_true(exponent));
  const Term is_exact = is_one | (negation(is_true(base)) & (exponent.real > 0));
  return {base.kind, select(is_exact, cast(is_one, zero.type()), general.real),
          select(is_exact, zero, general.imaginary)};
}

std::optional<Value> complex_maths(Maths function, const Value& z) {
  switch (function) {
    case Maths::exp: return exponential(z);
    case Maths::log: return logarithm(z);
    case Maths::sinh: return hyperbolic(z, Maths::sinh, Maths::cosh);
    case Maths::cosh: return hyperbolic(z, Maths::cosh, Maths::sinh);
    case Maths::tanh: return hyperbolic_tangent(z);
    case Maths::sin: return over_i(hyperbolic(times_i(z), Maths::sinh, Maths::cosh));
    case Maths::cos: return hyperbolic(times_i(z), Maths::cosh, Maths::sinh);
    case Maths::tan: return over_i(hyperbolic_tangent(times_i(z)));
    default: return std::nullopt;
  }
}

}  // namespace graft::formula
