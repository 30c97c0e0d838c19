// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// The key is the seed and the counter is (id, k), each with its low word first. These bits are part of the API.
#include "formula/functions/random.h"

#include <cmath>
#include <numbers>

namespace graft::formula {
namespace {

using Words = std::array<Term, 4>;

// Flips bits of the key's high word, so that normal numbers are independent of the uniform ones.
constexpr u32 normal_stream = 0x4E4F524D;

// Of the seed, the id and k.
Words philox(const std::array<Term, 3>& arguments, u32 stream) {
  Builder& builder = *arguments[0].builder;
  const auto word = [&](u32 bits) { return builder.integer(static_cast<i32>(bits)); };
  const auto low = [&](int at) { return cast(arguments[at], Type::i32); };
  const auto high = [&](int at) { return cast(cast(arguments[at], Type::u64) >> 32, Type::i32); };
  const auto mixed = [&](Term multiplied, u32 multiplier, Term other, Term key) {
    const Term upper = builder.wrapping(Op::multiply_high, multiplied, word(multiplier));
    return builder.wrapping(Op::bit_xor, builder.wrapping(Op::bit_xor, upper, other), key);
  };
  constexpr std::array<u32, 2> multipliers{0xD2511F53, 0xCD9E8D57};
  std::array key{low(0), builder.wrapping(Op::bit_xor, high(0), word(stream))};
  Words words{low(1), high(1), low(2), high(2)};
  for (int round = 0; round < 10; ++round) {
    words = {mixed(words[2], multipliers[1], words[1], key[0]),
             builder.wrapping(Op::multiply, words[2], word(multipliers[1])),
             mixed(words[0], multipliers[0], words[3], key[1]),
             builder.wrapping(Op::multiply, words[0], word(multipliers[0]))};
    key = {builder.wrapping(Op::add, key[0], word(0x9E3779B9)), builder.wrapping(Op::add, key[1], word(0xBB67AE85))};
  }
  return words;
}

// `start` plus the top 24 or 53 bits of two words, as a fraction in [-1/2, 1/2). Every processor converts a signed
// word quickly.
Term signed_fraction(Term high, Term low, Term start) {
  const auto scaled_onto = [&](Term word, f64 scale, Term sum) {
    return apply(Op::multiply_add, cast(word, start.type()), sum.like(scale), sum);
  };
  if (start.type() == Type::f32) return scaled_onto(high >> 8, 0x1p-24, start);
  return scaled_onto((low >> 11) & 0x1FFFFF, 0x1p-53, scaled_onto(high, 0x1p-32, start));
}

// In [0, 1). Flipping the top bit subtracts exactly a half.
Term fraction(Term high, Term low, Type precision) {
  Builder& builder = *high.builder;
  return signed_fraction(builder.wrapping(Op::bit_xor, high, high.like(-0x1p31)), low, builder.real(precision, 0.5));
}

// Taylor's series of the cosine or, from the first power, the sine, for angles of up to an eighth of a turn.
Term series(Term turns, int first_power) {
  const Term square = turns * turns;
  Term sum;
  for (int power = (turns.type() == Type::f32 ? 10 : 16) - first_power; power >= 0; power -= 2) {
    const f64 size = std::pow(2 * std::numbers::pi, power) / std::tgamma(power + 1);
    const Term coefficient = turns.like(power % 4 < 2 ? size : -size);
    sum = sum ? apply(Op::multiply_add, sum, square, coefficient) : coefficient;
  }
  return first_power == 0 ? sum : sum * turns;
}

// Of that fraction of a turn, less some quarters. Whole quarters come off the word exactly, and for nothing.
Term cosine(Term high, Term low, Term quarters_back, Type precision) {
  Builder& builder = *high.builder;
  const Term rest = builder.wrapping(Op::shift_left, high, high.like(2)) >> 2;
  const Term quarters = builder.wrapping(Op::subtract, builder.wrapping(Op::subtract, high, rest) >> 30, quarters_back);
  const Term turns = signed_fraction(rest, low, builder.real(precision, 0));
  const Term value = select(is_zero(quarters & 1), series(turns, 0), -series(turns, 1));
  return select(is_zero(quarters & 2), value, -value);
}

}  // namespace

Term uniform(std::span<const Value> arguments, Type precision) {
  const Words words = philox({arguments[0].real, arguments[1].real, arguments[2].real}, 0);
  return fraction(words[0], words[1], precision);
}

// Box and Muller's transform makes two numbers at once: the cosine's is for an even k, and the sine's for the next.
Term normal(std::span<const Value> arguments, Type precision) {
  const Term k = arguments[2].real;
  const Words words = philox({arguments[0].real, arguments[1].real, k >> 1}, normal_stream);
  const Term radius = apply(Op::sqrt, -2 * maths(Maths::log, 1 - fraction(words[0], words[1], precision)));
  return radius * cosine(words[2], words[3], cast(k & 1, Type::i32), precision);
}

}  // namespace graft::formula
