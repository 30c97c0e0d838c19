// Turns statements into a graph, checking types on the way.
//
// A local has the widest type that is assigned to it, and a loop's integer variable needs a range that holds every
// value it takes. Neither is known at the first use, so the text is lowered on a guess, and again with what that
// attempt has seen, until the guess comes true.
#include "core/dims.h"
#include "formula/functions/functions.h"
#include "formula/functions/sampling.h"
#include "formula/graph/graph.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

constexpr int most_attempts = 100;

// A range that is still growing after this many attempts is given up.
constexpr int attempts_at_ranges = 3;

struct Guess {
  std::vector<std::optional<Kind>> kinds;            // by symbol
  std::map<std::pair<int, int>, Range> ranges = {};  // by a loop's statement and the symbol that it carries
};

class Lowering {
 public:
  Lowering(const Syntax& syntax, const Signature& signature, Graph& graph, Guess& guess, int attempt)
      : syntax_(syntax),
        signature_(signature),
        graph_(graph),
        builder_(graph.builder),
        guess_(guess),
        attempt_(attempt),
        seen_(syntax.symbols.size()),
        current_(syntax.symbols.size()),
        nodes_(syntax.nodes.size()) {}

  // Whether the guess held. If not, it has been improved.
  bool run() {
    lower_statements(0, static_cast<int>(syntax_.statements.size()));
    if (!held_ || guess_.kinds != seen_) {
      guess_.kinds = seen_;
      return false;
    }
    for (int symbol = 0; symbol < syntax_.externals; ++symbol) {
      if (syntax_.symbols[symbol].is_output && !syntax_.symbols[symbol].is_reduced)
        add_output(symbol, *current_[symbol]);
    }
    return true;
  }

 private:
  struct Carried {
    int symbol;
    Value variable;
  };
  struct Loop {
    int statement;
    Term counter;
    std::vector<Carried> carried;
  };

  template <class Make>
  static Value each_part(const Value& value, Make make) {
    const Term real = make(value.real);
    return {value.kind, real, value.imaginary ? make(value.imaginary) : Term()};
  }

  Value value_of(const Node& node) {
    std::vector<Value> operands;
    for (const int operand : node.operands) operands.push_back(nodes_[operand]);
    switch (node.kind) {
      case Node::Kind::integer: return {Kind::of_number(Type::i64), builder_.integer(node.integer)};
      case Node::Kind::real: return {Kind::of_number(Type::f64), builder_.real(Type::f64, node.real)};
      case Node::Kind::name: return current_[node.symbol] ? *current_[node.symbol] : from_outside(node.symbol);
      case Node::Kind::call: return node.function->lower({builder_, node.word, operands});
      case Node::Kind::sample:
        return sample(graph_, signature_, node, operands, node.fill < 0 ? nullptr : &nodes_[node.fill]);
      case Node::Kind::size: break;
    }
    const std::optional<f64> axis = operands[0].real.constant();
    if (!axis || !is_integer(operands[0].type()))
      fail(Status::formula, "the axis of size must be written as an integer");
    const int checked = checked_axis(saturate<i64>(*axis), signature_.bindings[node.symbol].rank, "the axis of size");
    return {Kind::of_number(Type::i64), size_of_axis(builder_, signature_, node.symbol, checked)};
  }

  Value from_outside(int symbol) {
    if (const int axis = syntax_.symbols[symbol].axis; axis >= 0) {
      const Stream stream{Stream::Role::index, signature_.wide ? Type::i64 : Type::i32, axis};
      return {Kind::of_number(Type::i64), graph_.load(stream, 0, {0, signature_.wide ? 0x1p48 : small_integer - 1})};
    }
    const BindingClass& bound = signature_.bindings[symbol];
    const bool is_array = bound.kind == BindingClass::Kind::array;
    const auto part = [&](int which) {
      if (is_array) return graph_.load({Stream::Role::input, bound.type, symbol}, which, Range::of(bound.type));
      return builder_.source(
          {.op = Op::number, .type = bound.small ? Type::i32 : part_of(bound.type), .detail = which, .source = symbol},
          bound.small ? Range{1 - small_integer, small_integer - 1} : Range{});
    };
    return {is_array ? Kind::element(bound.type) : Kind::of_number(bound.type), part(0),
            is_complex(bound.type) ? part(1) : Term()};
  }

