#include "formula/plan/schedule.h"

#include <set>

#include "core/error.h"
#include "formula/graph/structure.h"
#include "formula/limits.h"
#include "formula/plan/traits.h"

namespace graft::formula {
namespace {

using Phase = Stage::Phase;
using Role = Stream::Role;

class Scheduler {
 public:
  Scheduler(Graph& graph, const Signature& signature)
      : graph_(graph), code_(graph.code), structure_(code_), signature_(signature), in_setup_(code_.size(), -1) {}

  Plan run() {
    const std::map<Stage, std::vector<int>> roots = roots_by_stage();
    is_alone_ = roots.size() == 1 && !graph_.is_joined;
    for (const auto& [stage, own] : roots) {
      const bool is_last = &stage == &roots.rbegin()->first;
      if (stage.phase == Phase::elements && goes_with_a_reduction(roots)) continue;
      const bool takes_elements =
          !is_last && goes_with_a_reduction(roots) && &stage == &std::next(roots.rbegin())->first;
      graph_.plan.passes.push_back(pass_of(stage, own, takes_elements ? roots.rbegin()->second : std::vector<int>()));
    }
    if (suits_lines(roots)) graph_.plan.in_lines = pass_in_lines(roots);
    if (std::ssize(graph_.plan.temporaries) > most_temporaries)
      fail(Status::limit, "the formula has too many reductions and scatters: split it");
    return std::move(graph_.plan);
  }

 private:
  // The instructions that leave something in memory.
  std::map<Stage, std::vector<int>> roots_by_stage() {
    std::map<Stage, std::vector<int>> roots;
    std::vector<int> all;
    for (int at = 0; at < std::ssize(code_); ++at) {
      const Instruction& it = code_[at];
      if (it.op == Op::store && it.source == domain_stream) {
        graph_.plan.domain.push_back(in_setup(it.operands[0]));
      } else if (it.op == Op::store || is_scattered_write(it.op)) {
        roots[(it.op == Op::store ? graph_.stream_stages : graph_.gathered_stages).at(it.source)].push_back(at);
        all.push_back(at);
      }
    }
    const std::vector<bool> needed = structure_.needed_by(all);
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (code_[at].op != Op::kept || !needed[at]) continue;
      const Stage& stage = graph_.stages[code_[at].source];
      roots[stage].push_back(at);
      kept_in_[at] = graph_.add_temporary({code_[at].type, {-1, stage.domain.collapsed_axes | stage.reduced_axes}});
    }
    return roots;
  }

  // Then it is with the last, so that an update in place comes after every read.
  bool goes_with_a_reduction(const std::map<Stage, std::vector<int>>& roots) const {
    return roots.size() > 1 && kept_in_.empty() && graph_.gathered_stages.empty() &&
           roots.rbegin()->first.phase == Phase::elements && std::next(roots.rbegin())->first.reduces;
  }

  bool suits_lines(const std::map<Stage, std::vector<int>>& roots) const {
    if (kept_in_.empty() || !graph_.gathered_stages.empty()) return false;
    const u32 axes = roots.begin()->first.reduced_axes;
    int full_passes = 0;
    for (const auto& [stage, own] : roots) {
      const bool is_kept_shape = stage.phase == Phase::kept_shapes;
      if (stage.domain.collapsed_axes != (is_kept_shape ? axes : 0)) return false;
      if (stage.phase == Phase::reductions && (!stage.reduces || stage.reduced_axes != axes)) return false;
      full_passes += is_kept_shape ? 0 : 1;
    }
    return axes != 0 && full_passes > 1;
  }

  int in_setup(int uniform) {
    if (in_setup_[uniform] >= 0) return in_setup_[uniform];
    std::set<int> missing;
    for (std::vector<int> pending{uniform}; !pending.empty();) {
      const int at = pending.back();
      pending.pop_back();
      if (at >= 0 && in_setup_[at] < 0 && missing.insert(at).second)
        pending.insert(pending.end(), code_[at].operands.begin(), code_[at].operands.end());
    }
    for (const int at : missing) {
      in_setup_[at] = static_cast<int>(graph_.plan.setup.size());
      for (int& operand : graph_.plan.setup.emplace_back(code_[at]).operands)
        operand = operand < 0 ? -1 : in_setup_[operand];
    }
    return in_setup_[uniform];
  }

  void begin_pass(const Stage& stage) {
    pass_ = {};
    pass_.domain = stage.domain;
    pass_.reduced_axes = stage.reduced_axes;
    pass_.wide = signature_.wide;
    pass_.regions.emplace_back();
    reducers_.clear();
    copies_.clear();
    is_rehearsal_ = stage.phase != Phase::elements;
  }

  void add_store(int root, std::vector<Store>& stores, bool is_result) {
    const Instruction& it = code_[root];
    Stream stream = it.op == Op::store ? graph_.streams[it.source] : Stream{Role::output, it.type, kept_in_.at(root)};
    if (is_result) stream.role = Role::result;
    if (it.op == Op::kept) writers_[stream.source] = static_cast<int>(graph_.plan.passes.size());
    const int number = number_in(pass_.streams, stream);
    auto store = std::ranges::find(stores, number, &Store::stream);
    if (store == stores.end()) store = stores.insert(store, {number, {-1, -1}});
    store->values[it.detail] = it.operands[0];
  }

  static std::vector<int*> values_of(std::vector<Store>& stores) {
    std::vector<int*> values;
    for (Store& store : stores) values.insert(values.end(), {store.values.data(), &store.values[1]});
    return values;
  }

