// Facts about the element types.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>
#include <type_traits>

#include "core/generated/arrays.h"
#include "core/numbers.h"

namespace graft {

// bool counts as an unsigned integer.
enum class Category { unsigned_integer, signed_integer, real, complex };

struct TypeTraits {
  Type type;
  std::string_view name;
  i64 size;
  Category category;
  Type part;      // of a complex type; any other is its own
  Type floating;  // serves where a real is needed: f32 holds any type of up to 16 bits exactly
};

// In the order of the constants' values, which says nothing else about a type.
inline constexpr auto type_table = std::to_array<TypeTraits>({
    {Type::boolean, "bool", 1, Category::unsigned_integer, Type::boolean, Type::f32},
    {Type::u8, "u8", 1, Category::unsigned_integer, Type::u8, Type::f32},
    {Type::i8, "i8", 1, Category::signed_integer, Type::i8, Type::f32},
    {Type::u16, "u16", 2, Category::unsigned_integer, Type::u16, Type::f32},
    {Type::i16, "i16", 2, Category::signed_integer, Type::i16, Type::f32},
    {Type::u32, "u32", 4, Category::unsigned_integer, Type::u32, Type::f64},
    {Type::i32, "i32", 4, Category::signed_integer, Type::i32, Type::f64},
    {Type::u64, "u64", 8, Category::unsigned_integer, Type::u64, Type::f64},
    {Type::i64, "i64", 8, Category::signed_integer, Type::i64, Type::f64},
    {Type::f32, "f32", 4, Category::real, Type::f32, Type::f32},
    {Type::f64, "f64", 8, Category::real, Type::f64, Type::f64},
    {Type::c64, "c64", 8, Category::complex, Type::f32, Type::c64},
    {Type::c128, "c128", 16, Category::complex, Type::f64, Type::c128},
    {Type::f16, "f16", 2, Category::real, Type::f16, Type::f32},
});

inline constexpr auto all_types = [] {
  std::array<Type, type_table.size()> types{};
  std::ranges::transform(type_table, types.begin(), &TypeTraits::type);
  return types;
}();

constexpr const TypeTraits& traits_of(Type type) { return type_table[static_cast<int>(type) - 1]; }
static_assert(std::ranges::all_of(all_types, [](Type type) { return traits_of(type).type == type; }));

constexpr std::string_view name_of(Type type) { return traits_of(type).name; }
constexpr i64 size_of(Type type) { return traits_of(type).size; }
constexpr Type part_of(Type type) { return traits_of(type).part; }
constexpr Type floating_of(Type type) { return traits_of(type).floating; }

constexpr bool is_real(Type type) { return traits_of(type).category == Category::real; }
constexpr bool is_complex(Type type) { return traits_of(type).category == Category::complex; }
constexpr bool is_integer(Type type) { return !is_real(type) && !is_complex(type); }
constexpr bool is_signed(Type type) { return traits_of(type).category != Category::unsigned_integer; }

// f16 only stores values: they are computed in f32.
constexpr Type computed_type(Type type) { return type == Type::f16 ? Type::f32 : type; }

constexpr Type complex_of(Type real) { return computed_type(part_of(real)) == Type::f32 ? Type::c64 : Type::c128; }

// The narrowest of f32, f64, c64 and c128 that serves for both types.
constexpr Type common_floating(Type a, Type b) {
  const Type real = part_of(floating_of(a)) == Type::f64 ? Type::f64 : part_of(floating_of(b));
  return is_complex(a) || is_complex(b) ? complex_of(real) : real;
}

// Calls body(T{}) with the C++ type that holds a value of a type that is not complex: u8 for bool, and f32 for f16.
template <class Body>
decltype(auto) with_scalar(Type type, Body&& body) {
  switch (type) {
    case Type::i8: return body(i8{});
    case Type::u16: return body(u16{});
    case Type::i16: return body(i16{});
    case Type::u32: return body(u32{});
    case Type::i32: return body(i32{});
    case Type::u64: return body(u64{});
    case Type::i64: return body(i64{});
    case Type::f16:
    case Type::f32: return body(f32{});
    case Type::f64: return body(f64{});
    default: return body(u8{});
  }
}

// The library's one conversion rule: to an integer, round to nearest even and saturate; NaN gives 0.
template <class To, class From>
To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    const From whole = std::rint(value);
    if (whole >= static_cast<From>(Limits::max())) return Limits::max();
    if (whole <= static_cast<From>(Limits::min())) return Limits::min();
    return whole == whole ? static_cast<To>(whole) : To{0};
  } else {
    if (value < 0)
      return static_cast<i64>(value) < static_cast<i64>(Limits::min()) ? Limits::min() : static_cast<To>(value);
    return static_cast<u64>(value) > static_cast<u64>(Limits::max()) ? Limits::max() : static_cast<To>(value);
  }
}

}  // namespace graft
