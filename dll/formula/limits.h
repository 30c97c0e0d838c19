#pragma once

#include "core/numbers.h"

namespace graft::formula {

inline constexpr i64 longest_text = 64 << 10;
inline constexpr int deepest_nesting = 64;  // of brackets, and of calls
inline constexpr int deepest_blocks = 512;  // once calls are inlined, and each `else if` counts as one
inline constexpr int most_arrays = 64;
inline constexpr int most_numbers = 256;
inline constexpr int most_temporaries = 256;
inline constexpr int most_derivatives = 256;
inline constexpr i64 largest_tensor = 1024;
inline constexpr i64 longest_unrolled = 32;
inline constexpr i64 most_values_in_memory = 4096;    // of an element's locals
inline constexpr i64 most_operations = i64{1} << 32;  // per element, with loops multiplied out

// A pass whose elements may each take longer than this, by Work::cycles, resumes from launch to launch.
inline constexpr f64 most_cycles_at_once = 5e7;

// These bound the time and the memory that compiling takes.
inline constexpr i64 most_nodes = 1 << 17;
inline constexpr i64 most_values = 1 << 21;
inline constexpr i64 most_instructions = 1 << 18;

// Sizes, offsets and bound integers below this are computed in 32 bits, with room to add two of them.
inline constexpr i64 small_integer = 1 << 30;

}  // namespace graft::formula
