// Turns statements into a graph. Blocks wait on a list, so deep ones do not recurse, and a loop that is unrolled is
// read again.
#include "formula/lower/lower.h"

#include "formula/limits.h"
#include "formula/lower/outputs.h"
#include "formula/lower/rounds.h"

namespace graft::formula {
namespace {

using Step = Statement::Kind;

// A range that is still growing after this many attempts is given up; after twice as many, all are.
constexpr int attempts_at_ranges = 3;

// Rounds of loops inside one another, and their nodes in the whole formula.
constexpr i64 most_unrolled_rounds = 256;
constexpr i64 most_unrolled_nodes = 1 << 15;

// The terms of some values, in one list.
std::vector<Term*> terms_of(std::vector<Tensor>& values) {
  std::vector<Term*> terms;
  for (Tensor& tensor : values) {
    for (Value& item : tensor.items) {
      item = {item.kind, item.real, item.imaginary};
      terms.push_back(&item.real);
      if (item.imaginary) terms.push_back(&item.imaginary);
    }
  }
  return terms;
}

std::vector<Term> copies_of(const std::vector<Term*>& terms) {
  std::vector<Term> copies;
  copies.reserve(terms.size());
  for (const Term* term : terms) copies.push_back(*term);
  return copies;
}

Range range_of(const Tensor& tensor) {
  Range range = tensor.items[0].real.range();
  for (const Value& item : tensor.items) range = range.joined(item.real.range());
  return range;
}

// By symbol: the last statement that reads or assigns it.
std::vector<int> last_mentions(const Syntax& syntax) {
  std::vector<int> last(syntax.symbols.size());
  for (int at = 0; at < std::ssize(syntax.statements); ++at) {
    const Statement& statement = syntax.statements[at];
    if (statement.symbol >= 0) last[statement.symbol] = at;
    for (int node = statement.first_node; node < statement.end_node; ++node) {
      if (syntax.nodes[node].symbol >= 0) last[syntax.nodes[node].symbol] = at;
    }
  }
  return last;
}

class Lowering {
 public:
  Lowering(const Workshop& work, const Types& types, Guesses& guesses, int attempt)
      : work_(work),
        syntax_(work.syntax),
        builder_(work.builder()),
        types_(types),
        guesses_(guesses),
        attempt_(attempt),
        locals_(work, guesses),
        expressions_(work, locals_),
        outputs_(work, types, locals_, expressions_),
        rounds_(work),
        last_mentions_(last_mentions(work.syntax)) {}

  void run() {
    for (; at_ < std::ssize(syntax_.statements); ++at_) {
      const Statement& statement = syntax_.statements[at_];
      expressions_.evaluate(statement);
      at_place(statement.place, [&] { execute(statement); });
    }
    outputs_.finish();
  }

 private:
  struct Block {
    enum class Form { call, branch, loop, unrolled, in_pairs };

    Form form;
    int opening;                      // its statement
    Origin origin = 0;                // of its condition or its bounds
    std::vector<int> carried = {};    // the names that it assigns, and that are not tables
    std::vector<Tensor> values = {};  // theirs before a branch, or their variables in a loop

    Term condition = {};
    std::vector<std::pair<int, Tensor>> after_first_half = {};

    Term counter = {}, end = {}, until = {};
    std::vector<Tensor> at_entry = {}, at_start = {};  // the values before a loop, and before each round
    f64 most_rounds = 0;
    i64 round = 0, end_round = 0;  // of an unrolled loop, or within a pair
  };

  void execute(const Statement& statement) {
    switch (statement.kind) {
      case Step::let:
      case Step::assign: return assign(statement);
      case Step::over: return name_axis(statement);
      case Step::loop: return start_loop(statement);
      case Step::branch: {
        const Tensor& condition = expressions_.value(statement.value);
        return open_branch({.form = Block::Form::branch,
                            .opening = at_,
                            .origin = condition.origin,
                            .condition = is_true(condition.scalar("a condition"))});
      }
      case Step::otherwise: return open_second_half();
      case Step::call:
        locals_.forget(statement.symbol);
        blocks_.push_back({Block::Form::call, at_});
        return;
      default: return end_block();
    }
  }

