// Decides what each name is: an input, an output, a local, a loop counter or an index.
#include <algorithm>
#include <map>
#include <set>

#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Kind = Statement::Kind;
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
    Statement* opening = nullptr;
    std::map<std::string, int> symbols = {};
  };

  int declare(Role role, const std::string& name, Scope& scope) {
    symbols_.push_back({role, name});
    depths_.push_back(&scope - scopes_.data());
    return scope.symbols[name] = static_cast<int>(symbols_.size()) - 1;
  }

  // The symbol, or -1. A function sees nothing outside itself.
  int find(const std::string& name) const {
    for (std::size_t depth = scopes_.size(); depth-- > calls_.back();) {
      if (const auto found = scopes_[depth].symbols.find(name); found != scopes_[depth].symbols.end())
        return found->second;
    }
    return -1;
  }

  int find_or_external(const std::string& name, Place place) {
    if (const int symbol = find(name); symbol >= 0) return symbol;
    if (calls_.size() > 1) {
      fail_at(place, "{0} sees only its arguments and its own locals, but not {1}: pass it, or write let {1}",
              scopes_[calls_.back()].opening->target, name);
    }
    if (const auto found = expired_.find(name); found != expired_.end())
      fail_at(place, "{} was made inside {}, and ends with it", name, found->second == Kind::loop ? "a loop" : "an if");
    if (++syntax_.externals > most_arrays + most_numbers) {
      fail(Status::limit, "too many names: a formula may have {} arrays and {} numbers", most_arrays, most_numbers);
    }
    return declare(Role::external, name, scopes_.front());
  }

  void declare_index(const std::string& name, Place place) {
    if (find(name) >= 0) fail_at(place, "the index {} comes twice", name);
    if (syntax_.index_count == max_rank) fail_at(place, "a formula has at most {} indices", max_rank);
    symbols_[declare(Role::index, name, scopes_.front())].axis = syntax_.index_count++;
  }

  // Indices hold throughout the text. Without `over`, they are the undeclared names among an output's subscripts.
  void declare_indices() {
    std::set<std::string> declared;
    std::vector<const Statement*> writes;
    std::vector<bool> in_call{false};
    for (const Statement& statement : syntax_.statements) {
      const Kind kind = statement.kind;
      if (kind == Kind::over) declare_index(statement.target, statement.place);
      if (!in_call.back() && (kind == Kind::let || kind == Kind::loop)) declared.insert(statement.target);
      if (!in_call.back() && kind == Kind::assign && !declared.contains(statement.target)) writes.push_back(&statement);
      if (kind == Kind::loop || kind == Kind::branch || kind == Kind::call)
        in_call.push_back(in_call.back() || kind == Kind::call);
      if (kind == Kind::end) in_call.pop_back();
    }
    for (const Statement* write : writes) {
      std::vector<std::string> names;
      for (const int subscript : write->subscripts) {
        const Node& node = syntax_.nodes[subscript];
        if (node.kind == Node::Kind::name && !declared.contains(node.word)) names.push_back(node.word);
      }
      check_indices(names, write->place);
    }
  }

  void check_indices(const std::vector<std::string>& names, Place place) {
    if (!syntax_.has_over && syntax_.index_count == 0) {
      for (const std::string& name : names) declare_index(name, place);
    }
    const auto unknown = std::ranges::find_if(names, [&](const std::string& name) { return find(name) < 0; });
    if (syntax_.has_over && unknown != names.end()) {
      fail_at(place, "{0} is not an index of over: to write where its value says, write let place = {0}", *unknown);
    }
    if (!syntax_.has_over && !names.empty() && (unknown != names.end() || std::ssize(names) != syntax_.index_count)) {
      fail_at(place, "all subscripted outputs must use the same indices, unless over names them");
    }
  }

  void read(Node& node) {
    switch (node.kind) {
      case Node::Kind::name:
      case Node::Kind::alias:
      case Node::Kind::sample:
      case Node::Kind::size: node.symbol = find_or_external(node.word, node.place); break;
      case Node::Kind::returned: node.symbol = syntax_.statements[node.integer].symbol; break;
      case Node::Kind::reduction: syntax_.has_reductions = true; break;
      case Node::Kind::derivative: differentiate_by(syntax_.nodes[node.operands[1]]); break;
      default: break;
    }
  }

  void differentiate_by(const Node& name) {
    Symbol& symbol = symbols_[name.symbol];
    if (symbol.role == Role::index || symbol.role == Role::counter) {
      fail_at(name.place, "{0} only counts: differentiate by a local, as in let position = {0}", name.word);
    }
    symbol.is_differentiated_by = true;
  }

  void resolve(Statement& statement) {
    switch (statement.kind) {
      case Kind::let: return declare_target(Role::local, statement);
      case Kind::assign: return assign(statement);
      case Kind::loop:
        if (!statement.running_flag.empty()) statement.running = find(statement.running_flag);
        open(statement);
        if (statement.running >= 0) carry(statement.running);
        return declare_target(Role::counter, statement);
      case Kind::branch: return open(statement);
      case Kind::otherwise: close(statement); return open(statement);
      case Kind::call: return call(statement);
      case Kind::end: return close(statement);
      default: return;
    }
  }

  void open(Statement& statement) {
    if (std::ssize(scopes_) > deepest_blocks) {
      at_place(statement.place, [] {
        fail(Status::limit, "blocks may be {} deep, and each else if, call and early exit adds one", deepest_blocks);
      });
    }
    scopes_.push_back({&statement});
  }

  void close(const Statement& statement) {
    Statement& opening = *scopes_.back().opening;
    opening.end = static_cast<int>(&statement - syntax_.statements.data());
    if (calls_.size() == 1) {
      for (const auto& [name, symbol] : scopes_.back().symbols) expired_[name] = opening.kind;
    }
    if (opening.kind == Kind::call) calls_.pop_back();
    scopes_.pop_back();
  }

  void call(Statement& statement) {
    open(statement);
    calls_.push_back(scopes_.size() - 1);
    for (std::size_t at = 0; at < statement.parameters.size(); ++at) {
      scopes_.back().symbols[statement.parameters[at]] = syntax_.nodes[statement.subscripts[at]].symbol;
    }
    statement.symbol = declare(Role::local, std::string(result_name), scopes_.back());
    symbols_.back().name = "the result of " + statement.target;
  }

  void check_assignable(int symbol, const Statement& statement) const {
    if (symbol >= 0 && (symbols_[symbol].role == Role::index || symbols_[symbol].role == Role::counter)) {
      fail_at(statement.place, "{} is an index or a loop's counter, and cannot be assigned", statement.target);
    }
  }

  void declare_target(Role role, Statement& statement) {
    if (const int known = find(statement.target); known >= 0 && depths_[known] >= calls_.back()) {
      check_assignable(known, statement);
      if (symbols_[known].is_output) fail_at(statement.place, "{} is already an output", statement.target);
    }
    statement.symbol = declare(role, statement.target, scopes_.back());
  }

  void assign(Statement& statement) {
    statement.symbol = find_or_external(statement.target, statement.place);
    check_assignable(statement.symbol, statement);
    Symbol& symbol = symbols_[statement.symbol];
    symbol.is_output = symbol.role == Role::external;
    symbol.place = statement.place;
    carry(statement.symbol);
  }

  void carry(int symbol) {
    for (std::size_t depth = scopes_.size() - 1; depth > depths_[symbol]; --depth) {
      std::vector<int>& carried = scopes_[depth].opening->carried;
      if (std::ranges::count(carried, symbol) != 0) return;
      carried.push_back(symbol);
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
      move(statement.running);
      std::ranges::for_each(statement.carried, move);
    }
  }

  Syntax& syntax_;
  std::vector<Symbol>& symbols_;
  std::vector<std::size_t> depths_;  // of each symbol's scope
  std::vector<Scope> scopes_{1};
  std::vector<std::size_t> calls_{0};  // the scopes at which a search stops
  std::map<std::string, Kind> expired_;
};

}  // namespace

void resolve_names(Syntax& syntax) { Resolver(syntax).run(); }

}  // namespace graft::formula
