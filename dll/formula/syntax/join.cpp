// A part's outputs become locals, and what it would have stored is passed on as a Node::Kind::stored.
#include "formula/syntax/join.h"

namespace graft::formula {
namespace {

class Joiner {
 public:
  Joiner(int names, int results, const Dims& domain) {
    whole_.externals = names;
    whole_.symbols.resize(names, {Symbol::Role::external, "#"});
    whole_.symbols.resize(names + results, {Symbol::Role::local, "#"});
    whole_.reads_old_outputs = false;
    whole_.joined_over = domain;
  }

  void add(const JoinedPart& part) {
    const Syntax& syntax = *part.syntax;
    whole_.has_reductions |= syntax.has_reductions;
    declare(part);
    const auto first_node = static_cast<int>(whole_.nodes.size());
    const auto first_statement = static_cast<int>(whole_.statements.size());
    for (Statement statement : syntax.statements) {
      for (int at = statement.first_node; at < statement.end_node; ++at) add_node(part, syntax.nodes[at], first_node);
      if (statement.kind == Statement::Kind::assign && statement.symbol < syntax.externals) {
        is_assigned_[statement.symbol] = true;
        statement.subscripts.clear();
      }
      rename(statement);
      move(statement, first_node, first_statement);
      statement.is_single = syntax.is_single;
      whole_.statements.push_back(std::move(statement));
    }
    for (int name = 0; name < syntax.externals; ++name) {
      const Link& link = part.links[name];
      if (link.result >= 0) pass_on(own_[name], link.type, whole_.externals + link.result);
      if (link.output >= 0 && own_[name] != link.output) pass_on(own_[name], link.type, link.output);
    }
  }

  Syntax finish() { return std::move(whole_); }

 private:
  int new_symbol(Symbol symbol) {
    whole_.symbols.push_back(std::move(symbol));
    return static_cast<int>(whole_.symbols.size()) - 1;
  }

  void declare(const JoinedPart& part) {
    own_.clear();
    is_assigned_.assign(part.links.size(), false);
    for (std::size_t name = 0; name < part.links.size(); ++name) {
      const Symbol& symbol = part.syntax->symbols[name];
      const Link& link = part.links[name];
      if (link.input >= 0) declare_input(symbol, whole_.symbols[link.input]);
      if (link.output >= 0) {
        Symbol& output = whole_.symbols[link.output];
        output.is_output = true;
        output.is_reduced = symbol.is_reduced;
        output.is_read_back = symbol.is_reduced && (symbol.is_read_back || link.result >= 0);
        output.collapsed_axes = link.collapsed_axes;
      }
      // A reduction stores its own result.
      const bool stays_output = link.output >= 0 && symbol.is_reduced;
      own_.push_back(stays_output ? link.output : symbol.is_output ? new_symbol({Symbol::Role::local, "#"}) : -1);
    }
    for (const Symbol& symbol : std::span(part.syntax->symbols).subspan(part.links.size()))
      own_.push_back(new_symbol(symbol));
  }

  static void declare_input(const Symbol& own, Symbol& input) {
    input.is_input = true;
    input.read_whole |= own.read_whole;
    input.read_at_own_index = own.read_at_own_index;
    input.read_elsewhere = own.read_elsewhere;
    input.needs_array = own.needs_array;
    input.fixed_sizes = own.fixed_sizes;
    input.fixed_up_to = own.fixed_up_to;
  }

  void add_node(const JoinedPart& part, Node node, int first_node) {
    for (int& operand : node.operands) operand += first_node;
    if (node.fill >= 0) node.fill += first_node;
    if (node.symbol >= std::ssize(part.links)) {
      node.symbol = own_[node.symbol];
    } else if (node.symbol >= 0) {
      const Link& link = part.links[node.symbol];
      const bool is_own = is_assigned_[node.symbol] && node.kind != Node::Kind::size;
      node.symbol = is_own ? own_[node.symbol] : link.passed >= 0 ? whole_.externals + link.passed : link.input;
      if ((is_own || link.passed >= 0) && node.kind == Node::Kind::sample)
        node = {.kind = Node::Kind::name, .place = node.place, .symbol = node.symbol};
    }
    whole_.nodes.push_back(std::move(node));
  }

  void rename(Statement& statement) {
    const auto rename_one = [&](int& symbol) { symbol = symbol < 0 ? symbol : own_[symbol]; };
    rename_one(statement.symbol);
    rename_one(statement.running);
    std::ranges::for_each(statement.carried, rename_one);
    if (statement.kind != Statement::Kind::over) return;
    statement.kind = Statement::Kind::let;  // The whole has its domain already.
    statement.symbol = new_symbol({Symbol::Role::local, "#"});
  }

  static void move(Statement& statement, int first_node, int first_statement) {
    for (int* node :
         {&statement.first_node, &statement.end_node, &statement.value, &statement.limit, &statement.most_rounds})
      *node += *node < 0 ? 0 : first_node;
    for (int& node : statement.subscripts) node += first_node;
    if (statement.end >= 0) statement.end += first_statement;
  }

  void pass_on(int from, Type type, int to) {
    const auto name = static_cast<int>(whole_.nodes.size());
    whole_.nodes.push_back({.kind = Node::Kind::name, .symbol = from});
    whole_.nodes.push_back({.kind = Node::Kind::stored, .operands = {name}, .integer = static_cast<i64>(type)});
    whole_.statements.push_back({.kind = to < whole_.externals ? Statement::Kind::assign : Statement::Kind::let,
                                 .symbol = to,
                                 .first_node = name,
                                 .end_node = name + 2,
                                 .value = name + 1,
                                 .is_single = false});
  }

  Syntax whole_;
  std::vector<int> own_;           // by the part's symbol: the one that it assigns in the whole
  std::vector<bool> is_assigned_;  // by the part's name
};

}  // namespace

bool can_be_joined(const Syntax& syntax) {
  const auto is_plain = [](const Symbol& name) {
    return !name.is_differentiated_by && !name.is_conditional && name.writing == Symbol::Writing::whole &&
           std::ranges::is_sorted(name.index_axes);
  };
  // Where an output is an input too, it must be clear which reads see the old value.
  std::vector<bool> is_settled(syntax.externals);
  int depth = 0;
  for (const Statement& it : syntax.statements) {
    using Kind = Statement::Kind;
    depth += it.kind == Kind::loop || it.kind == Kind::branch || it.kind == Kind::call ? 1
             : it.kind == Kind::end                                                    ? -1
                                                                                       : 0;
    if (it.kind != Kind::assign || it.symbol >= syntax.externals || is_settled[it.symbol]) continue;
    if (syntax.symbols[it.symbol].is_input && (depth > 0 || it.update != Statement::Update::none)) return false;
    is_settled[it.symbol] = true;
  }
  return std::ranges::all_of(syntax.symbols, is_plain);
}

Syntax join(std::span<const JoinedPart> parts, int names, int results, const Dims& domain) {
  Joiner joiner(names, results, domain);
  for (const JoinedPart& part : parts) joiner.add(part);
  return joiner.finish();
}

}  // namespace graft::formula
