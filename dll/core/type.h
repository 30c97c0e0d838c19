// Facts about the 13 element types.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <string_view>
#include <type_traits>

#include "core/generated/arrays.h"
#include "core/numbers.h"

namespace graft {

inline constexpr std::array all_types{Type::boolean, Type::u8,  Type::i8,  Type::u16, Type::i16, Type::u32, Type::i32,
                                      Type::u64,     Type::i64, Type::f32, Type::f64, Type::c64, Type::c128};

constexpr std::string_view name_of(Type type) {
  constexpr std::array<std::string_view, 13> names{"bool", "u8",  "i8",  "u16", "i16", "u32", "i32",
                                                   "u64",  "i64", "f32", "f64", "c64", "c128"};
  return names[static_cast<int>(type) - 1];
}

constexpr i64 size_of(Type type) {
  constexpr std::array<i8, 13> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16};
  return sizes[static_cast<int>(type) - 1];
}

// bool counts as an unsigned integer.
constexpr bool is_integer(Type type) { return type <= Type::i64; }
constexpr bool is_real(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_complex(Type type) { return type >= Type::c64; }
constexpr bool is_signed(Type type) {
  return type == Type::i8 || type == Type::i16 || type == Type::i32 || type >= Type::i64;
}

// The type of a complex type's parts; any other type is its own.
constexpr Type part_of(Type type) { return type == Type::c64 ? Type::f32 : type == Type::c128 ? Type::f64 : type; }
constexpr Type complex_of(Type real) { return part_of(real) == Type::f32 ? Type::c64 : Type::c128; }

// The type that serves where a real is needed: f32 for integers of up to 16 bits, f64 for wider ones.
constexpr Type floating_of(Type type) { return !is_integer(type) ? type : size_of(type) <= 2 ? Type::f32 : Type::f64; }

// Calls body(T{}) with the C++ type of a type that is not complex; u8 stands for bool.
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
