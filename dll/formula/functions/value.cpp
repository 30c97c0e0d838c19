#include "formula/functions/value.h"

#include "core/error.h"

namespace graft::formula {
namespace {

Term saturated_integer(Term term, Type element) {
  const Range range = Range::of(element);
  if (term.type() == Type::u64) {
    if (element == Type::u64) return term;
    const i64 highest = with_scalar(element, []<class T>(T) { return saturate<i64>(std::numeric_limits<T>::max()); });
    const Term limited = min(term, cast(term.builder->integer(highest), Type::u64));
    return term.builder->known_within(cast(limited, Type::i64), {0, range.high});
  }
  if (term.type() == Type::boolean) term = cast(term, Type::i32);
  if (element == Type::u64) return cast(max(term, term.like(0)), Type::u64);
  return element == Type::i64 ? term : clamp(term, range.low, range.high);
}

}  // namespace

Value promoted(const Value& value, Kind kind) {
  if (kind.type == Type::boolean) return {kind, value.real};
  if (is_integer(kind.type) && kind.type != Type::u64) {
    const Term real = value.real.type() == Type::boolean ? cast(value.real, Type::i32) : value.real;
    return kind.number ? Value{kind, real, {}, value.as_real, value.is_exact} : Value{kind, real};
  }
  Term real = cast(value.real, machine_type(kind.type));
  if (value.as_real && kind.type != Type::u64) real = select(value.is_exact, real, cast(value.as_real, real.type()));
  if (!is_complex(kind.type)) return {kind, real};
  return {kind, real, value.imaginary ? cast(value.imaginary, real.type()) : real.like(0)};
}

Value converted(const Value& value, Type type) {
  Kind kind = Kind::element(type);
  kind.single = value.kind.single;
  if (type == Type::boolean) return {kind, is_true(value)};
  if (is_complex(value.type()) && !is_complex(type)) {
    fail(Status::type, "a complex value does not convert to {}: take real(), imag() or abs() first", name_of(type));
  }
  if (type == Type::f16) {
    const Term real = is_integer(value.type()) ? promoted(value, kind).real : value.real;
    return {kind, real.builder->saturate(real, type)};
  }
  if (!is_integer(type)) return promoted(value, kind);
  return {kind, is_real(value.real.type()) ? value.real.builder->saturate(value.real, type)
                                           : saturated_integer(value.real, type)};
}

Value zero_of(Builder& builder, Kind kind) { return promoted({kind.truth(), builder.boolean(false)}, kind); }

Term is_negative_integer(const Value& value) {
  const bool can_be = value.real.type() == Type::i32 || value.real.type() == Type::i64;
  return can_be ? value.real < 0 : value.real.builder->boolean(false);
}

Term is_true(const Value& value) {
  if (value.real.type() == Type::boolean) return value.real;
  const Term real = differ(value.real, value.real.like(0));
  return value.imaginary ? real | differ(value.imaginary, value.real.like(0)) : real;
}

void require_integer(const Value& value, std::string_view operation) {
  if (!is_integer(value.type())) {
    fail(Status::formula, "{} takes integers, but got {}: convert with i64(), or use // to divide", operation,
         name_of(value.type()));
  }
}

void require_not_complex(const Value& value, std::string_view operation) {
  if (is_complex(value.type())) {
    fail(Status::formula, "{} does not take complex values: use real(), imag() or abs() first", operation);
  }
}

}  // namespace graft::formula
