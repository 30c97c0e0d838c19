#pragma once

#include <span>

#include "cpu/formulas/loops.h"

namespace graft::cpu {

// A pass's body or epilogue, with a loop for each instruction and a register for each value. A register is a block of
// lanes, and is used again once its value is dead, so that a block's work stays in the processor's cache.
struct Program {
  Program(const formula::Pass& pass, const formula::Code& code, std::vector<formula::Store> stores,
          std::span<const formula::Reducer> reducers);

  struct Step {
    formula::Instruction instruction;
    int place = -1;             // its register
    int next = 0;               // the first step after it that does anything
    int end = -1;               // of a block
    int first_entry = 0;        // of a table
    bool is_broadcast = false;  // computed for one lane, but needed in all
    bool is_pure = false;       // it varies, but only as its operands do
    ComputeLoop compute = nullptr;
    LoadLoop load = nullptr;
  };

  std::vector<Step> steps;
  std::vector<formula::Store> stores;
  std::vector<int> results;  // the steps that are stored or reduced
  int stored_parts = 0;
  int registers = 0;
  int table_entries = 0;  // each as large as a register
  bool has_masked_loop = false, sums_in_masked_loop = false;
};

}  // namespace graft::cpu
