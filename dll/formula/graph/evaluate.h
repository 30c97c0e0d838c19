// Computing on the host: single values, held as bits in the low end of a u64.
#pragma once

#include <cstring>

#include "formula/graph/instruction.h"

namespace graft::formula {

template <class T>
u64 to_bits(T value) {
  u64 bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_bits(u64 bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline i64 integer_of(Type type, u64 bits) { return size_of(type) == 8 ? from_bits<i64>(bits) : from_bits<i32>(bits); }

// Of an arithmetic instruction.
u64 evaluate(const Instruction& instruction, const std::array<u64, 3>& operands);

}  // namespace graft::formula
