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

// Integers add up in 64 bits.
Type sum_type(Type type);

}  // namespace graft::routines