  void lower_statements(int first, int end) {
    for (int at = first; at < end; ++at) {
      const Statement& statement = syntax_.statements[at];
      for (int node = statement.first_node; node < statement.end_node; ++node) {
        nodes_[node] = at_place(syntax_.nodes[node].place, [&] { return value_of(syntax_.nodes[node]); });
      }
      if (statement.kind == Statement::Kind::loop) take_steps_in_pairs(at);
      at_place(statement.place, [&] { execute(at); });
    }
  }

  void execute(int at) {
    const Statement& statement = syntax_.statements[at];
    switch (statement.kind) {
      case Statement::Kind::let:
      case Statement::Kind::assign: return assign(statement.symbol, nodes_[statement.value]);
      case Statement::Kind::reduce: return reduce(statement);
      case Statement::Kind::loop: return open_loop(at, loop_bound(statement.value), loop_bound(statement.limit));
      case Statement::Kind::end_loop: return close_loop();
    }
  }

  void assign(int symbol, const Value& value) {
    std::optional<Kind>& guessed = guess_.kinds[symbol];
    const Kind kind = guessed ? common(*guessed, value.kind) : value.kind;
    seen_[symbol] = seen_[symbol] ? common(*seen_[symbol], value.kind) : value.kind;
    if (guessed && *guessed != kind) held_ = false;
    guessed = kind;
    current_[symbol] = promoted(value, kind);
  }

  void reduce(const Statement& statement) {
    u32 axes = statement.axes ? 0 : (1U << signature_.rank) - 1;
    if (statement.axes) {
      for (const i64 axis : checked_axes(*statement.axes, signature_.rank, "the reduction's axes")) axes |= 1U << axis;
    }
    add_output(statement.symbol,
               lower_reduction(graph_, signature_, statement.reduction, axes, nodes_[statement.value]));
    Graph::Output& output = graph_.outputs.back();
    output.is_reduced = true;
    output.description.reduced_axes = axes;
    output.description.needs_elements =
        statement.reduction >= Reduction::amin && statement.reduction <= Reduction::argmax;
  }

  void add_output(int symbol, const Value& value) {
    const Symbol& name = syntax_.symbols[symbol];
    const BindingClass& bound = signature_.bindings[symbol];
    const Type type = bound.kind == BindingClass::Kind::array ? bound.type : value.type();
    if (value.imaginary && !is_complex(type)) {
      fail(Status::type, "{} is {}, but its values are complex: take real(), imag() or abs() first", name.name,
           name_of(type));
    }
    const Value stored = each_part(converted(value, type), [&](Term part) { return cast(part, machine_type(type)); });
    const int stream =
        number_in(graph_.streams, {name.is_reduced ? Stream::Role::result : Stream::Role::output, type, symbol});
    graph_.outputs.push_back({{symbol, value.type()}, {stream, {stored.real.id, stored.imaginary.id}}});
  }

  Term loop_bound(int node) const {
    require_integer(nodes_[node], "a loop's bound");
    if (!nodes_[node].real.is_uniform())
      fail(Status::formula, "a loop's bounds may use only literals, bound integers and sizes");
    return converted(nodes_[node], Type::i64).real;
  }

  // Where the loop ends, if it holds no other and draws normal numbers by its counter; else 0.
  int end_of_drawing_loop(int at) const {
    const auto draws = [&, counter = syntax_.statements[at].symbol](const Node& node) {
      if (node.kind != Node::Kind::call || !node.word.starts_with("normal")) return false;
      const Node& k = syntax_.nodes[node.operands[2]];
      return k.kind == Node::Kind::name && k.symbol == counter;
    };
    for (bool found = false; syntax_.statements[++at].kind != Statement::Kind::loop;) {
      const Statement& statement = syntax_.statements[at];
      if (statement.kind == Statement::Kind::end_loop) return found ? at : 0;
      found |=
          std::any_of(syntax_.nodes.begin() + statement.first_node, syntax_.nodes.begin() + statement.end_node, draws);
    }
    return 0;
  }

