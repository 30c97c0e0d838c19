// How a list of instructions hangs together.
#pragma once

#include <functional>

#include "formula/graph/instruction.h"

namespace graft::formula {

struct Structure {
  explicit Structure(const Code& code);

  // The roots and all that they depend on: operands, enclosing blocks, and the writes to what they read. The search
  // does not go on from an instruction at which `stops` is true.
  std::vector<bool> needed_by(std::vector<int> roots, const std::function<bool(int)>& stops = {}) const;

  // For each value, the last instruction that needs it. One from before a loop is needed for all of the loop.
  std::vector<int> last_uses() const;

  const Code& code;
  std::vector<int> block;                 // the innermost around each instruction, or -1
  std::vector<int> end;                   // of each block
  std::vector<std::vector<int>> writers;  // of each variable and table
  std::vector<std::vector<int>> puts;     // by gathered array
};

}  // namespace graft::formula
