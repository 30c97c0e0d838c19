#include "formula/graph/builder.h"

#include "core/error.h"
#include "formula/graph/evaluate.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

bool is_bitwise(Op op) { return op >= Op::bit_and && op <= Op::bit_xor; }
bool has_range(Type type) { return type == Type::boolean || type == Type::i32 || type == Type::i64; }
Type holding(const Range& range) { return range.fits_i32() ? Type::i32 : Type::i64; }

}  // namespace

Type Term::type() const { return builder->entries()[id].instruction.type; }
Range Term::range() const { return builder->entries()[id].range; }
bool Term::is_uniform() const { return instruction().is_uniform; }
const Instruction& Term::instruction() const { return builder->entries()[id].instruction; }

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

Term Builder::append(Entry entry) {
  if (std::ssize(entries_) >= most_instructions) {
    fail(Status::limit, "the formula expands to over 2^18 instructions: split it, or use a loop");
  }
  const auto id = static_cast<int>(entries_.size());
  const Type type = entry.instruction.type;
  entry.range = has_range(type) ? entry.range.clipped(Range::of(type)) : Range{};
  entry.block = blocks_[entry.depth].opening;
  entries_.push_back(entry);
  blocks_[entry.depth].instructions.push_back(id);
  level_ = std::max(level_, entry.level);
  return {this, id};
}

Term Builder::pure(Instruction instruction, Range range) {
  Entry entry{.range = range};
  bool foldable = is_arithmetic(instruction.op);
  instruction.is_uniform = foldable || instruction.op < Op::uniform;
  std::array<u64, 3> constants{};
  for (int at = 0; at < 3 && instruction.operands[at] >= 0; ++at) {
    const Entry& operand = entries_[instruction.operands[at]];
    entry.depth = std::max(entry.depth, operand.depth);
    entry.level = std::max(entry.level, operand.level + (instruction.op == Op::kept ? 1 : 0));
    foldable &= operand.instruction.op == Op::constant;
    constants[at] = operand.instruction.detail;
    instruction.is_uniform &= operand.instruction.is_uniform;
    instruction.varies |= operand.instruction.varies;
    instruction.operand_type = operand.instruction.type;
  }
  if (foldable) return constant(instruction.type, evaluate(instruction, constants));
  const Key key{instruction.op, instruction.type, instruction.operands, instruction.detail, instruction.source};
  if (const auto found = shared_.find(key); found != shared_.end()) {
    const Entry& made = entries_[found->second];
    if (made.depth <= depth() && blocks_[made.depth].opening == made.block) return {this, found->second};
  }
  const bool is_work = !instruction.is_uniform && (is_arithmetic(instruction.op) || instruction.op == Op::gather);
  while (is_work && entry.depth < depth() && blocks_[entry.depth + 1].is_branch) ++entry.depth;
  entry.instruction = instruction;
  return {this, shared_[key] = append(entry).id};
}

Term Builder::ordered_at(int depth, Instruction instruction, Range range) {
  instruction.varies = instruction.op != Op::loop && instruction.op != Op::end;
  instruction.is_uniform = false;
  for (const int operand : instruction.operands) {
    if (operand >= 0) instruction.operand_type = entries_[operand].instruction.type;
  }
  return append({.instruction = instruction, .range = range, .depth = depth, .level = level_});
}

Term Builder::ordered(Instruction instruction, Range range) { return ordered_at(depth(), instruction, range); }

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
  if (op == Op::add && a.constant() && !b.constant()) return apply(op, b, a);
  if (const auto [base, step] = a.split_step();
      step != 0 && (op == Op::add || op == Op::subtract) && b.constant() && std::abs(*b.constant()) <= 1024 &&
      y.fits_i32() && base.range().fits_i32() &&
      range_of(Op::add, base.range(), integer(step).range()).within(Range::of(a.type())))
    return apply(Op::add, base, integer(step + static_cast<i64>(op == Op::add ? y.low : -y.low)));
  if (op == Op::multiply && b.constant() == 1.0) return a;
  if ((op == Op::add && a.constant() == 0.0) || (op == Op::multiply && a.constant() == 1.0)) return b;
  if (op == Op::min && (x.high <= y.low || y.high <= x.low)) return x.high <= y.low ? a : b;
  if (op == Op::max && (x.high <= y.low || y.high <= x.low)) return x.high <= y.low ? b : a;
  if (op == Op::less && (x.high < y.low || x.low >= y.high)) return boolean(x.high < y.low);
  if (op == Op::below && x.low >= 0 && y.low >= 0 && (x.high < y.low || x.low >= y.high))
    return boolean(x.high < y.low);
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

Term Builder::reinterpret(Term term, Type type) { return pure({Op::reinterpret, type, {term.id, -1, -1}}); }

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

Term Builder::mask() { return blocks_.back().mask ? blocks_.back().mask : boolean(true); }

Term Builder::open_block(const Instruction& opening, Range range) {
  const Block& outer = blocks_.back();
  blocks_.push_back(
      {.opening = static_cast<int>(entries_.size()), .mask = outer.mask, .is_branch = opening.op == Op::branch});
  return ordered(opening, range);
}

