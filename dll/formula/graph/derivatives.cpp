// Forward mode. For each seed the code is copied into a new builder, and beside each instruction that lies between the
// seed and a derivative's value goes its slope. A derivative of a derivative waits for a later copy.
#include "core/error.h"
#include "formula/graph/graph.h"
#include "formula/graph/slopes.h"
#include "formula/graph/structure.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

class Copy {
 public:
  // With no seed, it only drops the seeds.
  Copy(Graph& graph, int seed)
      : graph_(graph),
        code_(graph.code),
        structure_(code_),
        seed_(seed),
        values_(code_.size()),
        slopes_(code_.size()) {}

  Code run() {
    std::vector<int> roots;
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (code_[at].op == Op::store || is_scattered_write(code_[at].op)) roots.push_back(at);
    }
    const std::vector<bool> needed = structure_.needed_by(roots);
    choose_sloped();
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (!needed[at]) continue;
      values_[at] = copied(at);
      if (sloped_[at]) slopes_[at] = slope(at);
      if (at == seed_) clear_tables();
    }
    return builder_.finish();
  }

 private:
  // What the marked instructions change. A variable from before the seed holds an earlier round's value, which this
  // round's seed has not touched.
  template <class Passes>
  std::vector<bool> reached_from(std::vector<int> pending, Passes passes) const {
    std::vector<std::vector<int>> users(code_.size());
    std::vector<std::vector<int>> fetches(structure_.puts.size());
    for (int at = 0; at < std::ssize(code_); ++at) {
      for (const int operand : code_[at].operands) {
        if (operand >= 0) users[operand].push_back(at);
      }
      if (code_[at].op == Op::fetch) fetches[code_[at].source].push_back(at);
      if (code_[at].op == Op::write || code_[at].op == Op::enter) users[at].push_back(code_[at].operands[0]);
    }
    std::vector<bool> reached(code_.size());
    while (!pending.empty()) {
      const int at = pending.back();
      pending.pop_back();
      if (reached[at] || !passes(at) || (at < seed_ && code_[at].op == Op::variable)) continue;
      reached[at] = true;
      const std::vector<int> next = code_[at].op == Op::put ? std::exchange(fetches[code_[at].source], {}) : users[at];
      pending.insert(pending.end(), next.begin(), next.end());
    }
    return reached;
  }

  void choose_sloped() {
    sloped_ = solved_ = std::vector<bool>(code_.size());
    const auto is_real_value = [&](int at) { return is_real(code_[at].type); };
    if (seed_ < 0) {
      std::vector<int> seeds;
      for (int at = 0; at < std::ssize(code_) && graph_.has_model; ++at) {
        if (code_[at].op == Op::seed) seeds.push_back(at);
      }
      shared_divisors_ = reached_from(seeds, is_real_value);
      return;
    }
    const std::vector<bool> moved = reached_from({seed_}, is_real_value);
    std::vector<int> waiting, wanted;
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (code_[at].op == Op::derivative && moved[at]) waiting.push_back(at);
    }
    const std::vector<bool> waits = reached_from(waiting, is_real_value);
    for (const int at : waiting) {
      solved_[at] = code_[at].operands[1] == seed_ && !waits[code_[at].operands[0]];
      if (solved_[at]) wanted.push_back(code_[at].operands[0]);
    }
    sloped_ = structure_.needed_by(wanted, [&](int at) { return !moved[at]; });
    for (std::size_t at = 0; at < code_.size(); ++at) sloped_[at] = sloped_[at] && moved[at];
  }

  Instruction with_operands(int at, const std::vector<Term>& from) const {
    Instruction instruction = code_[at];
    for (int& operand : instruction.operands) operand = operand < 0 ? -1 : from[operand].id;
    if (is_arithmetic(instruction.op) || instruction.op == Op::gather) instruction.varies = false;
    return instruction;
  }

  Term slope_or_zero(int at) { return slopes_[at] ? slopes_[at] : builder_.real(code_[at].type, 0); }

  Term copied(int at) {
    const Instruction instruction = with_operands(at, values_);
    if (solved_[at]) return slope_or_zero(code_[at].operands[0]);
    if (instruction.op == Op::seed && seed_ < 0) return values_[code_[at].operands[0]];
    // A quotient and its slopes share one reciprocal, which often moves out of the loop over the samples.
    if (instruction.op == Op::divide && seed_ < 0 && shared_divisors_[code_[at].operands[1]]) {
      const Term dividend = values_[code_[at].operands[0]], reciprocal = 1 / values_[code_[at].operands[1]];
      return dividend.constant() == 1.0 ? reciprocal : dividend * reciprocal;
    }
    if (opens_block(instruction.op)) return builder_.open_block(instruction);
    if (instruction.op == Op::end) builder_.close_block();
    if (instruction.op == Op::end) return {};
    const Term term = is_ordered(instruction.op) ? builder_.ordered(instruction) : builder_.source(instruction);
    // Even a write that the seed does not reach must put its slope, 0.
    if ((instruction.op == Op::write || instruction.op == Op::enter) && slopes_[code_[at].operands[0]]) {
      Instruction beside = instruction;
      const int value = instruction.op == Op::write ? 1 : 2;
      beside.operands[0] = slopes_[code_[at].operands[0]].id;
      beside.operands[value] = slope_or_zero(code_[at].operands[value]).id;
      builder_.ordered(beside);
    }
    return term;
  }

  Term slope(int at) {
    const Instruction& old = code_[at];
    if (at == seed_) return builder_.real(old.type, 1);
    if (old.op == Op::fetch)
      fail(Status::formula, "derivative cannot follow a value through an output: keep it in a local");
    if (old.op == Op::write || old.op == Op::enter || old.op == Op::put) return {};
    if (old.op == Op::seed) return slopes_[old.operands[0]];
    Instruction beside = with_operands(at, values_);
    if (!is_arithmetic(old.op)) {
      if (old.op == Op::reduce) check_reduction(old);
      if (old.op != Op::table) beside.operands[0] = slope_or_zero(old.operands[0]).id;
      return is_ordered(old.op) ? builder_.ordered(beside) : builder_.source(beside);
    }
    std::array<Term, 3> operands, slopes;
    for (int number = 0; number < 3 && old.operands[number] >= 0; ++number) {
      operands[number] = values_[old.operands[number]];
      slopes[number] = slopes_[old.operands[number]];
    }
    if (graph_.has_model && old.op == Op::maths && static_cast<Maths>(old.detail) == Maths::exp && slopes[0])
      return slopes[0] * values_[at];
    return slopes[0] || slopes[1] || slopes[2] ? slope_of(old, values_[at], operands, slopes) : Term();
  }

  void check_reduction(const Instruction& reduction) const {
    if (graph_.reducers[reduction.source].kind != Reducer::Kind::sum || !code_[code_[seed_].operands[0]].is_uniform) {
      fail(Status::formula,
           "derivative follows only sum and mean over the elements, and only by a number: take the "
           "derivative inside the reduction");
    }
  }

  // Of the slopes by an earlier round's seed.
  void clear_tables() {
    for (int at = 0; at < seed_; ++at) {
      for (i64 place = 0; code_[at].op == Op::table && slopes_[at] && place < code_[at].detail; ++place) {
        builder_.ordered({Op::enter,
                          code_[at].type,
                          {slopes_[at].id, builder_.integer(place).id, builder_.real(code_[at].type, 0).id}});
      }
    }
  }

  Graph& graph_;
  const Code& code_;
  Structure structure_;
  int seed_;
  Builder builder_;
  std::vector<Term> values_, slopes_;
  std::vector<bool> sloped_, solved_, shared_divisors_;
};

}  // namespace

void differentiate(Graph& graph) {
  if (std::ranges::count(graph.code, Op::seed, &Instruction::op) == 0) return;
  i64 copied = 0;
  for (int round = 0;; ++round) {
    const auto first = std::ranges::find(graph.code, Op::derivative, &Instruction::op);
    const int seed = first == graph.code.end() ? -1 : first->operands[1];
    copied += std::ssize(graph.code);
    if (round > most_derivatives || copied > 8 * most_instructions)
      fail(Status::limit, "the formula has too many derivatives for its size: take them in a loop, or split it");
    graph.code = Copy(graph, seed).run();
    if (seed < 0) return;
  }
}

}  // namespace graft::formula
