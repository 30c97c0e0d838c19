// Moves, and conversions between types and between spaces.
#include <algorithm>

#include "reals.h"

namespace ptx {
namespace {

u64 extended(u64 bits, Type type) {
  const int spare = 64 - 8 * type.bytes;
  return type.kind == 's' ? to_bits(static_cast<i64>(bits << spare) >> spare) : bits << spare >> spare;
}

u64 largest(Type type) { return ~u64{0} >> (64 - 8 * type.bytes + (type.kind == 's' ? 1 : 0)); }
i64 smallest(Type type) { return type.kind == 's' ? static_cast<i64>(~largest(type)) : 0; }

f64 from_half(u64 bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  f64 size = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

u64 to_half(f64 x, Rounding rounding) {
  constexpr u64 infinity = 0x7C00;
  if (std::isnan(x)) return 0x7FFF;
  const u64 sign = std::signbit(x) ? 0x8000 : 0;
  if (std::isinf(x)) return sign | infinity;
  const int exponent = x == 0 ? -14 : std::max(std::ilogb(x), -14);
  const auto steps = static_cast<u64>(std::abs(std::nearbyint(std::ldexp(x, 10 - exponent))));
  const bool may_grow = rounding == Rounding::nearest || rounding == (sign != 0 ? Rounding::down : Rounding::up);
  return sign | std::min((static_cast<u64>(exponent + 14) << 10) + steps, may_grow ? infinity : infinity - 1);
}

f64 real_source(Op op, u64 bits) {
  if (op.type.bytes == 2) return from_half(bits);
  return op.type.bytes == 4 ? flushed(op, from_bits<f32>(bits)) : from_bits<f64>(bits);
}

template <class T>
u64 real_result(Op op, T x) {
  if (op.result_type.bytes == 2) return to_half(finished(op, static_cast<f64>(x)), op.rounding);
  return op.result_type.bytes == 4 ? to_bits(finished(op, static_cast<f32>(x)))
                                   : to_bits(finished(op, static_cast<f64>(x)));
}

const auto between_integers = [](Op op, u64 bits) {
  u64 value = extended(bits, op.type);
  if (op.saturates) {
    const bool is_negative = op.type.kind == 's' && static_cast<i64>(value) < 0;
    value = is_negative ? to_bits(std::max(static_cast<i64>(value), smallest(op.result_type)))
                        : std::min(value, largest(op.result_type));
  }
  return extended(value, op.result_type);
};

const auto integer_to_real = [](Op op, u64 bits) {
  const u64 value = extended(bits, op.type);
  return op.type.kind == 's' ? real_result(op, static_cast<i64>(value)) : real_result(op, value);
};

const auto real_to_integer = [](Op op, u64 bits) {
  const Type type = op.result_type;
  const f64 x = std::nearbyint(real_source(op, bits));
  // NaN gives 0 only between narrow types, and otherwise the top bit.
  if (std::isnan(x)) return op.type.bytes < 8 && type.bytes < 8 ? 0 : extended(u64{1} << (8 * type.bytes - 1), type);
  if (x >= 2 * static_cast<f64>((largest(type) >> 1) + 1)) return largest(type);
  return x < 0 ? to_bits(static_cast<i64>(std::max(x, static_cast<f64>(smallest(type))))) : static_cast<u64>(x);
};

const auto between_reals = [](Op op, u64 bits) {
  const f64 x = real_source(op, bits);
  return real_result(op, op.rounds_to_whole ? std::nearbyint(x) : x);
};

// Several sources are packed, and several results unpacked.
void move(Warp& warp, Op op, Mask lanes) {
  if (op.sources.count == 1 && op.results.count == 1) {
    Row& to = warp.rows[op.results[0]];
    const Row& from = warp.rows[op.sources[0]];
    return lanes == ~Mask{0} ? void(to = from) : for_lanes(lanes, [&](int lane) { to[lane] = from[lane]; });
  }
  const Type source{'b', op.type.bytes / op.sources.count}, result{'b', op.type.bytes / op.results.count};
  for_lanes(lanes, [&](int lane) {
    u64 whole = 0;
    for (int at = 0; at < op.sources.count; ++at)
      whole |= extended(warp.rows[op.sources[at]][lane], source) << 8 * source.bytes * at;
    for (int at = 0; at < op.results.count; ++at) warp.rows[op.results[at]][lane] = whole >> 8 * result.bytes * at;
  });
}

u64 window_of(Space space) { return space == Space::shared ? shared_window : space == Space::local ? local_window : 0; }

}  // namespace

void define_conversions() {
  constexpr std::string_view integers = "u8 s8 u16 s16 u32 s32 u64 s64", reals = "f16 f32 f64";
  for (const std::string to : {"u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64", "f16", "f32", "f64"}) {
    define("cvt." + to, integers, to[0] == 'f' ? lanewise(integer_to_real) : lanewise(between_integers));
    define("cvt." + to, reals, to[0] == 'f' ? lanewise(between_reals) : lanewise(real_to_integer));
  }
  define("mov", "pred b16 u16 s16 b32 u32 s32 f32 b64 u64 s64 f64", {move});
  define("cvta", "u64", lanewise([](Op op, u64 address) { return address + window_of(op.space); }));
  define("cvta.to", "u64", lanewise([](Op op, u64 address) { return address - window_of(op.space); }));
}

}  // namespace ptx