void Builder::close_block() {
  const int opening = blocks_.back().opening;
  ordered({Op::end, entries_[opening].instruction.type, {opening, -1, -1}});
  const std::vector<int> body = std::move(blocks_.back().instructions);
  blocks_.pop_back();
  blocks_.back().instructions.insert(blocks_.back().instructions.end(), body.begin(), body.end());
}

Term Builder::open_loop(Term begin, Term end, Term until) {
  const Range range = begin.range().joined(end.range());
  const Type type = holding(range);
  const bool is_flag = until && until.type() == Type::boolean;
  if (until && !is_flag) until = cast(until, type);
  const Term counter = open_block({Op::loop, type, {cast(begin, type).id, cast(end, type).id, until.id}}, range);
  if (!until) return counter;
  blocks_.back().mask = is_flag ? read(until) : counter < until;
  blocks_.back().masks_writes = true;
  return counter;
}

Term Builder::variable(Term initial, Range range) {
  const Type type = initial.type() == Type::i32 || initial.type() == Type::i64 ? holding(range) : initial.type();
  return ordered({Op::variable, type, {cast(initial, type).id, -1, -1}}, range);
}

Term Builder::read(Term variable) {
  return ordered({Op::read, variable.type(), {variable.id, -1, -1}}, variable.range());
}

void Builder::write(Term variable, Term value) {
  const int mask = blocks_.back().masks_writes ? blocks_.back().mask.id : -1;
  ordered({Op::write, variable.type(), {variable.id, cast(value, variable.type()).id, mask}});
}

void Builder::open_branch(Term condition) {
  const Term taking = mask() & condition;
  open_block({Op::branch, Type::boolean, {taking.id, -1, -1}});
  blocks_.back().mask = taking;
  blocks_.back().condition = condition;
  blocks_.back().masks_writes = true;
}

// A short block is cheaper as a choice of values.
bool Builder::is_worth_a_jump(const Block& branch) const {
  f64 weight = 0;
  for (const int id : std::span(branch.instructions).subspan(1)) {
    const Op op = entries_[id].instruction.op;
    if (opens_block(op)) return true;
    weight += operation_of(op).weight;
  }
  return !branch.condition.constant() && weight > 12;
}

void Builder::close_branch(std::span<Term> values, std::span<const Term> taken) {
  if (!is_worth_a_jump(blocks_.back())) {
    const Block branch = std::move(blocks_.back());
    blocks_.pop_back();
    for (const int id : std::span(branch.instructions).subspan(1)) {
      entries_[id].depth = depth();
      entries_[id].block = blocks_.back().opening;
      blocks_.back().instructions.push_back(id);
    }
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = select(branch.condition, taken[at], values[at]);
    return;
  }
  std::vector<Term> variables(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at].id == taken[at].id) continue;
    Block branch = std::move(blocks_.back());
    blocks_.pop_back();
    variables[at] = variable(values[at], values[at].range().joined(taken[at].range()));
    blocks_.push_back(std::move(branch));
    write(variables[at], taken[at]);
  }
  close_block();
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!variables[at]) continue;
    const Term merged = read(variables[at]);
    merges_[merged.id] = {taken[at].id, values[at].id};
    values[at] = merged;
  }
}

std::optional<Range> Builder::growth(Term start, Term term) const {
  std::optional<Range> all;
  std::vector<std::pair<int, Range>> pending{{term.id, {0, 0}}};
  for (int visits = 0; !pending.empty(); ++visits) {
    const auto [id, added] = pending.back();
    pending.pop_back();
    const Op op = entries_[id].instruction.op;
    const Type type = entries_[id].instruction.type;
    const std::array<int, 3>& operands = entries_[id].instruction.operands;
    if (id != start.id && visits > 64) return std::nullopt;
    if (id == start.id) {
      all = added.joined(all.value_or(added));
    } else if (const auto merge = merges_.find(id); merge != merges_.end()) {
      for (const int side : merge->second) pending.emplace_back(side, added);
    } else if (op == Op::select) {
      for (const int side : {operands[1], operands[2]}) pending.emplace_back(side, added);
    } else if (op == Op::cast && type == Type::i64) {
      pending.emplace_back(operands[0], added);
    } else if ((op == Op::add || op == Op::subtract) && has_range(type)) {
      pending.emplace_back(operands[0], range_of(op, added, entries_[operands[1]].range));
    } else {
      return std::nullopt;
    }
  }
  return all;
}

Term Builder::table(Type type, i64 length) {
  return ordered_at(0, {.op = Op::table, .type = type, .detail = length}, {});
}

Code Builder::finish() const {
  Code code;
  std::vector<int> moved_to(entries_.size(), -1);
  for (const int id : blocks_.front().instructions) {
    moved_to[id] = static_cast<int>(code.size());
    for (int& operand : code.emplace_back(entries_[id].instruction).operands)
      operand = operand < 0 ? -1 : moved_to[operand];
  }
  return code;
}

}  // namespace graft::formula