  void assign(const Statement& statement) {
    const int symbol = statement.symbol;
    if (syntax_.symbols[symbol].is_output) return outputs_.assign(statement);
    const Tensor value = expressions_.assigned_by(statement);
    if (work_.assigns_part(statement))
      return locals_.set_part(symbol, expressions_.subscripts(statement.subscripts), value);
    locals_.set(symbol, as_inferred(value, *types_[symbol]));
  }

  Term integer(int node, std::string_view what) const {
    const Value& value = expressions_.value(node).scalar(what);
    require_integer(value, what);
    return converted(value, Type::i64).real;
  }

  Term uniform_integer(int node, std::string_view what) const {
    const Term term = integer(node, what);
    if (!term.is_uniform()) fail(Status::formula, "{} may use only literals, bound integers and sizes", what);
    return term;
  }

  void name_axis(const Statement& statement) {
    if (integer(statement.value, "an index's range").constant() != 0.0)
      fail(Status::formula, "an index runs from 0: add the start where {} is used", statement.target);
    const Term size = cast(uniform_integer(statement.limit, "an index's range"), Type::i64);
    builder_.ordered({Op::store, Type::i64, {size.id, -1, -1}, named_axes_++, domain_stream});
  }

  // Notes the values that a block may change. One that has none yet starts as what is bound, or as 0.
  void carry(Block& block) {
    const Statement& statement = syntax_.statements[block.opening];
    const auto add = [&](int symbol, const Inferred& type, bool starts_as_bound) {
      if (!locals_.has(symbol))
        locals_.set(symbol, as_inferred(starts_as_bound ? locals_.read(symbol) : zero_of(builder_, type.kind), type));
      locals_.mark(symbol, origin::compiled_in);
      if (locals_.is_table(symbol)) return;
      block.carried.push_back(symbol);
      block.values.push_back(as_inferred(locals_.read(symbol), type));
    };
    for (const int symbol : statement.carried) {
      if (symbol == statement.running || syntax_.symbols[symbol].writing != Symbol::Writing::whole) continue;
      add(symbol, *types_[symbol], work_.starts_as_bound(symbol));
      const int flag = locals_.assigned_flag(symbol);
      if (syntax_.symbols[symbol].is_conditional &&
          !(locals_.has(flag) && locals_.read(flag).items[0].real.constant() == 1.0))
        add(flag, {Kind::of_number(Type::boolean)}, false);
    }
  }

  std::vector<Tensor> current(const Block& block) {
    std::vector<Tensor> values;
    values.reserve(block.carried.size());
    for (std::size_t at = 0; at < block.carried.size(); ++at)
      values.push_back(as_inferred(locals_.read(block.carried[at]), {block.values[at].kind(), block.values[at].shape}));
    return values;
  }

  void open_branch(Block block) {
    carry(block);
    builder_.open_branch(block.condition);
    blocks_.push_back(std::move(block));
  }

  void close_branch(Block& block) {
    std::vector<Tensor> taken = current(block), merged = block.values;
    for (auto& [symbol, value] : block.after_first_half) {
      const auto place = std::ranges::find(block.carried, symbol) - block.carried.begin();
      if (place < std::ssize(merged)) merged[place] = value;
      if (place == std::ssize(merged)) locals_.restore(symbol, std::move(value));
    }
    const std::vector<Term*> places = terms_of(merged);
    std::vector<Term> terms = copies_of(places);
    builder_.close_branch(terms, copies_of(terms_of(taken)));
    for (std::size_t at = 0; at < terms.size(); ++at) *places[at] = terms[at];
    for (std::size_t at = 0; at < merged.size(); ++at) {
      merged[at].origin |= taken[at].origin | block.origin;
      locals_.set(block.carried[at], std::move(merged[at]));
    }
  }

