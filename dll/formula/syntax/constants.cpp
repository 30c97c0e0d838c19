// Chooses the sizes and integers that are compiled in. A vector's size must be. So should the bounds of a short loop
// whose counter subscripts a vector or steps over a stencil: unrolled, the one stays in registers and the other shares
// its loads. All else is read at each run, and compiles nothing when it changes.
#include <algorithm>

#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Role = Symbol::Role;

class Chooser {
 public:
  explicit Chooser(Syntax& syntax)
      : syntax_(syntax), definitions_(syntax.symbols.size()), fixed_(syntax.symbols.size()) {
    for (Statement& statement : syntax.statements) {
      if (statement.symbol >= 0) definitions_[statement.symbol].push_back(&statement);
    }
  }

  void run() {
    for (const Statement& statement : syntax_.statements) {
      if (statement.kind == Statement::Kind::assign) look_at_subscripts(statement.symbol, statement.subscripts);
    }
    for (const Node& node : syntax_.nodes) {
      if (node.kind == Node::Kind::sample) look_at_subscripts(node.symbol, node.operands);
      if (node.kind == Node::Kind::sample && is_stencil(node)) fix(node.operands, longest_unrolled, Only::counters);
      if (node.kind == Node::Kind::call && (node.word == "zeros" || node.word == "eye"))
        fix(node.operands, largest_tensor, Only::anything);
    }
    for (const Node& node : syntax_.nodes) {
      if (node.kind != Node::Kind::sample || !is_table_of_weights(node)) continue;
      for (int axis = 0; axis < std::ssize(node.operands); ++axis) fix_size(node.symbol, axis, longest_unrolled);
    }
  }

 private:
  enum class Only { anything, counters };

  void look_at_subscripts(int symbol, const std::vector<int>& subscripts) {
    if (syntax_.symbols[symbol].role != Role::external) return fix(subscripts, longest_unrolled, Only::counters);
    for (int axis = 0; axis < std::ssize(subscripts); ++axis) {
      if (syntax_.nodes[subscripts[axis]].kind == Node::Kind::whole_axis) fix_size(symbol, axis, largest_tensor);
    }
  }

  // The names that an expression adds up, through locals that are assigned once.
  struct Terms {
    int indices = 0, counters = 0, unrolled = 0;
    bool has_others = false;
  };

  Terms terms_of(int root) const {
    Terms terms;
    std::vector<int> pending{root};
    for (int visits = 0; !pending.empty(); ++visits) {
      const Node& node = syntax_.nodes[pending.back()];
      pending.pop_back();
      if (visits > 64) return {.has_others = true};
      if (node.kind == Node::Kind::name) {
        const Symbol& symbol = syntax_.symbols[node.symbol];
        const std::vector<Statement*>& definitions = definitions_[node.symbol];
        terms.indices += symbol.role == Role::index;
        terms.counters += symbol.role == Role::counter;
        terms.unrolled += symbol.role == Role::counter && definitions[0]->worth_unrolling;
        if (symbol.role == Role::local && definitions.size() == 1) pending.push_back(definitions[0]->value);
        terms.has_others |= symbol.role == Role::local && definitions.size() > 1;
      } else if (node.kind == Node::Kind::call && (node.word == "+" || node.word == "-" || node.word == "//")) {
        pending.insert(pending.end(), node.operands.begin(), node.operands.end());
      } else {
        terms.has_others |= node.kind != Node::Kind::integer && node.kind != Node::Kind::size;
      }
    }
    return terms;
  }

  bool is_stencil(const Node& node) const {
    const auto steps = [&](int subscript) {
      const Terms terms = terms_of(subscript);
      return terms.indices == 1 && terms.counters == 1 && !terms.has_others;
    };
    return node.sampling <= Sampling::nearest && std::ranges::count_if(node.operands, steps) >= 2;
  }

  bool is_table_of_weights(const Node& node) const {
    return syntax_.symbols[node.symbol].role == Role::external &&
           std::ranges::all_of(node.operands, [&](int subscript) {
             const Terms terms = terms_of(subscript);
             return terms.indices == 0 && terms.unrolled == 1 && !terms.has_others;
           });
  }

  void fix_size(int symbol, int axis, i64 largest) {
    std::vector<Symbol::FixedSize>& sizes = syntax_.symbols[symbol].fixed_sizes;
    if (std::ranges::count(sizes, Symbol::FixedSize{axis, largest}) == 0) sizes.push_back({axis, largest});
  }

  void fix_size(const Node& size, i64 largest) {
    const Node& axis = syntax_.nodes[size.operands[0]];
    if (axis.kind == Node::Kind::integer) return fix_size(size.symbol, saturate<i32>(axis.integer), largest);
    for (int any = 0; any < max_rank; ++any) fix_size(size.symbol, any, largest);
  }

  // Follows expressions back to what they are computed from. A loop that is reached is unrolled, if it can be.
  void fix(const std::vector<int>& roots, i64 largest, Only only) {
    std::vector<std::pair<int, Only>> pending;
    for (const int root : roots) pending.emplace_back(root, only);
    while (!pending.empty()) {
      const auto [at, wanted] = pending.back();
      pending.pop_back();
      const Node& node = syntax_.nodes[at];
      if (node.kind == Node::Kind::size && wanted == Only::anything) fix_size(node, largest);
      if (node.kind == Node::Kind::call) {
        for (const int operand : node.operands) pending.emplace_back(operand, wanted);
      }
      if (node.kind != Node::Kind::name && node.kind != Node::Kind::returned) continue;
      Symbol& symbol = syntax_.symbols[node.symbol];
      i64& fixed = fixed_[node.symbol][static_cast<int>(wanted)];
      if (std::exchange(fixed, std::max(fixed, largest)) >= largest) continue;
      if (wanted == Only::anything) symbol.fixed_up_to = fixed;
      for (Statement* definition : definitions_[node.symbol]) {
        const bool is_loop = definition->kind == Statement::Kind::loop;
        if (definition->value < 0 || (is_loop && (definition->running >= 0 || definition->most_rounds >= 0))) continue;
        definition->worth_unrolling = is_loop;
        pending.emplace_back(definition->value, is_loop ? Only::anything : wanted);
        if (is_loop) pending.emplace_back(definition->limit, Only::anything);
      }
    }
  }

  Syntax& syntax_;
  std::vector<std::vector<Statement*>> definitions_;  // by symbol
  std::vector<std::array<i64, 2>> fixed_;             // by symbol and Only: how far it has been followed
};

}  // namespace

void choose_constants(Syntax& syntax) { Chooser(syntax).run(); }

}  // namespace graft::formula
