#include "formula/graph/range.h"

#include <cmath>

namespace graft::formula {
namespace {

f64 magnitude(const Range& range) { return std::max(-range.low, range.high); }

// With an unbounded operand or result, these could wrap round to anything.
Range unless_wrapped(std::initializer_list<f64> corners) {
  const bool exact = std::ranges::all_of(corners, [](f64 corner) { return std::abs(corner) < 0x1p53; });
  return exact ? Range{std::min(corners), std::max(corners)} : Range{};
}

Range product(const Range& a, const Range& b) {
  return unless_wrapped({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

// Everything with no more bits than these have.
Range same_bits(const Range& range) {
  const f64 power = std::exp2(std::logb(std::max({-range.low - 1, range.high, 0.5})) + 1);
  return Range::between(range.low < 0 ? -power : 0, power - 1);
}

}  // namespace

Range Range::of(Type element) {
  if (element == Type::boolean) return {0, 1};
  return with_scalar(element, []<class T>(T) {
    return between(static_cast<f64>(std::numeric_limits<T>::lowest()), static_cast<f64>(std::numeric_limits<T>::max()));
  });
}

Range Range::between(f64 low, f64 high) {
  constexpr f64 exact = 0x1p53;
  return {low > -exact ? std::min(low, exact) : -unbounded, high < exact ? std::max(high, -exact) : unbounded};
}

Range range_of(Op op, const Range& a, const Range& b) {
  switch (op) {
    case Op::add: return unless_wrapped({a.low + b.low, a.high + b.high});
    case Op::subtract: return unless_wrapped({a.low - b.high, a.high - b.low});
    case Op::multiply: return product(a, b);
    case Op::divide: return a.low >= 0 && b.low >= 0 ? Range{0, a.high} : unless_wrapped({-magnitude(a), magnitude(a)});
    case Op::negate: return unless_wrapped({-a.low, -a.high});
    case Op::abs: return unless_wrapped({0, magnitude(a)});
    case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::bit_and:
      if (a.low >= 0 || b.low >= 0) return {0, std::min(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high)};
      return same_bits(a.joined(b));
    case Op::bit_or:
    case Op::bit_xor: return same_bits(a.joined(b));
    case Op::shift_left: return product(a, {0, std::exp2(std::max(b.high, 0.0))});
    case Op::shift_right: return a.joined({0, 0});
    default: return {};
  }
}

}  // namespace graft::formula
