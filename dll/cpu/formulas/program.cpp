#include "cpu/formulas/program.h"

#include <algorithm>

namespace graft::cpu {
namespace {

using formula::Op;

// For each value, the last step at which it is needed. One from before a loop is needed for all of the loop.
std::vector<int> last_uses(const std::vector<Program::Step>& steps) {
  std::vector<int> last(steps.size());
  std::vector<int> open_loops;
  for (int at = 0; at < std::ssize(steps); ++at) {
    last[at] = at;
    if (steps[at].instruction.op == Op::loop) open_loops.push_back(at);
    for (const int operand : steps[at].instruction.operands) {
      if (operand < 0) continue;
      const auto entered = std::ranges::upper_bound(open_loops, operand);
      last[operand] = std::max(last[operand], entered == open_loops.end() ? at : steps[*entered].partner);
    }
    if (steps[at].instruction.op == Op::end_loop) open_loops.pop_back();
  }
  return last;
}

}  // namespace

Program::Program(const formula::Pass& pass, const formula::Code& code, std::span<const formula::Store> stores,
                 std::span<const formula::Reducer> reducers)
    : stores(stores.begin(), stores.end()) {
  for (const formula::Instruction& instruction : code) {
    Step& step = steps.emplace_back(Step{instruction});
    if (instruction.op == Op::load) step.load = GRAFT_SIMD(load_loop)(pass.streams[instruction.source].type);
    if (instruction.op == Op::gather)
      step.compute = GRAFT_SIMD(gather_loop)(pass.gathered[instruction.source].type, pass.wide);
    if (instruction.op >= Op::add)
      step.compute = (instruction.op == Op::maths ? GRAFT_SIMD(maths_loop) : GRAFT_SIMD(compute_loop))(instruction);
    if (instruction.op == Op::end_loop) {
      step.partner = instruction.operands[0];
      steps[step.partner].partner = static_cast<int>(steps.size()) - 1;
    }
    for (const int operand : instruction.operands) {
      if (operand >= 0 && instruction.varies) steps[operand].spreads = !code[operand].varies;
    }
  }

  std::vector<int> last = last_uses(steps);
  const auto keep = [&](const std::array<int, 2>& values) {
    for (const int value : values) {
      if (value < 0) continue;
      last[value] = static_cast<int>(steps.size());
      steps[value].spreads = !code[value].varies;
    }
  };
  for (const formula::Store& store : stores) {
    keep(store.values);
    stored_parts += formula::part_count(pass.streams[store.stream].type);
  }
  for (const formula::Reducer& reducer : reducers) keep(reducer.values);

  std::vector<int> unused;
  std::vector<std::vector<int>> freed_after(steps.size() + 1);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    // Constants and uniforms are filled in once, so no other value may ever use their registers.
    const bool is_fixed = code[at].op <= Op::uniform;
    if (is_fixed || unused.empty()) unused.push_back(registers++);
    steps[at].place = unused.back();
    unused.pop_back();
    if (!is_fixed) freed_after[last[at]].push_back(steps[at].place);
    unused.insert(unused.end(), freed_after[at].begin(), freed_after[at].end());
  }
}

}  // namespace graft::cpu
