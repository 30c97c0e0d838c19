// Instructions on integers, bits and predicates.
#include <algorithm>

#include "opcodes.h"

namespace ptx {
namespace {

constexpr std::string_view integers = "u16 s16 u32 s32 u64 s64", bit_types = "b16 b32 b64";

template <class T>
constexpr u32 width = 8 * sizeof(T);

u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

template <class T>
u64 high_product(T a, T b) {
  const u64 x = to_bits(a), y = to_bits(b);
  if constexpr (sizeof(T) < 8) return x * y >> width<T>;
  const u64 half = low_bits(32);
  const u64 first = (x >> 32) * (y & half) + ((x & half) * (y & half) >> 32);
  const u64 second = (x & half) * (y >> 32) + (first & half);
  const u64 high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
  return std::is_signed_v<T> ? high - (x >> 63) * y - (y >> 63) * x : high;
}

template <class Function>
void define_integer(std::string_view name, Function function) {
  define_for<u16, i16, u32, i32, u64, i64>(name, function);
}

// For a function of unsigned types, under the names b32 and b64.
template <class Function>
void define_bits(std::string_view name, Function) {
  define(name, "b32", lanewise(&Function::template operator()<u32>));
  define(name, "b64", lanewise(&Function::template operator()<u64>));
}

// The low bits of these results do not depend on the width.
void define_wrapping() {
  define("add", integers, lanewise([](Op, u64 a, u64 b) { return a + b; }));
  define("sub", integers, lanewise([](Op, u64 a, u64 b) { return a - b; }));
  define("mul.lo", integers, lanewise([](Op, u64 a, u64 b) { return a * b; }));
  define("mad.lo", integers, lanewise([](Op, u64 a, u64 b, u64 c) { return a * b + c; }));
  define("neg", "s16 s32 s64", lanewise([](Op, u64 a) { return 0 - a; }));
  define("shl", bit_types, lanewise([](Op, u64 a, u32 count) { return count >= 64 ? 0 : a << count; }));
  constexpr std::string_view logical = "pred b16 b32 b64";
  define("and", logical, lanewise([](Op, u64 a, u64 b) { return a & b; }));
  define("or", logical, lanewise([](Op, u64 a, u64 b) { return a | b; }));
  define("xor", logical, lanewise([](Op, u64 a, u64 b) { return a ^ b; }));
  define("not", logical, lanewise([](Op, u64 a) { return ~a; }));
  for (const std::string_view types : {integers, bit_types, {"f32 f64"}})
    define("selp", types, lanewise([](Op, u64 a, u64 b, bool first) { return first ? a : b; }));
}

void define_arithmetic() {
  define_integer("mul.hi", []<class T>(Op, T a, T b) { return high_product(a, b); });
  define_integer("mad.hi", []<class T>(Op, T a, T b, u64 c) { return high_product(a, b) + c; });
  define_for<u16, i16, u32, i32>("mul.wide", []<class T>(Op, T a, T b) { return to_bits(a) * to_bits(b); });
  define_for<u16, i16, u32, i32>("mad.wide", []<class T>(Op, T a, T b, u64 c) { return to_bits(a) * to_bits(b) + c; });
  define_integer("min", []<class T>(Op, T a, T b) { return std::min(a, b); });
  define_integer("max", []<class T>(Op, T a, T b) { return std::max(a, b); });
  define_for<i16, i32, i64>("abs", []<class T>(Op, T a) { return a < 0 ? 0 - to_bits(a) : to_bits(a); });
  // Dividing by zero is no fault, but gives no useful number.
  define_integer("div", []<class T>(Op, T a, T b) {
    if (b == 0) return ~u64{0};
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 - to_bits(a) : to_bits(a / b);
  });
  define_integer("rem", []<class T>(Op, T a, T b) {
    if (b == 0) return ~u64{0};
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : to_bits(a % b);
  });
}

void define_bit_fields() {
  const auto shift_right = []<class T>(Op, T a, u32 count) {
    return count >= width<T> && std::is_unsigned_v<T> ? 0 : to_bits(a >> std::min(count, width<T> - 1));
  };
  define_integer("shr", shift_right);
  define_bits("shr", shift_right);
  define_bits("popc", []<class T>(Op, T a) { return std::popcount(a); });
  define_bits("clz", []<class T>(Op, T a) { return std::countl_zero(a); });
  define_bits("brev", []<class T>(Op, T a) {
    T reversed = 0;
    for (u32 bit = 0; bit < width<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
    return reversed;
  });
  define_for<u32, u64>("bfind", []<class T>(Op, T a) { return static_cast<int>(std::bit_width(a)) - 1; });
  define_for<u32, u64>("bfind.shiftamt", []<class T>(Op, T a) { return a == 0 ? -1 : std::countl_zero(a); });
  define_for<u32, i32, u64, i64>("bfe", []<class T>(Op, T a, u8 start, u8 length) {
    const u32 end = std::min<u32>(start + length, width<T>), kept = end - std::min<u32>(start, end);
    const u64 field = kept == 0 ? 0 : to_bits(a) >> start & low_bits(kept);
    const bool is_negative = std::is_signed_v<T> && length > 0 && (to_bits(a) >> (end - 1) & 1) != 0;
    return is_negative ? field | ~low_bits(kept) : field;
  });
  define("bfi", "b32 b64", lanewise([](Op, u64 field, u64 into, u8 start, u8 length) {
           return start >= 64 ? into : (into & ~(low_bits(length) << start)) | (field & low_bits(length)) << start;
         }));
  define("prmt", "b32", lanewise([](Op, u32 a, u32 b, u32 selectors) {
           u32 result = 0;
           for (int at = 0; at < 4; ++at, selectors >>= 4) {
             const u32 byte = (u64{b} << 32 | a) >> 8 * (selectors & 7) & 0xFF;
             result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * at;
           }
           return result;
         }));
  define("bmsk.clamp", "b32",
         lanewise([](Op, u32 start, u32 length) { return low_bits(length) << std::min(start, 32U); }));
  define("lop3", "b32", lanewise([](Op, u32 a, u32 b, u32 c, u32 truths) {
           u32 result = 0;
           for (int row = 0; row < 8; ++row) {
             if (truths >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
           }
           return result;
         }));
  define("shf.l.wrap", "b32", lanewise([](Op, u32 a, u32 b, u32 n) { return (u64{b} << 32 | a) << n % 32 >> 32; }));
  define("shf.r.wrap", "b32", lanewise([](Op, u32 a, u32 b, u32 n) { return (u64{b} << 32 | a) >> n % 32; }));
  define("shf.l.clamp", "b32",
         lanewise([](Op, u32 a, u32 b, u32 n) { return (u64{b} << 32 | a) << std::min(n, 32U) >> 32; }));
  define("shf.r.clamp", "b32",
         lanewise([](Op, u32 a, u32 b, u32 n) { return (u64{b} << 32 | a) >> std::min(n, 32U); }));
}

// One word holds narrow integers, and the other bytes, which are taken from `first` on.
template <int first, class Narrow, class Byte>
void define_dot_product(const std::string& name) {
  define(name + (std::is_signed_v<Narrow> ? ".s32" : ".u32"), std::is_signed_v<Byte> ? "s32" : "u32",
         lanewise([](Op, u32 a, u32 b, u32 sum) {
           for (u32 at = 0; at < 4 / sizeof(Narrow); ++at)
             sum += static_cast<Narrow>(a >> at * width<Narrow>) * static_cast<Byte>(b >> 8 * (first + at));
           return sum;
         }));
}

template <int first, class... Narrow>
void define_dot_products(const std::string& name) {
  ((define_dot_product<first, Narrow, u8>(name), define_dot_product<first, Narrow, i8>(name)), ...);
}

enum class Chain { add, subtract, add_low_product, add_high_product };

// A link of a long sum. A subtraction's carry is its borrow.
template <class T, Chain chain, bool takes_carry, bool gives_carry>
void run_chained(Warp& warp, Op instruction, Mask lanes) {
  for_lanes(lanes, [&](int lane) {
    const auto source = [&](int at) { return from_bits<T>(warp.rows[instruction.sources[at]][lane]); };
    T a = source(0);
    if (chain == Chain::add_low_product) a *= source(1);
    if (chain == Chain::add_high_product) a = static_cast<T>(high_product(a, source(1)));
    const T b = source(instruction.sources.count - 1), carry = takes_carry ? warp.carry >> lane & 1 : 0;
    const T result = chain == Chain::subtract ? a - b - carry : a + b + carry;
    const bool wraps = chain == Chain::subtract ? a < b || (a == b && carry) : result < a || (result == a && carry);
    if (gives_carry) warp.carry = (warp.carry & ~(Mask{1} << lane)) | Mask{wraps} << lane;
    warp.rows[instruction.results[0]][lane] = result;
  });
}

template <class T, Chain chain>
void define_chain(const std::string& name, const std::string& half, std::string_view types) {
  const int sources = half.empty() ? 2 : 3;
  define(name + half + ".cc", types, {run_chained<T, chain, false, true>, sources});
  define(name + "c" + half, types, {run_chained<T, chain, true, false>, sources});
  define(name + "c" + half + ".cc", types, {run_chained<T, chain, true, true>, sources});
}

template <class T>
void define_chains(std::string_view types) {
  define_chain<T, Chain::add>("add", "", types);
  define_chain<T, Chain::subtract>("sub", "", types);
  define_chain<T, Chain::add_low_product>("mad", ".lo", types);
  define_chain<T, Chain::add_high_product>("mad", ".hi", name_of<T>());
}

}  // namespace

void define_integers() {
  define_wrapping();
  define_arithmetic();
  define_bit_fields();
  define_dot_products<0, u8, i8>("dp4a");
  define_dot_products<0, u16, i16>("dp2a.lo");
  define_dot_products<2, u16, i16>("dp2a.hi");
  define_chains<u32>("u32 s32");
  define_chains<u64>("u64 s64");
  const auto compare = []<class T>(Op op, T a, T b) {
    return (op.relations & (a < b ? less : a == b ? equal : greater)) != 0;
  };
  define_integer("setp", compare);
  define_bits("setp", compare);
  define("setp", "b16", lanewise(&decltype(compare)::operator()<u16>));
}

}  // namespace ptx
