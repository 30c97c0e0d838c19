#include "formula/graph/builder.h"

#include "core/error.h"
#include "formula/graph/evaluate.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

bool is_comparison(Op op) { return op >= Op::less && op <= Op::below; }
bool is_bitwise(Op op) { return op >= Op::bit_and && op <= Op::bit_xor; }
bool has_range(Type type) { return type == Type::boolean || type == Type::i32 || type == Type::i64; }
Type holding(const Range& range) { return range.fits_i32() ? Type::i32 : Type::i64; }

}  // namespace

Type Term::type() const { return builder->entries()[id].instruction.type; }
Range Term::range() const { return builder->entries()[id].range; }
bool Term::is_uniform() const { return builder->entries()[id].uniform; }

std::optional<f64> Term::constant() const {
  const Instruction& instruction = builder->entries()[id].instruction;
  if (instruction.op != Op::constant) return std::nullopt;
  return with_scalar(instruction.type, [&]<class T>(T) { return static_cast<f64>(from_bits<T>(instruction.detail)); });
}

std::pair<Term, i64> Term::split_step() const {
  const Instruction& sum = builder->entries()[id].instruction;
  if (sum.op != Op::add && sum.op != Op::subtract) return {*this, 0};
  const std::optional<f64> step = Term{builder, sum.operands[1]}.constant();
  if (!step || std::abs(*step) > 1024) return {*this, 0};
  return {{builder, sum.operands[0]}, static_cast<i64>(sum.op == Op::add ? *step : -*step)};
}

Term Term::like(f64 value) const {
  if (is_real(type())) return builder->real(type(), value);
  const Term integer = builder->integer(static_cast<i64>(value));
  return type() == Type::u64 ? cast(integer, Type::u64) : integer;
}

Term Builder::constant(Type type, u64 bits) {
  const auto value = static_cast<f64>(integer_of(type, bits));
  return pure({.op = Op::constant, .type = type, .detail = static_cast<i64>(bits)}, Range::between(value, value));
}

Term Builder::integer(i64 value) {
  const auto small = static_cast<i32>(value);
  return small == value ? constant(Type::i32, to_bits(small)) : constant(Type::i64, to_bits(value));
}

Term Builder::real(Type type, f64 value) {
  return constant(type, type == Type::f32 ? to_bits(static_cast<f32>(value)) : to_bits(value));
}

Term Builder::boolean(bool value) { return constant(Type::boolean, value ? 1 : 0); }

Term Builder::source(Instruction instruction, Range range) { return pure(instruction, range); }

Term Builder::append(const Entry& entry) {
  if (std::ssize(entries_) >= most_instructions) {
    fail(Status::limit, "the formula expands to over 2^18 instructions: split it, or use a loop");
  }
  const auto id = static_cast<int>(entries_.size());
  entries_.push_back(entry);
  const Type type = entry.instruction.type;
  entries_.back().range = has_range(type) ? entry.range.clipped(Range::of(type)) : Range{};
  regions_[entry.depth].push_back(id);
  return {this, id};
}

Term Builder::pure(Instruction instruction, Range range) {
  const bool is_arithmetic = instruction.op >= Op::add;
  Entry entry{.range = range, .uniform = is_arithmetic || instruction.op < Op::uniform};
  bool foldable = is_arithmetic;
  std::array<u64, 3> constants{};
  for (int at = 0; at < 3 && instruction.operands[at] >= 0; ++at) {
    const Entry& operand = entries_[instruction.operands[at]];
    entry.depth = std::max(entry.depth, operand.depth);
    entry.uniform &= operand.uniform;
    foldable &= operand.instruction.op == Op::constant;
    constants[at] = operand.instruction.detail;
    instruction.varies |= operand.instruction.varies;
    instruction.operand_type = operand.instruction.type;
  }
  if (foldable) return constant(instruction.type, evaluate(instruction, constants));
  entry.instruction = instruction;
  const Key key{instruction.op, instruction.type, instruction.operands, instruction.detail, instruction.source};
  if (const auto found = shared_.find(key); found != shared_.end()) return {this, found->second};
  const Term term = append(entry);
  shared_.emplace(key, term.id);
  return term;
}

Term Builder::pinned(const Instruction& instruction, Range range) {
  return append({instruction, range, static_cast<int>(regions_.size()) - 1});
}

// Identities of integers and bools, which clear away checks that the ranges have settled.
std::optional<Term> Builder::simplified(Op op, Term a, Term b) {
  if (const auto found = declared_.find({op, a.id, b.id}); found != declared_.end()) return Term{this, found->second};
  const Range x = a.range();
  const Range y = b.range();
  if (a.type() == Type::boolean && b.type() == Type::boolean && (op == Op::bit_and || op == Op::bit_or)) {
    const f64 neutral = op == Op::bit_and ? 1 : 0;
    if (b.constant()) return b.constant() == neutral ? a : b;
    if (a.constant()) return a.constant() == neutral ? b : a;
  }
  if (a.type() == Type::boolean || b.type() == Type::boolean) return std::nullopt;
  if ((op == Op::add || op == Op::subtract) && b.constant() == 0.0) return a;
  if (op == Op::multiply && b.constant() == 1.0) return a;
  if ((op == Op::add && a.constant() == 0.0) || (op == Op::multiply && a.constant() == 1.0)) return b;
  if (op == Op::min && (x.high <= y.low || y.high <= x.low)) return x.high <= y.low ? a : b;
  if (op == Op::max && (x.high <= y.low || y.high <= x.low)) return x.high <= y.low ? b : a;
  if (op == Op::less && (x.high < y.low || x.low >= y.high)) return boolean(x.high < y.low);
  if (op == Op::equal && (x.high < y.low || y.high < x.low)) return boolean(false);
  return std::nullopt;
}

