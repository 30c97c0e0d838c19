// Payne and Hanek's reduction: the angle times 2 / pi is worked out in 32-bit digits, but only those just below the
// point and the one above it, since the higher ones make whole turns.
#include "formula/functions/angles.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/fused_multiply_add.h"

namespace graft::formula {
namespace {

constexpr std::array<u32, 38> two_over_pi{
    0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB, 0xDEBBC561,
    0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E, 0xE88235F5, 0x2EBB4484,
    0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF, 0xDE05980F,
    0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B,
    0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB};
constexpr f64 half_pi = std::numbers::pi / 2;
constexpr f64 half_pi_rest = 6.123233995736766e-17;

// No double comes within 2^-62 of a multiple of pi / 2, so these leave more than 53 good bits.
constexpr int fraction_digits = 6;
using Digits = std::array<u32, fraction_digits + 1>;  // the lowest first; the last is above the point

Digits in_quarter_turns(f64 angle) {
  int exponent = 0;
  const auto mantissa = static_cast<u64>(std::ldexp(std::frexp(angle, &exponent), 53));
  const int place = (exponent - 53) >> 5;
  const int shift = (exponent - 53) & 31;
  const std::array<u64, 3> factor{mantissa << shift & 0xFFFFFFFF, mantissa >> (32 - shift) & 0xFFFFFFFF,
                                  mantissa >> 32 >> (32 - shift)};
  Digits digits{};
  u64 carry = 0;
  for (int at = 0; at <= fraction_digits; ++at) {
    u64 low = carry;
    carry = 0;
    for (int part = 0; part < 3; ++part) {
      const int index = part + place - 1 + fraction_digits - at;
      const u64 product = index < 0 ? 0 : factor[part] * two_over_pi[index];
      low += product & 0xFFFFFFFF;
      carry += product >> 32;
    }
    digits[at] = static_cast<u32>(low);
    carry += low >> 32;
  }
  return digits;
}

// The sine of a positive angle plus some quarter turns.
f64 turned_sine(f64 angle, u32 quarter_turns) {
  const Digits digits = in_quarter_turns(angle);
  const bool rounds_up = digits[fraction_digits - 1] >> 31 != 0;
  const u32 quadrant = digits.back() + quarter_turns + (rounds_up ? 1 : 0);
  f64 fraction = 0;
  f64 fraction_rest = 0;
  f64 weight = rounds_up ? -1 : 1;
  for (int at = fraction_digits - 1; at >= 0; --at) {
    weight *= 0x1p-32;
    const f64 term = weight * (rounds_up ? ~digits[at] : digits[at]);
    const f64 sum = fraction + term;
    fraction_rest += term - (sum - fraction);
    fraction = sum;
  }
  const f64 x = fraction * half_pi;
  const f64 rest = fused_multiply_add(fraction, half_pi, -x) + fraction * half_pi_rest + fraction_rest * half_pi;
  const f64 value = quadrant % 2 == 0 ? std::sin(x) + rest * (1 - x * x / 2) : std::cos(x) - rest * x;
  return quadrant % 4 < 2 ? value : -value;
}

bool needs_reducing(f64 angle) { return std::isfinite(angle) && std::abs(angle) > 1; }

}  // namespace

double sine(double angle) {
  return needs_reducing(angle) ? turned_sine(std::abs(angle), angle < 0 ? 2 : 0) : std::sin(angle);
}

double cosine(double angle) { return needs_reducing(angle) ? turned_sine(std::abs(angle), 1) : std::cos(angle); }

}  // namespace graft::formula
