// Cuts a graph into the work for the host and the passes over the domain, and drops what no output needs.
#include <functional>
#include <span>
#include <string>

#include "formula/graph/graph.h"

namespace graft::formula {
namespace {

// Roughly, in machine instructions.
Effort effort_of(const Instruction& instruction) {
  if (instruction.op <= Op::uniform || instruction.op == Op::read || instruction.op == Op::write) return {};
  const bool is_long = instruction.op == Op::divide || instruction.op == Op::sqrt;
  const f64 weight = instruction.op == Op::maths ? 50 : is_long ? 16 : instruction.op == Op::gather ? 8 : 1;
  const bool in_f64 = instruction.type == Type::f64 || instruction.operand_type == Type::f64;
  return {instruction.op == Op::maths ? 8.0 : 1.0, weight, in_f64 ? weight : 0};
}

class Scheduler {
 public:
  Scheduler(const Graph& graph, bool wide)
      : graph_(graph), entries_(graph.builder.entries()), wide_(wide), in_setup_(entries_.size(), -1) {}

  Plan run() {
    // Element-wise outputs go with the last pass, so that an update in place comes after every read.
    std::map<u32, std::vector<Store>> reductions;
    std::vector<Store> elementwise;
    for (const Graph::Output& output : graph_.outputs) {
      plan_.outputs.push_back(output.description);
      (output.is_reduced ? reductions[output.description.reduced_axes] : elementwise).push_back(output.store);
    }
    if (reductions.empty()) reductions[0] = {};
    for (const auto& [axes, results] : reductions) {
      add_pass(axes, results, axes == reductions.rbegin()->first ? elementwise : std::vector<Store>());
    }
    return std::move(plan_);
  }

 private:
  // What the roots depend on, by instruction. A search for a kernel stops at uniforms.
  std::vector<bool> needed_by(std::vector<int> pending, bool into_uniforms) const {
    std::vector<bool> needed(entries_.size());
    while (!pending.empty()) {
      const int id = pending.back();
      pending.pop_back();
      if (id < 0 || needed[id]) continue;
      needed[id] = true;
      if (entries_[id].uniform && (!into_uniforms || in_setup_[id] >= 0)) continue;
      pending.insert(pending.end(), entries_[id].instruction.operands.begin(), entries_[id].instruction.operands.end());
      pending.push_back(entries_[id].partner);
    }
    return needed;
  }

  void add_to_setup(const std::vector<int>& uniforms) {
    const std::vector<bool> needed = needed_by(uniforms, true);
    for (std::size_t id = 0; id < entries_.size(); ++id) {
      if (!needed[id] || in_setup_[id] >= 0) continue;
      in_setup_[id] = static_cast<int>(plan_.setup.size());
      for (int& operand : plan_.setup.emplace_back(entries_[id].instruction).operands)
        operand = operand < 0 ? -1 : in_setup_[operand];
    }
  }

  // The code for these values, which are renumbered to match.
  Code extract(const std::vector<int*>& roots) {
    const std::vector<bool> needed = needed_by(values_of(roots), false);
    std::vector<int> moved_to(entries_.size(), -1);
    const auto move = [&](int& id) { id = id < 0 ? -1 : moved_to[id]; };
    Code code;
    for (const int id : graph_.builder.order()) {
      Instruction instruction = entries_[id].instruction;
      if (!needed[instruction.op == Op::end_loop ? instruction.operands[0] : id]) continue;
      if (entries_[id].uniform && instruction.op != Op::constant) {
        instruction = {.op = Op::uniform, .type = instruction.type, .source = number_in(pass_.uniforms, id)};
      }
      localise(instruction);
      track_effort(instruction);
      std::ranges::for_each(instruction.operands, move);
      moved_to[id] = static_cast<int>(code.size());
      code.push_back(instruction);
    }
    for (int* root : roots) move(*root);
    return code;
  }

