// Decides what each name is: an input, an output, a local, a loop counter or an index.
#include <algorithm>
#include <map>

#include "core/dims.h"
#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Role = Symbol::Role;

class Resolver {
 public:
  explicit Resolver(Syntax& syntax) : syntax_(syntax), symbols_(syntax.symbols) {}

  void run() {
    declare_indices();
    for (Statement& statement : syntax_.statements) {
      for (int node = statement.first_node; node < statement.end_node; ++node) read(syntax_.nodes[node]);
      resolve(statement);
    }
    if (std::ranges::none_of(symbols_, &Symbol::is_output))
      fail_at({}, "the formula has no output: assign one without `let`");
    put_externals_first();
  }

 private:
  struct Scope {
    Statement* loop;
    std::map<std::string, int> symbols;
  };

  int declare(Role role, const std::string& name, Scope& scope) {
    symbols_.push_back({role, name});
    return scope.symbols[name] = static_cast<int>(symbols_.size()) - 1;
  }

  // The symbol, or -1, and the depth of its scope.
  std::pair<int, std::size_t> find(const std::string& name) const {
    for (std::size_t depth = scopes_.size(); depth-- > 0;) {
      if (const auto found = scopes_[depth].symbols.find(name); found != scopes_[depth].symbols.end())
        return {found->second, depth};
    }
    return {-1, 0};
  }

  int find_or_external(const std::string& name, Place place) {
    if (const int symbol = find(name).first; symbol >= 0) return symbol;
    if (std::ranges::count(expired_, name) != 0) fail_at(place, "{} was made inside a loop, and ends with it", name);
    if (++syntax_.externals > most_arrays + most_numbers) {
      fail(Status::limit, "too many names: a formula may have {} arrays and {} numbers", most_arrays, most_numbers);
    }
    return declare(Role::external, name, scopes_.front());
  }

  void declare_indices() {
    for (const Statement& statement : syntax_.statements) {
      if (statement.indices.empty() || statement.indices == indices_) continue;
      if (!indices_.empty())
        fail_at(statement.place, "all subscripted outputs must use the same indices, in the same order");
      if (statement.indices.size() > max_rank) fail_at(statement.place, "an output has at most {} indices", max_rank);
      indices_ = statement.indices;
      for (const std::string& index : indices_) {
        if (find(index).first >= 0) fail_at(statement.place, "the index {} comes twice", index);
        symbols_[declare(Role::index, index, scopes_.front())].axis = syntax_.index_count++;
      }
    }
  }

  void read(Node& node) {
    if (node.kind != Node::Kind::name && node.kind != Node::Kind::sample && node.kind != Node::Kind::size) return;
    node.symbol = find_or_external(node.word, node.place);
    Symbol& symbol = symbols_[node.symbol];
    if (symbol.is_reduced)
      fail_at(node.place, "{} is a reduction's result, which only a second formula can read", node.word);
    if (node.kind == Node::Kind::name) {
      if (symbol.role == Role::external && !symbol.is_output) symbol.is_input = symbol.read_whole = true;
      return;
    }
    if (symbol.role != Role::external) fail_at(node.place, "{} is not an array, but a single value", node.word);
    symbol.is_input = symbol.needs_array = true;
    if (node.kind == Node::Kind::size) return;
    if (symbol.is_output)
      fail_at(node.place, "{} is subscripted after it is assigned: use a second formula", node.word);
    node.at_own_index =
        node.sampling == Sampling::subscript &&
        std::ranges::equal(node.operands, indices_, [&](int operand, const std::string& index) {
          return syntax_.nodes[operand].kind == Node::Kind::name && syntax_.nodes[operand].word == index;
        });
    (node.at_own_index ? symbol.read_at_own_index : symbol.read_elsewhere) = true;
  }

  void resolve(Statement& statement) {
    if (statement.kind == Statement::Kind::end_loop) {
      for (const auto& [name, symbol] : scopes_.back().symbols) expired_.push_back(name);
      scopes_.pop_back();
      return;
    }
    const int known = find(statement.target).first;
    if (known >= 0 && (symbols_[known].role == Role::index || symbols_[known].role == Role::counter)) {
      fail_at(statement.place, "{} is an index or a loop's counter, and cannot be assigned", statement.target);
    }
    if (statement.kind == Statement::Kind::assign || statement.kind == Statement::Kind::reduce)
      return assign(statement);
    if (known >= 0 && symbols_[known].is_output) fail_at(statement.place, "{} is already an output", statement.target);
    if (statement.kind == Statement::Kind::loop) scopes_.push_back({&statement, {}});
    statement.symbol = declare(statement.kind == Statement::Kind::loop ? Role::counter : Role::local, statement.target,
                               scopes_.back());
  }

  void assign(Statement& statement) {
    statement.symbol = find_or_external(statement.target, statement.place);
    Symbol& symbol = symbols_[statement.symbol];
    const bool reduces = statement.kind == Statement::Kind::reduce;
    if (reduces && scopes_.size() > 1) fail_at(statement.place, "a reduction cannot stand inside a loop");
    if (symbol.is_reduced || (reduces && (symbol.role != Role::external || symbol.is_input || symbol.is_output))) {
      fail_at(statement.place, "a reduction's result needs a name of its own, but {} is used twice", statement.target);
    }
    if (!statement.indices.empty() && (reduces || symbol.role != Role::external)) {
      fail_at(statement.place, "{} cannot have subscripts: it is a {}", statement.target,
              reduces ? "reduction" : "local");
    }
    symbol.is_output = symbol.role == Role::external;
    symbol.is_reduced = reduces;
    symbol.is_subscripted_output |= !statement.indices.empty();
    for (std::size_t depth = find(statement.target).second + 1; depth < scopes_.size(); ++depth) {
      std::vector<int>& carried = scopes_[depth].loop->carried;
      if (std::ranges::count(carried, statement.symbol) == 0) carried.push_back(statement.symbol);
    }
  }

  // So that a formula's bindings are indexed by symbol.
  void put_externals_first() {
    std::vector<int> moved_to;
    int external = 0;
    int other = syntax_.externals;
    for (const Symbol& symbol : symbols_) moved_to.push_back(symbol.role == Role::external ? external++ : other++);
    std::vector<Symbol> ordered(symbols_.size());
    for (std::size_t at = 0; at < ordered.size(); ++at) ordered[moved_to[at]] = std::move(symbols_[at]);
    symbols_ = std::move(ordered);
    const auto move = [&](int& symbol) { symbol = symbol < 0 ? symbol : moved_to[symbol]; };
    for (Node& node : syntax_.nodes) move(node.symbol);
    for (Statement& statement : syntax_.statements) {
      move(statement.symbol);
      std::ranges::for_each(statement.carried, move);
    }
  }

  Syntax& syntax_;
  std::vector<Symbol>& symbols_;
  std::vector<Scope> scopes_{1};
  std::vector<std::string> indices_, expired_;
};

}  // namespace

void resolve_names(Syntax& syntax) { Resolver(syntax).run(); }

}  // namespace graft::formula
