#include "formula/functions/operators.h"

#include <cmath>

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
  return {x.kind, apply(op, x.real, y.real), x.imaginary ? apply(op, x.imaginary, y.imaginary) : Term()};
}

Value negative(const Value& a) {
  const Value x = promoted(a, arithmetic(a.kind));
  return {x.kind, -x.real, x.imaginary ? -x.imaginary : Term()};
}

Value product(const Value& a, const Value& b) {
  const auto [x, y] = for_arithmetic(a, b);
  if (a.imaginary && b.imaginary) return complex_product(x, y);
  return {x.kind, x.real * y.real, a.imaginary ? x.imaginary * y.real : b.imaginary ? x.real * y.imaginary : Term()};
}

Value quotient(const Value& a, const Value& b) {
  const auto [x, y] = both_as(floating(common(a.kind, b.kind)), a, b);
  if (b.imaginary) return complex_quotient(x, y);
  return {x.kind, x.real / y.real, a.imaginary ? x.imaginary / y.real : Term()};
}

Value power(const Value& base, const Value& exponent) {
  const std::optional<f64> known = exponent.imaginary ? std::nullopt : exponent.real.constant();
  const Kind kind = arithmetic(common(base.kind, exponent.kind));
  const auto [x, y] = both_as(known && *known < 0 ? floating(kind) : kind, base, exponent);
  // Each product rounds, so only low powers of reals are multiplied out.
  const f64 highest = is_real(x.type()) ? 4 : 64;
  if (known && *known == std::trunc(*known) && *known >= 0 && *known <= highest)
    return whole_power(x, static_cast<u64>(*known));
  if (known == -1.0) return quotient(one_like(x), x);
  if (x.imaginary) return complex_power(x, y);
  return {x.kind, is_integer(x.type()) ? integer_power(x.real, y.real) : maths(Maths::pow, x.real, y.real)};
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
  if (x.type() == Type::u64 && a.kind.number)
    holds = select(a.real < 0, holds.builder->boolean(op != Op::equal), holds);
  if (x.type() == Type::u64 && b.kind.number)
    holds = select(b.real < 0, holds.builder->boolean(op == Op::not_equal), holds);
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
  return {x.kind, apply(op, x.real, y.real)};
}

Value choice(Term condition, const Value& a, const Value& b) {
  const auto [x, y] = for_choosing(a, b);
  return {x.kind, select(condition, x.real, y.real),
          x.imaginary ? select(condition, x.imaginary, y.imaginary) : Term()};
}

}  // namespace graft::formula