  Pass pass_of(const Stage& stage, const std::vector<int>& own, const std::vector<int>& elements) {
    begin_pass(stage);
    std::vector<int> writes;
    for (const int root : own) {
      if (is_scattered_write(code_[root].op)) {
        writes.push_back(root);
      } else {
        add_store(root, stage.reduces ? pass_.results : pass_.stores, stage.reduces);
      }
    }
    pass_.epilogue = extract(values_of(pass_.results), {}, Op::result);
    for (const int root : elements) add_store(root, pass_.stores, false);
    std::vector<int*> values = values_of(pass_.stores);
    for (Reducer& reducer : pass_.reducers) values.insert(values.end(), {reducer.values.data(), &reducer.values[1]});
    pass_.body = extract(values, writes, Op::result);
    pass_.resumes = signature_.long_loops && pass_.regions.size() > 1;
    return finished();
  }

  Pass pass_in_lines(const std::map<Stage, std::vector<int>>& roots) {
    begin_pass(roots.begin()->first);
    pass_.in_lines = true;
    for (const auto& [stage, own] : roots) {
      const bool is_result = stage.phase != Phase::elements;
      for (const int root : own) {
        if (code_[root].op == Op::store) add_store(root, is_result ? pass_.results : pass_.stores, is_result);
      }
    }
    std::vector<int*> values = values_of(pass_.stores);
    for (int* value : values_of(pass_.results)) values.push_back(value);
    pass_.body = extract(values, {}, Op::reduce);
    for (const Instruction& it : pass_.body) {
      if (it.op == Op::reduce) pass_.reducers[it.source].values = {it.operands[0], it.operands[1]};
    }
    return finished();
  }

  Pass finished() {
    note_traits(pass_, is_alone_, graph_.has_model);
    return std::move(pass_);
  }

  // The code for some values, which are renumbered to match, and some writes. Reductions become `reduction`.
  Code extract(const std::vector<int*>& values, std::vector<int> roots, Op reduction) {
    for (const int* value : values) roots.push_back(*value);
    const auto is_given = [&](int at) {
      return code_[at].is_uniform ||
             (reduction == Op::result && (code_[at].op == Op::reduce || code_[at].op == Op::kept));
    };
    const std::vector<bool> needed = structure_.needed_by(roots, is_given);
    std::vector<int> moved_to(code_.size(), -1);
    const auto move = [&](int& at) { at = at < 0 ? -1 : moved_to[at]; };
    Code code;
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (!needed[at]) continue;
      if (code_[at].op == Op::kept && !is_given(at)) {
        moved_to[at] = moved_to[code_[at].operands[0]];
        continue;
      }
      Instruction& instruction = code.emplace_back(localised(at, reduction));
      if (instruction.op == Op::loop)
        pass_.regions.push_back({.begin = in_setup(instruction.operands[0]), .end = in_setup(instruction.operands[1])});
      std::ranges::for_each(instruction.operands, move);
      moved_to[at] = static_cast<int>(code.size()) - 1;
    }
    for (int* value : values) move(*value);
    return code;
  }

  // From the graph's lists to this pass's.
  Instruction localised(int at, Op reduction) {
    Instruction it = code_[at];
    if (it.is_uniform && it.op != Op::constant)
      return {
          .op = Op::uniform, .type = it.type, .source = number_in(pass_.uniforms, in_setup(at)), .is_uniform = true};
    if (it.op == Op::kept)
      return {
          .op = Op::load, .type = it.type, .source = stream({Role::input, it.type, kept_in_.at(at)}), .varies = true};
    if (it.op == Op::load) it.source = stream(graph_.streams[it.source]);
    if (uses_gathered(it.op)) it.source = gathered(graph_.gathered[it.source]);
    if (it.op != Op::reduce) return it;
    const Reducer reducer{
        graph_.reducers[it.source].kind, code_[it.operands[0]].type, {it.operands[0], it.operands[1]}};
    it.source = number_in(reducers_, reducer);
    if (it.source == std::ssize(pass_.reducers)) pass_.reducers.push_back(reducer);
    return reduction == Op::reduce
               ? it
               : Instruction{
                     .op = Op::result, .type = it.type, .detail = it.detail, .source = it.source, .varies = true};
  }

  void note_read(int array) {
    if (const auto writer = writers_.find(array); writer != writers_.end()) number_in(pass_.after, writer->second);
  }

  int stream(const Stream& stream) {
    if (stream.role == Role::input) note_read(stream.source);
    return number_in(pass_.streams, stream);
  }

  // A pass that needs what a recurrence writes, before the recurrence's own pass, plays it through on a copy.
  int gathered(Gathered array) {
    if (array.accumulates()) writers_[array.array] = static_cast<int>(graph_.plan.passes.size());
    if (array.use == Gathered::Use::read) note_read(array.array);
    if (array.use == Gathered::Use::written && is_rehearsal_) {
      const auto [copy, is_new] = copies_.try_emplace(array.array);
      if (is_new) copy->second = graph_.add_temporary({.type = array.type, .extent = {array.array}, .is_copy = true});
      array.array = copy->second;
    }
    return number_in(pass_.gathered, array);
  }

  Graph& graph_;
  const Code& code_;
  Structure structure_;
  const Signature& signature_;
  std::vector<int> in_setup_;
  std::map<int, int> kept_in_;  // the temporary of each Op::kept
  std::map<int, int> writers_;  // the pass that fills each temporary

  Pass pass_;
  std::vector<Reducer> reducers_;  // with the graph's numbers for their values
  std::map<int, int> copies_;
  bool is_rehearsal_ = false, is_alone_ = false;
};

}  // namespace

Plan schedule(Graph& graph, const Signature& signature) { return Scheduler(graph, signature).run(); }

}  // namespace graft::formula