  // From the graph's lists to this pass's.
  void localise(Instruction& instruction) {
    int& source = instruction.source;
    if (instruction.op == Op::load) source = number_in(pass_.streams, graph_.streams[source]);
    if (instruction.op == Op::result) source = number_in(reducers_, source);
    if (instruction.op == Op::gather) source = number_in(pass_.gathered, graph_.gathered[source]);
  }

  void track_effort(const Instruction& instruction) {
    if (instruction.op == Op::loop) {
      pass_.regions.push_back({region_, instruction.operands[0], instruction.operands[1]});
      region_ = static_cast<int>(pass_.regions.size()) - 1;
    }
    Region& region = pass_.regions[region_];
    if (instruction.op == Op::end_loop) {
      region_ = region.parent;
      return;
    }
    const Effort effort = effort_of(instruction);
    region.effort.counted += effort.counted;
    region.effort.operations += effort.operations;
    region.effort.f64_operations += effort.f64_operations;
  }

  std::vector<int*> localise(std::vector<Store>& stores) {
    std::vector<int*> values;
    for (Store& store : stores) {
      store.stream = number_in(pass_.streams, graph_.streams[store.stream]);
      for (int& value : store.values) values.push_back(&value);
    }
    return values;
  }

  void add_pass(u32 axes, const std::vector<Store>& results, const std::vector<Store>& stores) {
    pass_ = {.wide = wide_, .reduced_axes = axes, .stores = stores, .results = results, .regions = {Region()}};
    reducers_.clear();
    pass_.epilogue = extract(localise(pass_.results));
    for (const int reducer : reducers_) pass_.reducers.push_back(graph_.reducers[reducer]);
    std::vector<int*> roots = localise(pass_.stores);
    for (Reducer& reducer : pass_.reducers) {
      for (int& value : reducer.values) roots.push_back(&value);
    }
    pass_.body = extract(roots);

    std::vector<int*> uniforms;
    for (int& uniform : pass_.uniforms) uniforms.push_back(&uniform);
    for (Region& loop : std::span(pass_.regions).subspan(1)) uniforms.insert(uniforms.end(), {&loop.begin, &loop.end});
    add_to_setup(values_of(uniforms));
    for (int* uniform : uniforms) *uniform = in_setup_[*uniform];
    pass_.fingerprint = fingerprint();
    plan_.passes.push_back(std::move(pass_));
  }

  static std::vector<int> values_of(const std::vector<int*>& places) {
    std::vector<int> values;
    values.reserve(places.size());
    for (const int* place : places) values.push_back(*place);
    return values;
  }

  u64 fingerprint() const {
    std::vector<i64> facts{wide_};
    const auto note = [&](auto... values) {
      facts.insert(facts.end(), {static_cast<i64>(values)..., sizeof...(values)});
    };
    for (const Stream& stream : pass_.streams) note(stream.role, stream.type);
    for (const Gathered& array : pass_.gathered) note(array.type, array.may_be_written, 0);
    for (const Reducer& reducer : pass_.reducers)
      note(reducer.kind, reducer.type, reducer.values[0], reducer.values[1]);
    for (const auto& [code, stores] : {std::tie(pass_.body, pass_.stores), std::tie(pass_.epilogue, pass_.results)}) {
      for (const Instruction& it : code)
        note(it.op, it.type, it.operands[0], it.operands[1], it.operands[2], it.detail, it.source);
      for (const Store& store : stores) note(store.stream, store.values[0], store.values[1], 0, 0);
    }
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(facts.data()), facts.size() * sizeof(i64)});
  }

  const Graph& graph_;
  const std::vector<Builder::Entry>& entries_;
  bool wide_;
  std::vector<int> in_setup_;
  Plan plan_;

  Pass pass_;
  std::vector<int> reducers_;
  int region_ = 0;
};

}  // namespace

Plan schedule(const Graph& graph, const Signature& signature) { return Scheduler(graph, signature.wide).run(); }

}  // namespace graft::formula
