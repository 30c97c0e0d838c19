#include "formula/lower/rounds.h"

namespace graft::formula {

Term Rounds::most(Term begin, Term end) const {
  const Term lowest = bound(begin, false), highest = bound(end, true);
  return lowest && highest ? highest - lowest : Term();
}

void Rounds::note_counter(Term counter, Term begin, Term end) {
  const Term highest = bound(end, true);
  counters_[counter.id] = {bound(begin, false), highest ? highest - 1 : Term()};
}

Term Rounds::bound(Term term, bool upper, int depth) const {
  if (term.is_uniform()) return term;
  if (const auto counter = counters_.find(term.id); counter != counters_.end()) return counter->second[upper];
  const Instruction made_by = term.instruction();
  if (made_by.op == Op::load && work_.graph.streams[made_by.source].role == Stream::Role::index)
    return upper ? work_.extent(work_.graph.streams[made_by.source].source) - 1 : term.like(0);
  if (depth > 8 || !is_arithmetic(made_by.op) || !is_integer(made_by.operand_type) || made_by.operand_type == Type::u64)
    return {};
  const auto of = [&](int operand, bool is_upper) { return bound(term.operand(operand), is_upper, depth + 1); };
  if (made_by.op == Op::cast) return of(0, upper);
  if (made_by.op == Op::negate) return of(0, !upper) ? -of(0, !upper) : Term();
  if (made_by.operands[1] < 0) return {};
  const Term a = of(0, upper), b = of(1, made_by.op == Op::subtract ? !upper : upper);
  if (made_by.op == (upper ? Op::min : Op::max) && !(a && b)) return a ? a : b;
  const bool keeps_order =
      made_by.op == Op::add || made_by.op == Op::subtract || made_by.op == Op::min || made_by.op == Op::max ||
      (made_by.op == Op::multiply && term.operand(0).range().low >= 0 && term.operand(1).range().low >= 0);
  return keeps_order && a && b ? apply(made_by.op, a, b) : Term();
}

}  // namespace graft::formula
