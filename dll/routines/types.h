// NumPy's rules for the types of results.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "core/type.h"

namespace graft::routines {

// The result's type, and the operands'.
std::pair<Type, Type> result_type(std::string_view function_name, std::span<const Type> arrays,
                                  std::span<const Type> numbers);

// Of sums of products: that of common_floating, or f16 if an operand is and it holds the other's values.
Type product_type(Type a, Type b);

// Integers add up in 64 bits.
Type sum_type(Type type);

}  // namespace graft::routines