  // It starts from the values before the first half, and is merged into those after it.
  void open_second_half() {
    Block first = std::move(blocks_.back());
    blocks_.pop_back();
    close_branch(first);
    Block second{
        .form = Block::Form::branch, .opening = at_, .origin = first.origin, .condition = negation(first.condition)};
    for (std::size_t at = 0; at < first.carried.size(); ++at) {
      second.after_first_half.emplace_back(first.carried[at], locals_.read(first.carried[at]));
      locals_.restore(first.carried[at], std::move(first.values[at]));
    }
    open_branch(std::move(second));
  }

  void start_loop(const Statement& statement) {
    const Term begin = integer(statement.value, "a loop's bound"), end = integer(statement.limit, "a loop's bound");
    Block block{Block::Form::loop, at_,
                expressions_.value(statement.value).origin | expressions_.value(statement.limit).origin};
    if (statement.running >= 0 || statement.most_rounds >= 0 || !begin.is_uniform() || !end.is_uniform())
      return open_masked_loop(std::move(block), begin, end);
    // In release 1.0, an output is 0 if the only loop that assigns it never runs.
    for (const int symbol : statement.carried) {
      if (syntax_.reads_old_outputs) locals_.note_assigned(symbol);
    }
    if (unrolls(statement, begin, end)) {
      block.form = Block::Form::unrolled;
      block.round = static_cast<i64>(*begin.constant());
      block.end_round = static_cast<i64>(*end.constant());
      carry(block);
      return start_round(blocks_.emplace_back(std::move(block)));
    }
    if (!draws_in_pairs(statement, begin)) return open_loop(std::move(block), begin, end);
    block.form = Block::Form::in_pairs;
    block.end = max(end, begin);
    block.end_round = 2;
    const Term pairs = block.end >> 1;
    open_loop(std::move(block), begin >> 1, pairs);
    start_round(blocks_.back());
  }

  bool unrolls(const Statement& loop, Term begin, Term end) {
    if (!loop.worth_unrolling || !begin.constant() || !end.constant() || !begin.range().joined(end.range()).fits_i32())
      return false;
    const auto own_rounds = static_cast<i64>(*end.constant() - *begin.constant());
    i64 rounds = own_rounds;
    for (const Block& block : blocks_) {
      if (block.form == Block::Form::unrolled) rounds *= block.end_round - first_round(block);
    }
    const i64 nodes = own_rounds * (syntax_.statements[loop.end].end_node - loop.end_node + 1);
    if (own_rounds < 1 || own_rounds > longest_unrolled || rounds > most_unrolled_rounds ||
        unrolled_nodes_ + nodes > most_unrolled_nodes) {
      return false;
    }
    unrolled_nodes_ += nodes;
    return true;
  }

  i64 first_round(const Block& loop) const {
    return static_cast<i64>(integer(syntax_.statements[loop.opening].value, "").constant().value_or(0));
  }

  // Two steps share most of the work of their normal numbers, if the loop holds no other and draws by its counter.
  bool draws_in_pairs(const Statement& loop, Term begin) const {
    const auto draws = [&](const Node& node) {
      if (node.kind != Node::Kind::call || !node.word.starts_with("normal")) return false;
      const Node& k = syntax_.nodes[node.operands[2]];
      return k.kind == Node::Kind::name && k.symbol == loop.symbol;
    };
    const f64 first = begin.constant().value_or(1);
    const auto body = std::span(syntax_.statements).subspan(at_ + 1, loop.end - at_);
    return std::fmod(first, 2) == 0 && std::abs(first) < small_integer &&
           std::ranges::count(body, Step::loop, &Statement::kind) == 0 &&
           std::any_of(syntax_.nodes.begin() + loop.end_node, syntax_.nodes.begin() + body.back().end_node, draws);
  }

  void set_counter(const Block& loop, Term counter) {
    locals_.set(syntax_.statements[loop.opening].symbol,
                {work_.whole_number(counter), loop.origin | origin::open_number | origin::compiled_in});
  }

