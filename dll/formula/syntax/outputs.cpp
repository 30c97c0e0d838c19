// Decides how each output is written, and what reading an external name means.
#include <algorithm>
#include <bitset>

#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Kind = Statement::Kind;
using Update = Statement::Update;
using Writing = Symbol::Writing;
using Names = std::bitset<most_arrays + most_numbers>;

class Classifier {
 public:
  explicit Classifier(Syntax& syntax) : syntax_(syntax), uses_(syntax.externals) {}

  void run() {
    for (const Statement& statement : syntax_.statements) {
      if (assigns_output(statement)) note_write(statement);
    }
    for (const Statement& statement : syntax_.statements) {
      for (int node = statement.first_node; node < statement.end_node; ++node) note_late_read(syntax_.nodes[node]);
      if (assigns_output(statement)) assigned_[statement.symbol] = true;
    }
    assigned_ = {};
    for (const Statement& statement : syntax_.statements) {
      for (int node = statement.first_node; node < statement.end_node; ++node) read(syntax_.nodes[node]);
      follow(statement);
    }
    for (int at = 0; at < syntax_.externals; ++at) finish(at);
  }

 private:
  struct Uses {
    int writes = 0;
    const Statement* plain_write = nullptr;
    const Node *backward_read = nullptr, *stale_read = nullptr;
    bool reads_forward = false;
  };

  // The outputs that every path so far has assigned.
  struct Block {
    const Statement* opening;
    Names at_start, after_first_half = {};
  };

  bool is_external(int symbol) const { return symbol >= 0 && symbol < syntax_.externals; }
  bool assigns_output(const Statement& it) const { return it.kind == Kind::assign && is_external(it.symbol); }

  // Where each index stands plainly among these subscripts; nothing if one does not.
  std::optional<Dims> index_axes(const std::vector<int>& subscripts) const {
    Dims axes = Dims::filled(syntax_.index_count, -1);
    for (auto axis = std::ssize(subscripts); axis-- > 0;) {
      const Node& node = syntax_.nodes[subscripts[axis]];
      if (node.kind == Node::Kind::name && syntax_.symbols[node.symbol].axis >= 0)
        axes[syntax_.symbols[node.symbol].axis] = axis;
    }
    return std::ranges::count(axes, -1) == 0 ? std::optional(axes) : std::nullopt;
  }

  void note_write(const Statement& write) {
    Symbol& symbol = syntax_.symbols[write.symbol];
    Uses& uses = uses_[write.symbol];
    const Update update = write.update == Update::subtract ? Update::add : write.update;
    symbol.has_mixed_updates |= uses.writes++ > 0 && update != symbol.update;
    symbol.update = update;
    if (write.subscripts.empty()) {
      uses.plain_write = &write;
      return;
    }
    const auto count = static_cast<int>(write.subscripts.size());
    if (count > max_rank) fail_at(write.place, "an output has at most {} indices", max_rank);
    const std::optional<Dims> axes = index_axes(write.subscripts);
    if (!std::exchange(symbol.is_subscripted_output, true)) {
      symbol.subscript_count = count;
      symbol.index_axes = axes.value_or(Dims());
      if (count > syntax_.index_count) symbol.writing = Writing::owned;
    }
    if (count != symbol.subscript_count)
      fail_at(write.place, "{} has {} subscripts here, but {} before", symbol.name, count, symbol.subscript_count);
    if (axes != symbol.index_axes) symbol.writing = Writing::scattered;
    if (!is_plain(symbol)) syntax_.reads_old_outputs = false;
  }

  // Whether its elements lie as the domain's do.
  static bool is_plain(const Symbol& symbol) {
    return symbol.writing == Writing::whole && std::ranges::is_sorted(symbol.index_axes);
  }

  // Release 1.0 refused this, so it too makes the text a later one.
  void note_late_read(const Node& node) {
    if (node.kind == Node::Kind::sample && is_external(node.symbol) && assigned_[node.symbol])
      syntax_.reads_old_outputs = false;
  }

  void read(Node& node) {
    if (!is_external(node.symbol) || node.kind == Node::Kind::alias) return;
    Symbol& symbol = syntax_.symbols[node.symbol];
    if (node.kind == Node::Kind::name) return read_whole(node.symbol, node.place);
    symbol.needs_array = true;
    if (node.kind == Node::Kind::size) {
      symbol.is_input = true;
      return;
    }
    const std::optional<Dims> axes = node.sampling == Sampling::subscript ? index_axes(node.operands) : std::nullopt;
    if (symbol.is_output && !syntax_.reads_old_outputs) return read_back(node, axes);
    node.at_own_index = axes && std::ssize(node.operands) == syntax_.index_count && std::ranges::is_sorted(*axes);
    (node.at_own_index ? symbol.read_at_own_index : symbol.read_elsewhere) = true;
    symbol.is_input = true;
    if (symbol.is_output) note_old_read(node);
  }

