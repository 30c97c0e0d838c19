#pragma once

#include "formula/graph/instruction.h"

namespace graft::cpu {

// `sum += a * b` in a loop is a read, a product, a sum and a write, and each is a pass over the lanes. This makes them
// one: an Op::add of (variable, a) or an Op::multiply_add of (variable, a, b), which changes the variable itself and
// rounds as the four did. The others become `idle`, so that no instruction changes its number.
formula::Code with_sums_in_place(formula::Code code);

inline constexpr formula::Op idle = formula::Op::seed;  // No plan has one.

inline bool adds_in_place(const formula::Code& code, const formula::Instruction& instruction) {
  return is_arithmetic(instruction.op) && code[instruction.operands[0]].op == formula::Op::variable;
}

}  // namespace graft::cpu
