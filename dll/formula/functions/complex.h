// Complex arithmetic in terms of real instructions. Operands are already of one complex kind.
#pragma once

#include <optional>

#include "formula/functions/value.h"

namespace graft::formula {

Value complex_product(const Value& a, const Value& b);
Value complex_quotient(const Value& a, const Value& b);
Value complex_sqrt(const Value& z);
Value complex_power(const Value& base, const Value& exponent);

// Nothing if the function takes only reals.
std::optional<Value> complex_maths(Maths function, const Value& z);

}  // namespace graft::formula
