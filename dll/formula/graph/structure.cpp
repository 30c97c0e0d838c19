#include "formula/graph/structure.h"

#include <algorithm>

namespace graft::formula {

Structure::Structure(const Code& code) : code(code), block(code.size()), end(code.size(), -1), writers(code.size()) {
  int open = -1;
  for (int at = 0; at < std::ssize(code); ++at) {
    const Instruction& instruction = code[at];
    block[at] = open;
    if (opens_block(instruction.op)) open = at;
    if (instruction.op == Op::end) {
      end[open] = at;
      open = block[open];
    }
    if (instruction.op == Op::write || instruction.op == Op::enter) writers[instruction.operands[0]].push_back(at);
    if (uses_gathered(instruction.op)) puts.resize(std::max<std::size_t>(puts.size(), instruction.source + 1));
    if (instruction.op == Op::put) puts[instruction.source].push_back(at);
  }
}

std::vector<bool> Structure::needed_by(std::vector<int> roots, const std::function<bool(int)>& stops) const {
  std::vector<bool> needed(code.size());
  std::vector<bool> fetched(puts.size());
  const auto add = [&](const auto& more) { roots.insert(roots.end(), more.begin(), more.end()); };
  while (!roots.empty()) {
    const int at = roots.back();
    roots.pop_back();
    if (at < 0 || needed[at]) continue;
    needed[at] = true;
    if (stops && stops(at)) continue;
    add(code[at].operands);
    add(std::array{block[at], end[at]});
    add(writers[at]);
    if (code[at].op != Op::fetch || fetched[code[at].source]) continue;
    fetched[code[at].source] = true;
    add(puts[code[at].source]);
  }
  return needed;
}

std::vector<int> Structure::last_uses() const {
  std::vector<int> last(code.size());
  std::vector<int> open_loops;
  for (int at = 0; at < std::ssize(code); ++at) {
    last[at] = at;
    if (code[at].op == Op::loop) open_loops.push_back(at);
    for (const int operand : code[at].operands) {
      if (operand < 0) continue;
      const auto entered = std::ranges::upper_bound(open_loops, operand);
      last[operand] = std::max(last[operand], entered == open_loops.end() ? at : end[*entered]);
    }
    if (!open_loops.empty() && end[open_loops.back()] == at) open_loops.pop_back();
  }
  return last;
}

}  // namespace graft::formula
