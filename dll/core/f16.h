#pragma once

#include <bit>

#include "core/numbers.h"

namespace graft {

// IEEE 754 half precision, for storage only. The conversions use selects and no tables, so their loops vectorise.
struct f16 {
  u16 bits = 0;

  f16() = default;
  constexpr explicit f16(f32 value) : bits(nearest<u32, 23, 127>(value)) {}
  constexpr explicit f16(f64 value) : bits(nearest<u64, 52, 1023>(value)) {}

  constexpr explicit operator f64() const { return static_cast<f32>(*this); }
  constexpr explicit operator f32() const {
    const u32 magnitude = bits & 0x7fffU;
    const u32 normal = (magnitude << 13) + (magnitude >= infinity ? 255U - 31 : 127U - 15) * (1U << 23);
    const u32 subnormal = std::bit_cast<u32>(static_cast<f32>(magnitude) * 0x1p-24F);
    return std::bit_cast<f32>((bits & 0x8000U) << 16 | (magnitude < 0x400 ? subnormal : normal));
  }

 private:
  static constexpr u16 infinity = 0x7c00;
  static constexpr u16 quiet_nan = 0x7e00;

  // Rounds once, to nearest even. By way of f32, an f64 would round twice.
  template <class Word, int fraction_bits, Word bias, class Real>
  static constexpr u16 nearest(Real value) {
    constexpr int dropped = fraction_bits - 10;
    constexpr Word sign_bit = Word{1} << (8 * sizeof(Word) - 1);
    const Word word = std::bit_cast<Word>(value), magnitude = word & ~sign_bit;

    const Word below_half = (Word{1} << (dropped - 1)) - 1, odd = magnitude >> dropped & 1;
    const Word normal = (magnitude - ((bias - 15) << fraction_bits) + below_half + odd) >> dropped;
    // Added to a number whose last place is 2^-24, a small value is rounded by the processor.
    constexpr Word aligner = (bias + fraction_bits - 24) << fraction_bits;
    const Word subnormal = std::bit_cast<Word>(std::bit_cast<Real>(magnitude) + std::bit_cast<Real>(aligner)) - aligner;

    const Word finite = magnitude < (bias - 14) << fraction_bits ? subnormal : normal < infinity ? normal : infinity;
    const bool is_nan = magnitude > (2 * bias + 1) << fraction_bits;
    return static_cast<u16>(((word & sign_bit) != 0 ? 0x8000U : 0U) | (is_nan ? quiet_nan : finite));
  }
};

}  // namespace graft
