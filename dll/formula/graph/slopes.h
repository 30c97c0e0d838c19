#pragma once

#include "formula/graph/builder.h"

namespace graft::formula {

// The derivative of a real arithmetic instruction, from its operands and theirs. An empty term stands for 0.
Term slope_of(const Instruction& instruction, Term result, const std::array<Term, 3>& operands,
              const std::array<Term, 3>& slopes);

}  // namespace graft::formula