  void start_round(const Block& loop) {
    at_ = loop.opening;
    for (const int symbol : loop.carried) locals_.mark(symbol, origin::compiled_in);
    if (loop.form == Block::Form::unrolled) return set_counter(loop, builder_.integer(loop.round));
    const Term one = builder_.integer(1), parity = builder_.integer(loop.round);
    const Term step = builder_.known_within(2 * loop.counter + parity, {-small_integer, loop.end.range().high});
    builder_.declare(Op::shift_right, step, one, loop.counter);
    builder_.declare(Op::bit_and, step, one, parity);
    set_counter(loop, step);
  }

  // The counter counts rounds, and each element adds its own start.
  void open_masked_loop(Block block, Term begin, Term end) {
    const Statement& statement = syntax_.statements[block.opening];
    Term most = rounds_.most(begin, end);
    if (statement.most_rounds >= 0) {
      const Term stated = uniform_integer(statement.most_rounds, "a loop's max");
      most = most ? min(most, stated) : stated;
    }
    if (!most) {
      fail(Status::formula,
           "a loop's bounds may use only literals, bound integers and sizes, unless it states its most rounds: "
           "for {} in first..last max 1000",
           statement.target);
    }
    const bool ends_together = begin.is_uniform() && end.is_uniform();
    const auto entering = [&] { return builder_.mask() & (begin < end); };
    if (statement.running >= 0) {
      block.until = builder_.variable(ends_together ? builder_.mask() : entering(), {});
    } else {
      const Term span = end - begin;  // which can wrap, if the bounds are far apart
      block.until = select(entering(), select(span < 0, most, min(span, most)), most.like(0));
    }
    if (!ends_together) block.end = end;
    open_loop(std::move(block), builder_.integer(0), most);
    Block& loop = blocks_.back();
    const bool is_narrow = begin.type() == Type::i32 && end.type() == Type::i32 && loop.counter.type() == Type::i32;
    const Term exact = begin + loop.counter;
    loop.counter = is_narrow && exact.type() != Type::i32 ? builder_.wrapping(Op::add, begin, loop.counter) : exact;
    rounds_.note_counter(loop.counter, begin, end);
    set_counter(loop, loop.counter);
  }

  void open_loop(Block block, Term begin, Term end) {
    carry(block);
    block.at_entry = block.values;
    block.most_rounds = std::max(end.range().high - begin.range().low, 0.0);
    const Origin unknown = origin::open_number | origin::compiled_in | (syntax_.has_reductions ? 0 : origin::axes);
    for (std::size_t at = 0; at < block.carried.size(); ++at) {
      Tensor& value = block.values[at];
      Guesses::Carried& guess =
          guesses_.carried.try_emplace({block.opening, block.carried[at]}, range_of(value), unknown).first->second;
      guess = {attempt_ < 2 * attempts_at_ranges ? guess.range.joined(range_of(value)) : Range{},
               guess.origin | value.origin};
      value.origin = guess.origin;
      for (Value& item : value.items)
        item = each_part(item, [&](Term part) { return builder_.variable(part, guess.range); });
    }
    block.counter = builder_.open_loop(begin, end, block.until);
    if (!block.until) rounds_.note_counter(block.counter, begin, end);
    set_counter(block, block.counter);
    read_variables(blocks_.emplace_back(std::move(block)));
  }

  void read_variables(Block& loop) {
    std::vector<Tensor> values = loop.values;
    for (Term* term : terms_of(values)) *term = builder_.read(*term);
    loop.at_start = values;
    for (std::size_t at = 0; at < values.size(); ++at) locals_.set(loop.carried[at], std::move(values[at]));
  }

  // Of a carried value, over all rounds. A count cannot outgrow the rounds, so it often stays in 32 bits.
  static Range reach_of(const Block& loop, std::size_t at, const Tensor& last) {
    const Term start = loop.at_start[at].items[0].real;
    const std::optional<Range> step =
        last.is_scalar() ? start.builder->growth(start, last.items[0].real) : std::nullopt;
    if (!step) return range_of(last);
    return range_of(Op::add, range_of(loop.at_entry[at]), range_of(Op::multiply, *step, {0, loop.most_rounds}));
  }

