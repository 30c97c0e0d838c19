#include "cpu/formulas/running_sums.h"

#include <algorithm>

#include "formula/graph/structure.h"

namespace graft::cpu {

formula::Code with_sums_in_place(formula::Code code) {
  using formula::Op;
  const std::vector<int> block = formula::Structure(code).block;
  std::vector<std::vector<int>> users(code.size());
  for (int at = 0; at < std::ssize(code); ++at) {
    for (const int operand : code[at].operands) {
      if (operand >= 0) users[operand].push_back(at);
    }
  }
  for (int write = 0; write < std::ssize(code); ++write) {
    const auto [variable, sum, mask] = code[write].operands;
    if (code[write].op != Op::write || mask >= 0 || block[write] < 0 || !is_real(code[write].type)) continue;
    const auto is_only_for_this = [&](int at, Op op) {
      return code[at].op == op && users[at].size() == 1 && block[at] == block[write] && code[at].varies;
    };
    if (!is_only_for_this(sum, Op::add)) continue;
    const int read = code[sum].operands[0], addend = code[sum].operands[1];
    const auto lies_between = [&](int user) { return user > read && user < write; };
    if (!is_only_for_this(read, Op::read) || code[read].operands[0] != variable ||
        std::ranges::any_of(users[variable], lies_between)) {
      continue;
    }
    const auto drop = [&](int at) { code[at] = {.op = idle, .type = code[at].type}; };
    code[sum].operands[0] = variable;
    if (is_only_for_this(addend, Op::multiply)) {
      code[sum].op = Op::multiply_add;
      code[sum].operands = {variable, code[addend].operands[0], code[addend].operands[1]};
      drop(addend);
    }
    drop(read);
    drop(write);
  }
  return code;
}

}  // namespace graft::cpu