  // Two steps share most of the work of their normal numbers. The loop itself is left with the odd step, if any.
  void take_steps_in_pairs(int at) {
    const Statement& statement = syntax_.statements[at];
    const Term begin = nodes_[statement.value].real;
    const int end = end_of_drawing_loop(at);
    const f64 first = begin.constant().value_or(1);
    if (end == 0 || std::fmod(first, 2) != 0 || std::abs(first) >= small_integer) return;
    const Term limit =
        at_place(statement.place, [&] { return max(loop_bound(statement.limit), loop_bound(statement.value)); });
    open_loop(at, loop_bound(statement.value) >> 1, limit >> 1);
    const Term pair = loops_.back().counter, one = builder_.integer(1);
    for (const int parity : {0, 1}) {
      const Term step = builder_.known_within(2 * pair + parity, begin.range().joined(limit.range()));
      builder_.declare(Op::shift_right, step, one, pair);
      builder_.declare(Op::bit_and, step, one, builder_.integer(parity));
      current_[statement.symbol] = {Kind::of_number(Type::i64), step};
      lower_statements(at + 1, end);
    }
    close_loop();
    nodes_[statement.value] = {Kind::of_number(Type::i64), limit & -2};
  }

  void open_loop(int at, Term begin, Term end) {
    const Statement& statement = syntax_.statements[at];
    Loop loop{at};
    for (const int symbol : statement.carried) {
      // An output that only the loop assigns is 0 if the loop never runs.
      const Value zero{Kind::of_number(Type::boolean), builder_.boolean(false)};
      if (!current_[symbol]) assign(symbol, syntax_.symbols[symbol].read_whole ? from_outside(symbol) : zero);
      const Value initial = *current_[symbol];
      Range& range = guess_.ranges.try_emplace({at, symbol}, initial.real.range()).first->second;
      range = range.joined(initial.real.range());
      loop.carried.push_back({symbol, each_part(initial, [&](Term part) { return builder_.variable(part, range); })});
    }
    loop.counter = builder_.open_loop(begin, end);
    current_[statement.symbol] = {Kind::of_number(Type::i64), loop.counter};
    read_variables(loops_.emplace_back(std::move(loop)));
  }

  void close_loop() {
    const Loop& loop = loops_.back();
    for (const auto& [symbol, variable] : loop.carried) {
      const Value& last = *current_[symbol];
      Range& range = guess_.ranges.at({loop.statement, symbol});
      if (last.kind != variable.kind || !last.real.range().within(range)) {
        range = attempt_ < attempts_at_ranges ? range.joined(last.real.range()) : Range{};
        held_ = false;
        continue;
      }
      builder_.write(variable.real, last.real, loop.counter);
      if (variable.imaginary) builder_.write(variable.imaginary, last.imaginary, loop.counter);
    }
    builder_.close_loop(loop.counter);
    read_variables(loop);
    loops_.pop_back();
  }

  void read_variables(const Loop& loop) {
    for (const auto& [symbol, variable] : loop.carried) {
      current_[symbol] =
          promoted(each_part(variable, [&](Term part) { return builder_.read(part); }), *guess_.kinds[symbol]);
    }
  }

  const Syntax& syntax_;
  const Signature& signature_;
  Graph& graph_;
  Builder& builder_;
  Guess& guess_;
  int attempt_;
  bool held_ = true;
  std::vector<std::optional<Kind>> seen_;
  std::vector<std::optional<Value>> current_;
  std::vector<Value> nodes_;
  std::vector<Loop> loops_;
};

}  // namespace

void lower(const Syntax& syntax, const Signature& signature, Graph& graph) {
  Guess guess{std::vector<std::optional<Kind>>(syntax.symbols.size())};
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    graph = {};
    if (Lowering(syntax, signature, graph, guess, attempt).run()) return;
  }
  fail(Status::limit, "the types of the locals do not settle: give each its type at the start, as in `let s = f32(0)`");
}

}  // namespace graft::formula
