#include "formula/functions/operators.h"

#include <cmath>
#include <functional>

#include "formula/functions/complex.h"

namespace graft::formula {
namespace {

struct Pair {
  Value a, b;
};

Pair both_as(Kind kind, const Value& a, const Value& b) { return {promoted(a, kind), promoted(b, kind)}; }
Pair for_arithmetic(const Value& a, const Value& b) { return both_as(arithmetic(common(a.kind, b.kind)), a, b); }

// For a value that is chosen and not computed: a negative number must not wrap round to a large u64.
Pair for_choosing(const Value& a, const Value& b) {
  const Kind kind = common(a.kind, b.kind);
  return kind.type == Type::u64 ? Pair{converted(a, Type::u64), converted(b, Type::u64)} : both_as(kind, a, b);
}

Term as_f64(const Value& value) { return promoted(value, Kind::of_number(Type::f64)).real; }

// Adds what a real is to meet, to an integer that is made from numbers of which one may not be exact.
template <class InReals>
Value with_real_reading(Value result, const Value& a, const Value& b, InReals in_reals) {
  if (!result.kind.number || !is_integer(result.type()) || (!a.as_real && !b.as_real)) return result;
  result.as_real = in_reals(as_f64(a), as_f64(b));
  result.is_exact = abs(result.as_real) < 0x1p63;
  for (const Value* operand : {&a, &b})
    result.is_exact = operand->as_real ? result.is_exact & operand->is_exact : result.is_exact;
  return result;
}

Value one_like(const Value& value) { return promoted({value.kind.part(), value.real.like(1)}, value.kind); }

Value whole_power(Value base, u64 exponent) {
  std::optional<Value> result;
  for (; exponent != 0; exponent /= 2, base = product(base, base)) {
    if (exponent % 2 != 0) result = result ? product(*result, base) : base;
  }
  return result ? *result : one_like(base);
}

// Squares and multiplies once for each bit that the exponent can have.
Term integer_power(Term base, Term exponent) {
  const Term one = base.like(1);
  Term result = one;
  Term square = base;
  for (int bit = 0; bit < 64 && std::exp2(bit) <= exponent.range().high; ++bit, square = square * square) {
    result = result * select(is_zero((exponent >> bit) & 1), one, square);
  }
  if (base.type() == Type::u64) return result;
  const Term fraction = select(equal(abs(base), one), select(is_zero(exponent & 1), one, base), base.like(0));
  return select(exponent < 0, fraction, result);
}

// Of integer numbers. Most such powers are small squares, and need no second reading.
Value power_of_numbers(Value result, const Value& base, const Value& exponent) {
  const Range bases = base.real.range(), exponents = exponent.real.range();
  const bool is_exact = exponents.low >= 0 && std::pow(std::max(-bases.low, bases.high), exponents.high) < 0x1p63;
  if (is_exact && !base.as_real && !exponent.as_real) return {result.kind, result.real};
  Value doubtful = exponent;
  doubtful.as_real = as_f64(exponent);
  doubtful.is_exact = exponent.as_real ? exponent.is_exact & (exponent.real >= 0) : exponent.real >= 0;
  return with_real_reading({result.kind, result.real}, base, doubtful, [&](Term x, Term y) {
    const Value real{Kind::of_number(Type::f64), x};
    return power(real, {real.kind, y}, true).real;
  });
}

Division integer_division(Kind kind, Term a, Term b) {
  const Term zero = a.like(0);
  const Term truncated = a / b;
  // As wide as the dividend, since it is no larger.
  const Type type = truncated.type();
  Builder& builder = *a.builder;
  const Term taken = builder.wrapping(Op::multiply, truncated, cast(b, type));
  const Term rest = builder.wrapping(Op::subtract, cast(a, type), taken);
  const bool unsigned_operands = type == Type::u64 || (a.range().low >= 0 && b.range().low >= 0);
  const Term too_high = unsigned_operands ? builder.boolean(false) : differ(rest, zero) & ((rest ^ b) < 0);
  const Term remainder =
      select(is_zero(b), zero, select(too_high, builder.wrapping(Op::add, rest, cast(b, type)), rest));
  return {{kind, select(is_zero(b), zero, select(too_high, truncated - 1, truncated))},
          {kind, builder.known_within(remainder, b.range().joined({0, 0}))}};
}

// From the exact remainder, as Python does, since floor(a / b) is wrong where the quotient rounds up to an integer.
Division real_division(Kind kind, Term a, Term b) {
  const Term rest = maths(Maths::fmod, a, b);
  const Term too_high = negation(is_zero(rest)) & ((rest < 0) ^ (b < 0));
  const Term truncated = apply(Op::rint, (a - rest) / b);
  const Term remainder = select(too_high, rest + b, rest);
  return {{kind, select(is_zero(b), a / b, select(too_high, truncated - 1, truncated))},
          {kind, apply(Op::copysign, remainder, b)}};
}

}  // namespace

Value add_or_subtract(Op op, const Value& a, const Value& b) {
  const auto [x, y] = for_arithmetic(a, b);
  const Value result{x.kind, apply(op, x.real, y.real), x.imaginary ? apply(op, x.imaginary, y.imaginary) : Term()};
  return with_real_reading(result, x, y, [&](Term p, Term q) { return apply(op, p, q); });
}

Value negative(const Value& a) {
  const Value x = promoted(a, arithmetic(a.kind));
  return with_real_reading(each_part(x, [](Term part) { return -part; }), x, x, [](Term p, Term) { return -p; });
}

Value product(const Value& a, const Value& b) {
  const auto [x, y] = for_arithmetic(a, b);
  if (a.imaginary && b.imaginary) return complex_product(x, y);
  const Term imaginary = a.imaginary ? x.imaginary * y.real : b.imaginary ? x.real * y.imaginary : Term();
  return with_real_reading({x.kind, x.real * y.real, imaginary}, x, y, std::multiplies());
}

Value quotient(const Value& a, const Value& b) {
  const auto [x, y] = both_as(floating(common(a.kind, b.kind)), a, b);
  if (b.imaginary) return complex_quotient(x, y);
  return {x.kind, x.real / y.real, a.imaginary ? x.imaginary / y.real : Term()};
}

Value power(const Value& base, const Value& exponent, bool is_literal) {
  const std::optional<f64> known = exponent.imaginary ? std::nullopt : exponent.real.constant();
  const Kind kind = arithmetic(common(base.kind, exponent.kind));
  const auto [x, y] = both_as(is_literal && known && *known < 0 ? floating(kind) : kind, base, exponent);
  const std::optional<f64> whole = y.imaginary && exponent.imaginary ? std::nullopt : y.real.constant();
  // Each product rounds, so only low powers of reals are multiplied out.
  const f64 highest = is_real(x.type()) ? 4 : 64;
  const bool is_low = whole && *whole == std::trunc(*whole) && *whole >= 0 && *whole <= highest;
  if (is_integer(x.type())) {
    const Value result =
        is_low ? whole_power({x.kind, x.real}, static_cast<u64>(*whole)) : Value{x.kind, integer_power(x.real, y.real)};
    return x.kind.number ? power_of_numbers(result, x, y) : result;
  }
  if (is_low) return whole_power(x, static_cast<u64>(*whole));
  if (whole == -1.0) return quotient(one_like(x), x);
  return x.imaginary ? complex_power(x, y) : Value{x.kind, maths(Maths::pow, x.real, y.real)};
}

Division floor_division(const Value& a, const Value& b, std::string_view name) {
  const auto [x, y] = for_arithmetic(a, b);
  require_not_complex(x, name);
  return is_integer(x.type()) ? integer_division(x.kind, x.real, y.real) : real_division(x.kind, x.real, y.real);
}

Value comparison(Op op, const Value& a, const Value& b, std::string_view name) {
  const auto [x, y] = for_arithmetic(a, b);
  Term holds = apply(op, x.real, y.real);
  if (op == Op::less || op == Op::less_equal) require_not_complex(x, name);
  if (x.imaginary)
    holds = apply(op == Op::equal ? Op::bit_and : Op::bit_or, holds, apply(op, x.imaginary, y.imaginary));
  // A negative number is below every u64.
  if (x.type() == Type::u64) {
    holds = select(is_negative_integer(a), holds.builder->boolean(op != Op::equal), holds);
    holds = select(is_negative_integer(b), holds.builder->boolean(op == Op::not_equal), holds);
  }
  return {x.kind.truth(), holds};
}

Value bitwise(Op op, const Value& a, const Value& b, std::string_view name) {
  require_integer(a, name);
  require_integer(b, name);
  const auto [x, y] = both_as(common(a.kind, b.kind), a, b);
  return {x.kind, apply(op, x.real, y.real)};
}

Value inverted(const Value& a) {
  require_integer(a, "~");
  if (a.type() == Type::boolean) return {a.kind, negation(a.real)};
  return {a.kind, a.real ^ (is_signed(a.type()) || a.type() == Type::u64 ? -1 : Range::of(a.type()).high)};
}

Value shifted(Op op, const Value& a, const Value& count, std::string_view name) {
  require_integer(a, name);
  require_integer(count, name);
  const auto [x, y] = for_arithmetic(a, count);
  return {x.kind, apply(op, x.real, y.real)};
}

Value extreme(Op op, const Value& a, const Value& b, std::string_view name) {
  const auto [x, y] = for_choosing(a, b);
  require_not_complex(x, name);
  if (x.type() == Type::boolean) op = op == Op::min ? Op::bit_and : Op::bit_or;
  return with_real_reading({x.kind, apply(op, x.real, y.real)}, x, y, [&](Term p, Term q) { return apply(op, p, q); });
}

Value choice(Term condition, const Value& a, const Value& b) {
  const auto [x, y] = for_choosing(a, b);
  const Value result{x.kind, select(condition, x.real, y.real),
                     x.imaginary ? select(condition, x.imaginary, y.imaginary) : Term()};
  return with_real_reading(result, x, y, [&](Term p, Term q) { return select(condition, p, q); });
}

Value magnitude(const Value& x) {
  if (x.imaginary) return {x.kind.part(), maths(Maths::hypot, x.real, x.imaginary)};
  if (!is_signed(x.type()) && is_negative_integer(x).constant() == 0.0) return x;
  const Value result{is_signed(x.type()) ? arithmetic(x.kind) : x.kind, abs(x.real)};
  return with_real_reading(result, x, x, [](Term p, Term) { return abs(p); });
}

}  // namespace graft::formula