  void read_whole(int at, Place place) {
    Symbol& symbol = syntax_.symbols[at];
    if (!is_plain(symbol)) fail_at(place, "{} is written by subscripts, so it cannot be read whole", symbol.name);
    symbol.is_read_back |= assigned_[at];
    if (!assigned_[at]) symbol.is_input = symbol.read_whole = true;
  }

  void read_back(const Node& node, const std::optional<Dims>& axes) {
    Symbol& symbol = syntax_.symbols[node.symbol];
    const bool is_own = symbol.is_subscripted_output
                            ? axes == symbol.index_axes && std::ssize(node.operands) == symbol.subscript_count
                            : axes && std::ssize(node.operands) == syntax_.index_count && std::ranges::is_sorted(*axes);
    if (symbol.writing == Writing::scattered)
      fail_at(node.place, "{} is scattered to, so only a second formula can read it", symbol.name);
    if (!is_own) {
      fail_at(node.place,
              "{} is {}, so it can be read only where each element writes it: for a recurrence, loop along that "
              "axis; for its old values, bind the array to a second name",
              symbol.name, assigned_[node.symbol] ? "subscripted after it is assigned" : "an output");
    }
    symbol.is_read_back = true;
    symbol.is_input |= !assigned_[node.symbol];
  }

  void note_old_read(const Node& node) {
    Uses& uses = uses_[node.symbol];
    const auto assigns_it = [&](const Block& block) { return std::ranges::count(block.opening->carried, node.symbol); };
    if (node.at_own_index && std::ranges::any_of(blocks_, assigns_it)) uses.stale_read = &node;
    for (const int operand : node.operands) {
      const Node& subscript = syntax_.nodes[operand];
      if (subscript.kind != Node::Kind::call || subscript.operands.size() != 2) continue;
      const Node& left = syntax_.nodes[subscript.operands[0]];
      if (left.kind != Node::Kind::name || syntax_.symbols[left.symbol].axis < 0) continue;
      if (subscript.word == "-") uses.backward_read = &node;
      uses.reads_forward |= subscript.word == "+";
    }
  }

  void follow(const Statement& statement) {
    if (statement.kind == Kind::loop || statement.kind == Kind::branch || statement.kind == Kind::call)
      blocks_.push_back({&statement, certain_});
    if (statement.kind == Kind::otherwise)
      blocks_.back().after_first_half = std::exchange(certain_, blocks_.back().at_start);
    if (statement.kind == Kind::end) {
      const Block& block = blocks_.back();
      if (block.opening->kind != Kind::call) certain_ = block.at_start | (certain_ & block.after_first_half);
      blocks_.pop_back();
    }
    if (!assigns_output(statement)) return;
    Symbol& symbol = syntax_.symbols[statement.symbol];
    if (statement.update != Update::none && statement.subscripts.empty()) read_whole(statement.symbol, statement.place);
    if (statement.update != Update::none && !assigned_[statement.symbol]) symbol.is_input = true;
    if (statement.update != Update::none && symbol.writing == Writing::whole) symbol.is_read_back = true;
    symbol.is_conditional |= symbol.is_read_back && !certain_[statement.symbol] && assigned_[statement.symbol];
    assigned_[statement.symbol] = certain_[statement.symbol] = true;
    symbol.is_reduced = syntax_.nodes[statement.value].kind == Node::Kind::reduction && blocks_.empty() &&
                        statement.subscripts.empty() && uses_[statement.symbol].writes == 1 && !symbol.is_input;
  }

  void finish(int at) {
    Symbol& symbol = syntax_.symbols[at];
    const Uses& uses = uses_[at];
    if (!symbol.is_output) return;
    if (uses.plain_write && !is_plain(symbol))
      fail_at(uses.plain_write->place, "{} needs its subscripts here too", symbol.name);
    symbol.is_conditional = symbol.writing == Writing::whole && (symbol.is_conditional || !certain_[at]);
    symbol.needs_array |= symbol.writing != Writing::whole;
    if (uses.backward_read && !uses.reads_forward) {
      syntax_.warnings.push_back(
          {uses.backward_read->place,
           text("this reads the old {0}, so it is no recurrence; for one, loop along the axis: for t in "
                "1..size({0}, 0) {{ {0}[t] = ... {0}[t - 1] }}",
                symbol.name)});
    }
    if (uses.stale_read) {
      syntax_.warnings.push_back(
          {uses.stale_read->place,
           text("each round reads the old {}; to build on the last round, use += or a local", symbol.name)});
    }
  }

  Syntax& syntax_;
  std::vector<Uses> uses_;  // by symbol
  Names assigned_, certain_;
  std::vector<Block> blocks_;
};

}  // namespace

void classify_outputs(Syntax& syntax) { Classifier(syntax).run(); }

}  // namespace graft::formula
