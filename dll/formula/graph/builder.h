// Builds a formula's instructions. On the way it folds constants, shares equal work, narrows integers, and puts each
// instruction outside every loop that it does not depend on, but inside the branch that asks for it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "formula/functions/maths.h"
#include "formula/graph/range.h"

namespace graft::formula {

class Builder;

// An instruction's value. Operators on it build more instructions.
struct Term {
  Builder* builder = nullptr;
  int id = -1;

  explicit operator bool() const { return builder != nullptr; }
  Type type() const;
  Range range() const;
  bool is_uniform() const;
  std::optional<f64> constant() const;

  // As a term plus a small constant, which is 0 if it is no such sum.
  std::pair<Term, i64> split_step() const;

  // A constant to combine with this term.
  Term like(f64 value) const;

  const Instruction& instruction() const;
  Term operand(int at) const { return {builder, instruction().operands[at]}; }
};

class Builder {
 public:
  struct Entry {
    Instruction instruction;
    Range range;
    int depth = 0;   // of the block that it stands in
    int block = -1;  // the instruction that opens that
    int level = 0;   // how many stages, one after another, it waits for
  };

  Term integer(i64 value);
  Term real(Type type, f64 value);
  Term boolean(bool value);

  // Any instruction that depends on its operands alone, as it is.
  Term source(Instruction instruction, Range range = {});

  // One that stays where it is: last in the innermost block.
  Term ordered(Instruction instruction, Range range = {});

  // Signed integers and bools of any width combine exactly; other operands must have one type.
  Term apply(Op op, Term a, Term b = {}, Term c = {});

  // On operands of one type, with no widening.
  Term wrapping(Op op, Term a, Term b = {});

  Term select(Term condition, Term a, Term b);
  Term cast(Term term, Type type);
  Term reinterpret(Term term, Type type);
  Term saturate(Term real, Type element);
  Term maths(Maths function, Term x, Term y = {});

  // For an integer whose range is narrower than its instructions show.
  Term known_within(Term term, Range range);

  // Makes `a op b` on integers give a term that is known to equal it.
  void declare(Op op, Term a, Term b, Term result) { declared_[{op, a.id, b.id}] = result.id; }

  // Whether the element takes all the open blocks.
  Term mask();
  bool is_in_block() const { return blocks_.size() > 1; }

  // Op::loop or Op::branch, as it is.
  Term open_block(const Instruction& opening, Range range = {});
  void close_block();

  // Returns the counter. Variables are made before this, and written just before the block is closed. `until` stops an
  // element sooner: it is an end of its own, or a variable that is true while it runs.
  Term open_loop(Term begin, Term end, Term until = {});
  Term variable(Term initial, Range range);
  Term read(Term variable);
  void write(Term variable, Term value);

  // Closing it changes each of `values` to its counterpart in `taken`, for the elements that take the branch.
  void open_branch(Term condition);
  void close_branch(std::span<Term> values, std::span<const Term> taken);

  // How much larger an integer is than `start`, if on every path it is that plus or minus other terms.
  std::optional<Range> growth(Term start, Term term) const;

  // For as long as the graph lasts, wherever it is asked for.
  Term table(Type type, i64 length);

  const std::vector<Entry>& entries() const { return entries_; }

  // The instructions in their order, and numbered by it.
  Code finish() const;

 private:
  using Key = std::tuple<Op, Type, std::array<int, 3>, i64, int>;

  struct Block {
    int opening = -1;
    Term mask = {}, condition = {};
    bool is_branch = false, masks_writes = false;
    std::vector<int> instructions = {};
  };

  Term constant(Type type, u64 bits);
  Term pure(Instruction instruction, Range range = {});
  Term ordered_at(int depth, Instruction instruction, Range range);
  Term append(Entry entry);
  int depth() const { return static_cast<int>(blocks_.size()) - 1; }
  bool is_worth_a_jump(const Block& branch) const;
  std::optional<Term> simplified(Op op, Term a, Term b);

  std::vector<Entry> entries_;
  std::vector<Block> blocks_{1};  // the open ones, outermost first
  int level_ = 0;                 // the highest so far
  std::map<Key, int> shared_;
  std::map<int, std::array<int, 2>> merges_;  // what a value after a branch may be
  std::map<std::tuple<Op, int, int>, int> declared_;
};

#define GRAFT_TERM_OPERATOR(symbol, op, first, second)                                            \
  inline Term operator symbol(Term a, Term b) { return a.builder->apply(Op::op, first, second); } \
  inline Term operator symbol(Term a, f64 b) { return a symbol a.like(b); }                       \
  inline Term operator symbol(f64 a, Term b) { return b.like(a) symbol b; }
GRAFT_TERM_OPERATOR(+, add, a, b)
GRAFT_TERM_OPERATOR(-, subtract, a, b)
GRAFT_TERM_OPERATOR(*, multiply, a, b)
GRAFT_TERM_OPERATOR(/, divide, a, b)
GRAFT_TERM_OPERATOR(&, bit_and, a, b)
GRAFT_TERM_OPERATOR(|, bit_or, a, b)
GRAFT_TERM_OPERATOR(^, bit_xor, a, b)
GRAFT_TERM_OPERATOR(<<, shift_left, a, b)
GRAFT_TERM_OPERATOR(>>, shift_right, a, b)
GRAFT_TERM_OPERATOR(<, less, a, b)
GRAFT_TERM_OPERATOR(>, less, b, a)
GRAFT_TERM_OPERATOR(<=, less_equal, a, b)
GRAFT_TERM_OPERATOR(>=, less_equal, b, a)
#undef GRAFT_TERM_OPERATOR

inline Term equal(Term a, Term b) { return a.builder->apply(Op::equal, a, b); }
inline Term differ(Term a, Term b) { return a.builder->apply(Op::not_equal, a, b); }
inline Term is_zero(Term a) { return equal(a, a.like(0)); }
inline Term is_nan(Term a) { return differ(a, a); }
inline Term operator-(Term a) { return a.builder->apply(Op::negate, a); }
inline Term negation(Term a) { return a ^ a.builder->boolean(true); }
inline Term apply(Op op, Term a, Term b = {}, Term c = {}) { return a.builder->apply(op, a, b, c); }
inline Term abs(Term a) { return apply(Op::abs, a); }
inline Term min(Term a, Term b) { return apply(Op::min, a, b); }
inline Term max(Term a, Term b) { return apply(Op::max, a, b); }
inline Term clamp(Term a, f64 low, f64 high) { return min(max(a, a.like(low)), a.like(high)); }
inline Term is_finite(Term a) { return abs(a) < Range::unbounded; }
inline Term select(Term condition, Term a, Term b) { return a.builder->select(condition, a, b); }
inline Term cast(Term a, Type type) { return a.builder->cast(a, type); }
inline Term maths(Maths function, Term x, Term y = {}) { return x.builder->maths(function, x, y); }

}  // namespace graft::formula
