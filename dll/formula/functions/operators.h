// The language's operators on values of any kinds. `name` is for error messages.
#pragma once

#include "formula/functions/value.h"

namespace graft::formula {

Value add_or_subtract(Op op, const Value& a, const Value& b);
Value negative(const Value& a);
Value product(const Value& a, const Value& b);
Value quotient(const Value& a, const Value& b);
Value magnitude(const Value& x);

// A negative exponent makes the power real only if it is a literal.
Value power(const Value& base, const Value& exponent, bool is_literal);

struct Division {
  Value quotient, remainder;
};
Division floor_division(const Value& a, const Value& b, std::string_view name);

// Op::less, less_equal, equal or not_equal.
Value comparison(Op op, const Value& a, const Value& b, std::string_view name);

Value bitwise(Op op, const Value& a, const Value& b, std::string_view name);
Value inverted(const Value& a);
Value shifted(Op op, const Value& a, const Value& count, std::string_view name);

// Op::min or Op::max.
Value extreme(Op op, const Value& a, const Value& b, std::string_view name);
Value choice(Term condition, const Value& a, const Value& b);

}  // namespace graft::formula
