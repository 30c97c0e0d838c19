#include "formula/plan/verify.h"

#include "core/error.h"
#include "formula/plan/print.h"

namespace graft::formula {
namespace {

template <class List>
bool is_in(int number, const List& list) {
  return number >= 0 && number < std::ssize(list);
}

// `pass` is null for the setup.
class Verifier {
 public:
  Verifier(const Code& code, const Pass* pass) : code_(code), pass_(pass), block_(code.size()) {}

  void run() {
    for (at_ = 0; at_ < std::ssize(code_); ++at_) {
      const Instruction& it = code_[at_];
      check_operands(it);
      require(is_arithmetic(it.op) ? has_fitting_types(it) : fits_its_place(it), "has wrong types, or no place here");
      if (opens_block(it.op)) open_.push_back(at_);
      block_[at_] = open_.back();
      if (it.op == Op::end) open_.pop_back();
    }
    if (open_.size() != 1) fail(Status::internal, "the formula was compiled wrongly: a block has no end");
  }

  void check_result(int value, Type type) const {
    if (!is_in(value, code_) || block_[value] >= 0 || code_[value].type != type)
      fail(Status::internal, "the formula was compiled wrongly: %{} is no {} outside all blocks", value, name_of(type));
  }

 private:
  void require(bool holds, std::string_view complaint) const {
    if (!holds) fail(Status::internal, "the formula was compiled wrongly: {} {}", to_text(code_[at_], at_), complaint);
  }

  void check_operands(const Instruction& it) const {
    const auto count = std::ranges::find(it.operands, -1) - it.operands.begin();
    require(count >= operation_of(it.op).fewest_operands && count <= operation_of(it.op).most_operands,
            "has too few or too many operands");
    for (const int operand : std::span(it.operands).first(count)) {
      require(operand >= 0 && operand < at_ && std::ranges::binary_search(open_, block_[operand]),
              "uses a value that is not in reach");
      require(it.varies || !code_[operand].varies || it.op == Op::loop || it.op == Op::end,
              "varies, but does not say so");
    }
  }

  Type type(const Instruction& it, int operand) const { return code_[it.operands[operand]].type; }
  Op made_by(const Instruction& it, int operand) const { return code_[it.operands[operand]].op; }

  bool has_fitting_types(const Instruction& it) const {
    const Type from = it.operand_type;
    for (int at = 0; at < 3 && it.operands[at] >= 0; ++at) {
      if (type(it, at) != (it.op == Op::select && at == 0 ? Type::boolean : from)) return false;
    }
    if (is_comparison(it.op)) return it.type == Type::boolean;
    if (it.op == Op::cast) return it.type != Type::boolean && (is_real(it.type) || !is_real(from));
    if (it.op == Op::reinterpret) return size_of(it.type) == size_of(from);
    if (it.op == Op::saturate) return is_real(from) && it.type == machine_type(static_cast<Type>(it.detail));
    if (it.op >= Op::bit_and && it.op <= Op::leading_zeros && is_real(from)) return false;
    return it.type == from && (it.op < Op::sqrt || is_real(from));
  }

  bool fits_gathered(const Instruction& it) const {
    if (!is_in(it.source, pass_->gathered)) return false;
    const Gathered& array = pass_->gathered[it.source];
    const bool fits_use = it.op == Op::gather       ? array.use < Gathered::Use::written
                          : it.op == Op::accumulate ? array.accumulates()
                                                    : array.use == Gathered::Use::written;
    return fits_use && type(it, 0) == (pass_->wide ? Type::i64 : Type::i32) && type(it, 1) == Type::boolean &&
           it.type == machine_type(array.type) && (it.operands[2] < 0 || type(it, 2) == it.type);
  }

  bool fits_its_place(const Instruction& it) const {
    if (!pass_ || it.op < Op::uniform) return it.op == Op::constant || (!pass_ && it.op < Op::uniform);
    if (uses_gathered(it.op)) return fits_gathered(it);
    const bool is_outside_blocks = open_.size() == 1;
    switch (it.op) {
      case Op::uniform: return is_in(it.source, pass_->uniforms);
      case Op::load:
        return is_outside_blocks && is_in(it.source, pass_->streams) &&
               it.type == machine_type(pass_->streams[it.source].type);
      case Op::reduce:
      case Op::result:
        return is_outside_blocks && (it.op == Op::reduce) == pass_->in_lines && is_in(it.source, pass_->reducers) &&
               it.type == pass_->reducers[it.source].result_type();
      case Op::variable: return it.type == type(it, 0);
      case Op::read: return made_by(it, 0) == Op::variable && it.type == type(it, 0);
      case Op::write:
        return made_by(it, 0) == Op::variable && type(it, 0) == type(it, 1) &&
               (it.operands[2] < 0 || type(it, 2) == Type::boolean);
      case Op::loop:
        return code_[it.operands[0]].is_uniform && code_[it.operands[1]].is_uniform && type(it, 0) == it.type &&
               type(it, 1) == it.type &&
               (it.operands[2] < 0 || made_by(it, 2) == Op::variable || type(it, 2) == it.type);
      case Op::branch: return type(it, 0) == Type::boolean;
      case Op::end: return it.operands[0] == open_.back();
      case Op::table: return is_outside_blocks && it.detail > 0;
      case Op::look_up:
      case Op::enter:
        return made_by(it, 0) == Op::table && it.type == type(it, 0) && type(it, 1) == Type::i32 &&
               (it.op == Op::look_up || type(it, 2) == it.type);
      default: return false;
    }
  }

  const Code& code_;
  const Pass* pass_;
  int at_ = 0;
  std::vector<int> open_{-1};
  std::vector<int> block_;  // the innermost around each instruction; a loop's counter is inside it
};

void verify(const Pass& pass) {
  Verifier body(pass.body, &pass), epilogue(pass.epilogue, &pass);
  body.run();
  epilogue.run();
  const auto check_stores = [&](const Verifier& code, const std::vector<Store>& stores) {
    for (const auto& [stream, values] : stores) {
      const Type type = pass.streams.at(stream).type;
      for (int part = 0; part < part_count(type); ++part) code.check_result(values[part], machine_type(type));
    }
  };
  check_stores(body, pass.stores);
  check_stores(pass.in_lines ? body : epilogue, pass.results);
  for (const Reducer& reducer : pass.reducers) body.check_result(reducer.values[0], reducer.type);
}

}  // namespace

void verify(const Plan& plan) {
  Verifier(plan.setup, nullptr).run();
  for (const Pass& pass : plan.passes) verify(pass);
  if (plan.in_lines) verify(*plan.in_lines);
}

}  // namespace graft::formula
