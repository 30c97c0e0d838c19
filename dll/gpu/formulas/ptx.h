// Writes the body of one PTX kernel. Values live in virtual registers, which the driver's compiler assigns.
#pragma once

#include <map>
#include <set>
#include <string>

#include "core/text.h"
#include "formula/functions/maths.h"
#include "formula/graph/instruction.h"

namespace graft::gpu {

class Ptx;

// Of a machine type. Operators on it write instructions.
struct Reg {
  Ptx* ptx = nullptr;
  Type type = Type::boolean;
  int number = -1;

  explicit operator bool() const { return ptx != nullptr; }
  bool operator==(const Reg&) const = default;
  std::string name() const;
  Reg like(f64 value) const;
};

// "s32", "f64", "pred"; and for an element in memory, "u8" or "s16".
std::string_view suffix_of(Type type);

class Ptx {
 public:
  explicit Ptx(formula::Rounding rounding = formula::Rounding::exact) : rounding_(rounding) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    body_ += format_text(pattern, fmt::make_format_args(arguments...)) + ";\n";
  }

  Reg fresh(Type type) { return {this, type, registers_++}; }

  // Writes `opcode result, operands`.
  Reg emit(Type type, std::string_view opcode, std::string_view operands);

  Reg bits(Type type, u64 bits);
  Reg constant(Type type, f64 value);
  Reg special(std::string_view name) { return emit(Type::i32, "mov.u32", name); }
  Reg copy(Reg value);
  void assign(Reg variable, Reg value, Reg condition = {});

  // Between an f32 and the bits of an f16, in the low half of an i32.
  Reg from_f16(Reg bits);
  Reg to_f16(Reg real);

  // An arithmetic instruction, as formula/graph/semantics.h defines it.
  Reg compute(const formula::Instruction& instruction, const std::array<Reg, 3>& operands);
  Reg apply(formula::Op op, Reg a, Reg b = {}, Reg c = {});
  Reg cast(Reg value, Type type);
  Reg saturate(Reg value, Type element, std::string_view rounding = "rni");

  int label() { return labels_++; }
  void place(int label) { body_ += text("L{}:\n", label); }
  void jump(int label) { line("bra L{}", label); }
  void jump_if(Reg condition, int label) { line("@{} bra L{}", condition.name(), label); }
  void jump_unless(Reg condition, int label) { line("@!{} bra L{}", condition.name(), label); }

  template <class Body>
  void when(Reg condition, Body body) {
    const int end = label();
    jump_unless(condition, end);
    body();
    place(end);
  }

  // for (counter = begin; counter < end; counter += step) body(counter)
  template <class Body>
  void count(Reg begin, Reg end, Reg step, Body body) {
    const Reg counter = copy(begin);
    when(apply(formula::Op::less, counter, end), [&] {
      const int again = label();
      place(again);
      line(".pragma \"nounroll\"");
      body(counter);
      assign(counter, apply(formula::Op::add, counter, step));
      jump_if(apply(formula::Op::less, counter, end), again);
    });
  }

  // The whole module: one kernel, whose parameters are that many 8-byte `slots` and the latch of gpu/backlog.h.
  // `dynamic` is its shared memory. With `least_blocks`, it takes so few registers that a multiprocessor holds as many.
  std::string module(int slots, int most_threads, std::string_view name = "formula", int least_blocks = 0) const;

 private:
  Reg count_bits(formula::Op op, Reg value);
  Reg extreme(formula::Op op, Reg a, Reg b);
  bool may_lose_sign(formula::Op op, Reg a, Reg b) const;
  Reg noted(Reg value, formula::Op made_by);
  Reg shift(formula::Op op, Reg value, Reg count);
  Reg call(formula::Maths function, Reg x, Reg y);

  formula::Rounding rounding_;
  std::string body_;
  int registers_ = 0, labels_ = 0, calls_in_line_ = 0;
  std::set<std::string> functions_;
  std::set<int> constants_;
  std::map<int, formula::Op> possible_negations_;  // registers, and what made each
};

#define GRAFT_REG_OPERATOR(symbol, op)                                                     \
  inline Reg operator symbol(Reg a, Reg b) { return a.ptx->apply(formula::Op::op, a, b); } \
  inline Reg operator symbol(Reg a, f64 b) { return a symbol a.like(b); }
GRAFT_REG_OPERATOR(+, add)
GRAFT_REG_OPERATOR(-, subtract)
GRAFT_REG_OPERATOR(*, multiply)
GRAFT_REG_OPERATOR(/, divide)
GRAFT_REG_OPERATOR(&, bit_and)
GRAFT_REG_OPERATOR(|, bit_or)
GRAFT_REG_OPERATOR(^, bit_xor)
GRAFT_REG_OPERATOR(<<, shift_left)
GRAFT_REG_OPERATOR(>>, shift_right)
GRAFT_REG_OPERATOR(<, less)
#undef GRAFT_REG_OPERATOR

inline Reg equal(Reg a, Reg b) { return a.ptx->apply(formula::Op::equal, a, b); }
inline Reg min(Reg a, Reg b) { return a.ptx->apply(formula::Op::min, a, b); }
inline Reg max(Reg a, Reg b) { return a.ptx->apply(formula::Op::max, a, b); }
inline Reg select(Reg condition, Reg a, Reg b) { return a.ptx->apply(formula::Op::select, condition, a, b); }
inline Reg cast(Reg value, Type type) { return value.ptx->cast(value, type); }
inline Reg negation(Reg condition) { return condition.ptx->emit(Type::boolean, "not.pred", condition.name()); }

}  // namespace graft::gpu