  // Whether anything reads a local once its loop is over.
  bool outlives(int symbol, const Block& loop) const {
    const auto carries = [&](const Block& outer) {
      return outer.form != Block::Form::branch && std::ranges::count(outer.carried, symbol) != 0;
    };
    return symbol < syntax_.externals || symbol >= std::ssize(syntax_.symbols) ||
           last_mentions_[symbol] > syntax_.statements[loop.opening].end || std::ranges::any_of(blocks_, carries);
  }

  void close_loop(Block& loop) {
    const int flag = syntax_.statements[loop.opening].running;
    const Tensor goes_on = flag < 0 ? Tensor(Value{{Type::boolean}, builder_.boolean(true)}) : locals_.read(flag);
    std::vector<Tensor> last = current(loop);
    for (std::size_t at = 0; at < last.size(); ++at) {
      Guesses::Carried& guess = guesses_.carried.at({loop.opening, loop.carried[at]});
      const Origin origin = guess.origin | last[at].origin | loop.origin | goes_on.origin;
      guesses_.held &= std::exchange(guess.origin, origin) == origin;
      const Range reach = attempt_ == 0 ? range_of(last[at]) : reach_of(loop, at, last[at]);
      if (reach.within(guess.range) || range_of(last[at]).within(guess.range)) continue;
      guess.range = attempt_ < attempts_at_ranges ? guess.range.joined(reach) : Range{};
      guesses_.held = false;
    }
    // An element that leaves need not keep what nobody will read.
    for (std::size_t at = 0; at < last.size(); ++at) {
      if (outlives(loop.carried[at], loop)) continue;
      const auto if_it_stays = [&](Term part) {
        const bool asks = part.instruction().op == Op::select && part.operand(0).id == goes_on.items[0].real.id;
        return asks ? part.operand(1) : part;
      };
      for (Value& item : last[at].items) item = each_part(item, if_it_stays);
    }
    const std::vector<Term*> variables = terms_of(loop.values), terms = terms_of(last);
    for (std::size_t at = 0; at < terms.size(); ++at) builder_.write(*variables[at], *terms[at]);
    if (flag >= 0) {
      const Term next = builder_.wrapping(Op::add, loop.counter, cast(builder_.integer(1), loop.counter.type()));
      builder_.write(loop.until, loop.end ? goes_on.items[0].real & (next < loop.end) : goes_on.items[0].real);
    }
    builder_.close_block();
    read_variables(loop);
  }

  void end_block() {
    if (Block& block = blocks_.back(); ++block.round < block.end_round) return start_round(block);
    Block block = std::move(blocks_.back());
    blocks_.pop_back();
    if (block.form == Block::Form::branch) close_branch(block);
    if (block.form == Block::Form::loop || block.form == Block::Form::in_pairs) close_loop(block);
    for (const int symbol : block.carried) locals_.mark(symbol, origin::compiled_in);
    if (block.form != Block::Form::in_pairs) return;
    at_ = block.opening;  // The odd step, if there is one.
    open_loop({Block::Form::loop, at_, block.origin}, block.end & -2, block.end);
  }

  const Workshop& work_;
  const Syntax& syntax_;
  Builder& builder_;
  const Types& types_;
  Guesses& guesses_;
  int attempt_;
  Locals locals_;
  Expressions expressions_;
  Outputs outputs_;
  Rounds rounds_;
  std::vector<int> last_mentions_;
  std::vector<Block> blocks_;
  int at_ = 0;
  int named_axes_ = 0;
  i64 unrolled_nodes_ = 0;
};

}  // namespace

void lower(const Syntax& syntax, const Signature& signature, const Types& types, Graph& graph) {
  Guesses guesses;
  for (int attempt = 0; attempt < 100; ++attempt) {
    graph = {.names = syntax.externals};
    guesses.held = true;
    const Workshop work{syntax, signature, graph};
    Lowering(work, types, guesses, attempt).run();
    if (!guesses.held) continue;
    graph.code = graph.builder.finish();
    return;
  }
  fail(Status::limit, "too many of the loops' variables depend on one another: split the formula");
}

}  // namespace graft::formula
