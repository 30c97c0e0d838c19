// Boldo and Melquiond's method: the parts are summed exactly but for the least, which is rounded to odd. Rounding
// that again, to at least two bits fewer, gives what rounding once would.
#include "core/fused_multiply_add.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace graft {
namespace {

struct Exact {
  f64 rounded, error;
};

Exact sum(f64 a, f64 b) {
  const f64 rounded = a + b;
  const f64 part_of_b = rounded - a;
  return {rounded, (a - (rounded - part_of_b)) + (b - part_of_b)};
}

Exact halves(f64 value) {
  const f64 stretched = value * (0x1p27 + 1);
  const f64 high = stretched - (stretched - value);
  return {high, value - high};
}

Exact product(f64 a, f64 b) {
  const auto [a_high, a_low] = halves(a);
  const auto [b_high, b_low] = halves(b);
  const f64 rounded = a * b;
  return {rounded, a_high * b_high - rounded + a_high * b_low + a_low * b_high + a_low * b_low};
}

f64 to_odd(Exact value) {
  const auto bits = std::bit_cast<u64>(value.rounded);
  if (value.error == 0 || bits % 2 == 1) return value.rounded;
  return std::bit_cast<f64>((value.error > 0) == (value.rounded > 0) ? bits + 1 : bits - 1);
}

// Where nothing on the way can overflow or vanish. Of the error, only the sign is right.
Exact moderate_fma(f64 a, f64 b, f64 c) {
  const Exact whole = product(a, b);
  const Exact high = sum(c, whole.rounded);
  return sum(high.rounded, to_odd(sum(high.error, whole.error)));
}

bool is_moderate(f64 value) { return std::abs(value) > 0x1p-300 && std::abs(value) < 0x1p300; }

// value * 2^exponent, rounded once even to a subnormal number.
f64 scaled(Exact value, int exponent) {
  if (value.rounded == 0 || std::ilogb(value.rounded) + exponent >= -1022) return std::ldexp(value.rounded, exponent);
  const f64 steps = std::ldexp(value.rounded, std::max(exponent + 1074, -500));
  const bool is_false_tie = value.error != 0 && steps - std::floor(steps) == 0.5;
  const f64 whole = is_false_tie ? steps + std::copysign(0.5, value.error) : std::rint(steps);
  return std::copysign(whole * std::numeric_limits<f64>::denorm_min(), value.rounded);
}

}  // namespace

f32 fma_in_software(f32 a, f32 b, f32 c) {
  const Exact total = sum(static_cast<f64>(a) * b, c);
  return static_cast<f32>(std::isfinite(total.rounded) ? to_odd(total) : total.rounded);
}

f64 fma_in_software(f64 a, f64 b, f64 c) {
  if (is_moderate(a) && is_moderate(b) && is_moderate(c)) return moderate_fma(a, b, c).rounded;
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b)) return a * b + c;
  if (!std::isfinite(c)) return c;
  if (c == 0) return a * b;
  const int a_exponent = std::ilogb(a);
  const int b_exponent = std::ilogb(b);
  const int c_exponent = std::ilogb(c);
  const int gap = c_exponent - a_exponent - b_exponent;
  if (gap > 200) return c;
  // Far below the product, c only breaks a tie.
  const f64 addend = std::ldexp(c, std::max(gap, -200) - c_exponent);
  return scaled(moderate_fma(std::ldexp(a, -a_exponent), std::ldexp(b, -b_exponent), addend), a_exponent + b_exponent);
}

}  // namespace graft
