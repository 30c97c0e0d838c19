#include "cpu/formulas/program.h"

#include <algorithm>
#include <utility>

#include "cpu/formulas/running_sums.h"
#include "formula/graph/structure.h"

namespace graft::cpu {

using formula::Op;

Program::Program(const formula::Pass& pass, const formula::Code& planned, std::vector<formula::Store> stores,
                 std::span<const formula::Reducer> reducers)
    : stores(std::move(stores)) {
  const formula::Code code = with_sums_in_place(planned);
  const formula::Structure structure(code);
  for (const formula::Instruction& instruction : code) {
    const Op op = instruction.op;
    Step& step = steps.emplace_back(Step{instruction});
    step.end = structure.end[steps.size() - 1];
    if (op == Op::load) step.load = GRAFT_SIMD(load_loop)(pass.streams[instruction.source].type);
    if (op == Op::gather) step.load = GRAFT_SIMD(load_loop)(pass.gathered[instruction.source].type);
    if (op == Op::gather || op == Op::fetch || op == Op::put)
      step.compute = (op == Op::put ? GRAFT_SIMD(put_loop) : GRAFT_SIMD(gather_loop))(
          pass.gathered[instruction.source].type, pass.wide);
    if (adds_in_place(code, instruction)) {
      step.compute = GRAFT_SIMD(running_sum_loop)(instruction);
      for (int block = structure.block[steps.size() - 1]; block >= 0; block = structure.block[block])
        sums_in_masked_loop |= code[block].op == Op::loop && code[block].operands[2] >= 0;
    } else if (is_arithmetic(op)) {
      step.compute = (op == Op::maths ? GRAFT_SIMD(maths_loop) : GRAFT_SIMD(compute_loop))(instruction);
    }
    step.is_pure = instruction.varies && (op == Op::gather || (is_arithmetic(op) && !adds_in_place(code, instruction)));
    if (op == Op::table)
      step.first_entry = std::exchange(table_entries, table_entries + static_cast<int>(instruction.detail));
    has_masked_loop |= op == Op::loop && instruction.operands[2] >= 0;
    for (const int operand : instruction.operands) {
      if (operand >= 0 && instruction.varies) steps[operand].is_broadcast = !code[operand].varies;
    }
  }

  for (int at = static_cast<int>(steps.size()), next = at; at-- > 0;) {
    steps[at].next = next;
    if (code[at].op != idle) next = at;
  }

  std::vector<int> last = structure.last_uses();
  const auto keep = [&](const std::array<int, 2>& values) {
    for (const int value : values) {
      if (value < 0) continue;
      results.push_back(value);
      last[value] = static_cast<int>(steps.size());
      steps[value].is_broadcast = !code[value].varies;
    }
  };
  for (const formula::Store& store : this->stores) {
    keep(store.values);
    stored_parts += formula::part_count(pass.streams[store.stream].type);
  }
  for (const formula::Reducer& reducer : reducers) keep(reducer.values);

  std::vector<int> unused;
  std::vector<std::vector<int>> freed_after(steps.size() + 1);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    // Constants and uniforms are filled in once, so no other value may ever use their registers.
    const bool is_fixed = code[at].op <= Op::uniform;
    if (adds_in_place(code, code[at])) {
      steps[at].place = steps[code[at].operands[0]].place;
    } else {
      if (is_fixed || unused.empty()) unused.push_back(registers++);
      steps[at].place = unused.back();
      unused.pop_back();
      if (!is_fixed) freed_after[last[at]].push_back(steps[at].place);
    }
    unused.insert(unused.end(), freed_after[at].begin(), freed_after[at].end());
  }
}

}  // namespace graft::cpu
