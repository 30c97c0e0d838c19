// A local's type is not known at its first use. So the statements are read straight through on a guess, as if every
// block ran once, and again with what that reading has seen, until the guess comes true. Each function has its type
// rule in one place, with its instructions, so a reading builds a graph too, and throws it away.
#include "formula/types/inference.h"

#include "formula/lower/expressions.h"

namespace graft::formula {
namespace {

using Step = Statement::Kind;

constexpr int most_readings = 100;

Inferred joined(const std::optional<Inferred>& known, const Inferred& more, const Symbol& symbol) {
  if (!known) return more;
  if (!known->shape.empty() && !more.shape.empty() && known->shape != more.shape) {
    fail(Status::shape, "{} has shape {}, so it cannot take a value of shape {}", symbol.name, to_text(known->shape),
         to_text(more.shape));
  }
  return {common(known->kind, more.kind), known->shape.empty() ? more.shape : known->shape};
}

class Reading {
 public:
  Reading(const Syntax& syntax, const Signature& signature, Types& guess)
      : work_{syntax, signature, graph_},
        locals_(work_, guesses_),
        expressions_(work_, locals_),
        guess_(guess),
        seen_(guess.size()) {}

  // Whether the guess held. If not, it has been improved.
  bool run() {
    for (const Statement& statement : work_.syntax.statements) {
      expressions_.evaluate(statement);
      at_place(statement.place, [&] { follow(statement); });
    }
    return std::exchange(guess_, seen_) == seen_ && held_;
  }

 private:
  void follow(const Statement& statement) {
    if (statement.kind == Step::let || statement.kind == Step::assign) return assign(statement);
    if (statement.kind == Step::loop) {
      const Term any = graph_.builder.variable(graph_.builder.integer(0), {});
      locals_.set(statement.symbol, {work_.whole_number(any), origin::compiled_in});
    }
    // What a block assigns is no literal, in it or after it.
    const auto mark_carried = [&] {
      for (const int symbol : blocks_.back()->carried) {
        if (!locals_.has(symbol) && work_.starts_as_bound(symbol)) set(symbol, locals_.read(symbol));
        locals_.mark(symbol, origin::compiled_in);
      }
    };
    if (statement.kind == Step::otherwise || statement.kind == Step::end) {
      mark_carried();
      blocks_.pop_back();
    }
    if (statement.kind == Step::over || statement.kind == Step::end) return;
    blocks_.push_back(&statement);
    mark_carried();
  }

  void assign(const Statement& statement) {
    const int symbol = statement.symbol;
    if (work_.writing_of(symbol) == Symbol::Writing::scattered) {
      note(symbol, {expressions_.value(statement.value).kind()});
    } else if (work_.writing_of(symbol) == Symbol::Writing::whole) {
      Tensor value = expressions_.assigned_by(statement);
      if (!work_.assigns_part(statement)) return set(symbol, value);
      const Tensor whole = locals_.read(symbol);
      note(symbol, {value.kind()});
      set(symbol, whole);
      locals_.set_part(symbol, expressions_.subscripts(statement.subscripts), value);
    }
  }

  void note(int symbol, Inferred type) {
    const Symbol& name = work_.syntax.symbols[symbol];
    if (name.is_differentiated_by) type.kind = floating(type.kind);
    const Inferred wider = joined(guess_[symbol], type, name);
    held_ &= guess_[symbol].value_or(wider) == wider;
    guess_[symbol] = wider;
    seen_[symbol] = joined(seen_[symbol], type, name);
  }

  void set(int symbol, const Tensor& value) {
    if (work_.syntax.symbols[symbol].is_output && !value.is_scalar()) {
      fail(Status::shape,
           "{0} takes one value for each element, but gets shape {1}: to store a vector, write {0}[i, :] =",
           work_.syntax.symbols[symbol].name, to_text(value.shape));
    }
    note(symbol, {value.kind(), value.shape});
    locals_.set(symbol, as_inferred(value, *guess_[symbol]));
  }

  Graph graph_;
  Guesses guesses_;
  Workshop work_;
  Locals locals_;
  Expressions expressions_;
  Types& guess_;
  Types seen_;
  std::vector<const Statement*> blocks_;
  bool held_ = true;
};

}  // namespace

Types infer_types(const Syntax& syntax, const Signature& signature) {
  Types guess(syntax.symbols.size());
  for (int reading = 0; reading < most_readings; ++reading) {
    if (Reading(syntax, signature, guess).run()) return guess;
  }
  fail(Status::limit, "the types of the locals do not settle: give each its type at the start, as in `let s = f32(0)`");
}

}  // namespace graft::formula