Term Builder::apply(Op op, Term a, Term b, Term c) {
  if (!has_range(a.type())) return pure({op, is_comparison(op) ? Type::boolean : a.type(), {a.id, b.id, c.id}});
  const Term second = b ? b : a;
  if (const auto simple = simplified(op, a, second)) return *simple;
  if (is_bitwise(op) && a.type() == Type::boolean && b.type() == Type::boolean) return wrapping(op, a, b);
  const Range range = is_comparison(op) ? Range{0, 1} : range_of(op, a.range(), second.range());
  const Type type = holding(range.joined(a.range()).joined(second.range()));
  return pure({op, is_comparison(op) ? Type::boolean : type, {cast(a, type).id, b ? cast(b, type).id : -1, -1}}, range);
}

Term Builder::wrapping(Op op, Term a, Term b) { return pure({op, a.type(), {a.id, b.id, -1}}); }

Term Builder::select(Term condition, Term a, Term b) {
  if (const auto known = condition.constant()) return *known != 0 ? a : b;
  if (a.id == b.id) return a;
  if (a.type() == Type::boolean && b.type() == Type::boolean) return (condition & a) | (negation(condition) & b);
  const Range range = a.range().joined(b.range());
  const Type type = has_range(a.type()) ? holding(range) : a.type();
  return pure({Op::select, type, {condition.id, cast(a, type).id, cast(b, type).id}}, range);
}

Term Builder::cast(Term term, Type type) {
  if (term.type() == type) return term;
  const Instruction made_by = entries_[term.id].instruction;
  const auto operand = [&](int at) { return Term{this, made_by.operands[at]}; };
  if (made_by.op == Op::cast && term.type() == Type::i64 && has_range(made_by.operand_type))
    return cast(operand(0), type);
  // A choice between numbers is made in the precision that it ends up in, which keeps f64 out of an f32 kernel.
  if (made_by.op == Op::select && is_real(type) && operand(1).is_uniform() && operand(2).is_uniform() &&
      !term.is_uniform()) {
    return select(operand(0), cast(operand(1), type), cast(operand(2), type));
  }
  if (term.type() == Type::i64 && is_real(type) && term.range().fits_i32()) return cast(cast(term, Type::i32), type);
  const bool keeps_value = has_range(term.type()) && (type == Type::i64 || term.range().fits_i32());
  return pure({Op::cast, type, {term.id, -1, -1}}, keeps_value ? term.range() : Range{});
}

Term Builder::saturate(Term real, Type element) {
  return pure({Op::saturate, machine_type(element), {real.id, -1, -1}, static_cast<i64>(element)}, Range::of(element));
}

Term Builder::maths(Maths function, Term x, Term y) {
  return pure({Op::maths, x.type(), {x.id, y.id, -1}, static_cast<i64>(function)});
}

Term Builder::known_within(Term term, Range range) {
  if (has_range(term.type())) entries_[term.id].range = term.range().clipped(range);
  return term;
}

Term Builder::open_loop(Term begin, Term end) {
  const Range range = begin.range().joined(end.range());
  const Instruction loop{Op::loop, holding(range), {cast(begin, holding(range)).id, cast(end, holding(range)).id, -1}};
  regions_.emplace_back();
  return pinned(loop, range);
}

void Builder::close_loop(Term counter) {
  pinned({Op::end_loop, counter.type(), {counter.id, -1, -1}});
  const std::vector<int> body = std::move(regions_.back());
  regions_.pop_back();
  regions_.back().insert(regions_.back().end(), body.begin(), body.end());
}

Term Builder::variable(Term initial, Range range) {
  const Type type = initial.type() == Type::i32 || initial.type() == Type::i64 ? holding(range) : initial.type();
  return pinned({.op = Op::variable, .type = type, .operands = {cast(initial, type).id, -1, -1}, .varies = true},
                range);
}

Term Builder::read(Term variable) {
  return pinned({.op = Op::read, .type = variable.type(), .operands = {variable.id, -1, -1}, .varies = true},
                variable.range());
}

void Builder::write(Term variable, Term value, Term counter) {
  const int stored = cast(value, variable.type()).id;
  const int id =
      pinned({.op = Op::write, .type = variable.type(), .operands = {variable.id, stored, -1}, .varies = true}).id;
  entries_[variable.id].partner = id;
  entries_[id].partner = counter.id;
}

}  // namespace graft::formula
