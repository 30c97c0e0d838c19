// What each arithmetic instruction means, for one element. The host folds constants and computes uniforms with this,
// and the CPU back end makes its loops from it. A bool is an i32 that is 0 or 1.
#pragma once

#include <bit>
#include <cmath>
#include <stdexcept>
#include <type_traits>

#include "core/f16.h"
#include "core/fused_multiply_add.h"
#include "formula/functions/maths.h"
#include "formula/graph/instruction.h"

namespace graft::formula {

// Calls body(T{}) with the C++ type of a machine type.
template <class Body>
decltype(auto) with_machine_type(Type type, Body&& body) {
  switch (type) {
    case Type::i64: return body(i64{});
    case Type::u64: return body(u64{});
    case Type::f32: return body(f32{});
    case Type::f64: return body(f64{});
    default: return body(i32{});
  }
}

// As `saturate`, with no branch or library call, so that a loop of it vectorises.
template <class Element, class Real>
i32 saturate_small(Real value) {
  constexpr Real lowest = std::numeric_limits<Element>::min();
  constexpr Real highest = std::numeric_limits<Element>::max();
  constexpr Real rounder = Real{1.5} / std::numeric_limits<Real>::epsilon();
  value = value == value ? value : 0;
  value = value < lowest ? lowest : value;
  value = value > highest ? highest : value;
  return static_cast<i32>((value + rounder) - rounder);
}

// NaN propagates, and -0 is less than 0, as on a GPU.
template <Op op, class T>
T extreme(T a, T b) {
  const T chosen = ((op == Op::min ? a < b : a > b) | (a != a)) ? a : b;
  if constexpr (std::is_integral_v<T>) {
    return chosen;
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    const auto one = std::bit_cast<Bits>(chosen), its_equal = std::bit_cast<Bits>(a == b ? a : chosen);
    return std::bit_cast<T>(op == Op::min ? one | its_equal : one & its_equal);
  }
}

template <class T, class Visit>
auto with_integer_operation(Op op, Visit& visit) {
  using U = std::make_unsigned_t<T>;
  constexpr U width = 8 * sizeof(T);
  switch (op) {
    case Op::add: return visit([](U a, U b) -> U { return a + b; });
    case Op::subtract: return visit([](U a, U b) -> U { return a - b; });
    case Op::multiply: return visit([](U a, U b) -> U { return a * b; });
    case Op::divide:
      return visit([](T a, T b) -> T { return b == 0 ? 0 : std::is_signed_v<T> && b == T(-1) ? T(0 - U(a)) : a / b; });
    case Op::negate: return visit([](U a) -> U { return 0 - a; });
    case Op::abs: return visit([](T a) -> T { return a > 0 ? a : T(0 - U(a)); });
    case Op::bit_and: return visit([](U a, U b) -> U { return a & b; });
    case Op::bit_or: return visit([](U a, U b) -> U { return a | b; });
    case Op::bit_xor: return visit([](U a, U b) -> U { return a ^ b; });
    case Op::shift_left: return visit([](U a, U b) -> U { return b < width ? a << b : 0; });
    case Op::shift_right: return visit([](T a, U b) -> T { return b < width ? a >> b : a >> (width - 1) >> 1; });
    case Op::multiply_high: return visit([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
    case Op::popcount: return visit([](U a) -> U { return std::popcount(a); });
    case Op::leading_zeros: return visit([](U a) -> U { return std::countl_zero(a); });
    case Op::below: return visit([](U a, U b) -> i32 { return a < b; });
    default: throw std::logic_error("not an integer operation");
  }
}

template <class T, class Visit>
auto with_real_operation(const Instruction& instruction, Visit& visit) {
  switch (instruction.op) {
    case Op::add: return visit([](T a, T b) { return a + b; });
    case Op::subtract: return visit([](T a, T b) { return a - b; });
    case Op::multiply: return visit([](T a, T b) { return a * b; });
    case Op::divide: return visit([](T a, T b) { return a / b; });
    case Op::negate: return visit([](T a) { return -a; });
    case Op::abs: return visit([](T a) { return std::abs(a); });
    case Op::sqrt: return visit([](T a) { return std::sqrt(a); });
    case Op::floor: return visit([](T a) { return std::floor(a); });
    case Op::ceil: return visit([](T a) { return std::ceil(a); });
    case Op::trunc: return visit([](T a) { return std::trunc(a); });
    case Op::rint: return visit([](T a) { return std::rint(a); });
    case Op::copysign: return visit([](T a, T b) { return std::copysign(a, b); });
    case Op::fma: return visit([](T a, T b, T c) { return fused_multiply_add(a, b, c); });
    case Op::multiply_add: return visit([](T a, T b, T c) { return a * b + c; });
    case Op::saturate:
      if (static_cast<Type>(instruction.detail) == Type::f16)
        return visit([](T a) { return static_cast<f32>(f16(a)); });
      return with_scalar(static_cast<Type>(instruction.detail), [&]<class Element>(Element) {
        if constexpr (sizeof(Element) < 4) {
          return visit([](T a) { return saturate_small<Element>(a); });
        } else if constexpr (std::is_same_v<Element, i32>) {
          return visit([](T a) { return saturate_small<i32, f64>(a); });
        } else {
          return visit([](T a) { return static_cast<i64>(saturate<Element>(a)); });
        }
      });
    default: throw std::logic_error("not a real operation");
  }
}

// Calls visit(function) with a lambda that computes the instruction, unless that is Op::maths or reads something.
template <class Visit>
auto with_operation(const Instruction& instruction, Visit visit) {
  return with_machine_type(instruction.operand_type, [&]<class T>(T) {
    switch (instruction.op) {
      case Op::min: return visit([](T a, T b) { return extreme<Op::min>(a, b); });
      case Op::max: return visit([](T a, T b) { return extreme<Op::max>(a, b); });
      case Op::less: return visit([](T a, T b) -> i32 { return a < b; });
      case Op::less_equal: return visit([](T a, T b) -> i32 { return a <= b; });
      case Op::equal: return visit([](T a, T b) -> i32 { return a == b; });
      case Op::not_equal: return visit([](T a, T b) -> i32 { return a != b; });
      case Op::select: return visit([](i32 condition, T a, T b) { return condition ? a : b; });
      case Op::reinterpret: return visit([](std::conditional_t<sizeof(T) == 4, u32, u64> bits) { return bits; });
      case Op::cast:
        return with_machine_type(instruction.type,
                                 [&]<class To>(To) { return visit([](T a) { return static_cast<To>(a); }); });
      default:
        if constexpr (std::is_integral_v<T>) {
          return with_integer_operation<T>(instruction.op, visit);
        } else {
          return with_real_operation<T>(instruction, visit);
        }
    }
  });
}

}  // namespace graft::formula
