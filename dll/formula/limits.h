#pragma once

#include "core/numbers.h"

namespace graft::formula {

inline constexpr i64 longest_text = 64 << 10;
inline constexpr int deepest_nesting = 64;
inline constexpr int most_arrays = 64;
inline constexpr int most_numbers = 256;
inline constexpr i64 most_operations = 1 << 22;    // per element, with loops multiplied out
inline constexpr i64 most_instructions = 1 << 18;  // as written, which bounds the time to compile

// Sizes, offsets and bound integers below this are computed in 32 bits, with room to add two of them.
inline constexpr i64 small_integer = 1 << 30;

}  // namespace graft::formula
