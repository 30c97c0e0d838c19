#pragma once

#include <span>

#include "cpu/formulas/loops.h"

namespace graft::cpu {

// A pass's body or epilogue, with a loop for each instruction and a register for each value. A register is a block of
// lanes, and is used again once its value is dead, so that a block's work stays in the processor's cache.
struct Program {
  Program(const formula::Pass& pass, const formula::Code& code, std::span<const formula::Store> stores,
          std::span<const formula::Reducer> reducers);

  struct Step {
    formula::Instruction instruction;
    int place = -1;        // its register
    int partner = -1;      // the other end of a loop
    bool spreads = false;  // computed for one lane, but needed in all
    ComputeLoop compute = nullptr;
    LoadLoop load = nullptr;
  };

  std::vector<Step> steps;
  std::vector<formula::Store> stores;
  int stored_parts = 0;
  int registers = 0;
};

}  // namespace graft::cpu
