#include "formula/plan/traits.h"

#include <map>

#include "formula/graph/evaluate.h"
#include "formula/graph/structure.h"

namespace graft::formula {
namespace {

// Whether each value is computed from indices, counters and numbers by sums and products alone. Neighbours that
// gather at such places mostly share their cache lines. So do the rounds of a loop that walks on from anywhere.
std::vector<bool> regular_values(const Pass& pass) {
  std::vector<bool> regular;
  for (const Instruction& it : pass.body) {
    const bool is_source = !it.varies || (it.op == Op::load && !pass.streams[it.source].is_memory());
    const auto is_regular = [&](int operand) { return operand < 0 || regular[operand]; };
    const bool walks_on = it.op == Op::add && pass.body[it.operands[1]].op == Op::loop;
    regular.push_back(is_source || walks_on ||
                      (is_arithmetic(it.op) && it.op != Op::maths && std::ranges::all_of(it.operands, is_regular)));
  }
  return regular;
}

Work work_of(const Pass& pass, const Instruction& it, const std::vector<bool>& regular, bool is_per_line) {
  const f64 weight = operation_of(it.op).weight;
  if (weight == 0) return {};
  const bool in_f64 = is_arithmetic(it.op) && (it.type == Type::f64 || it.operand_type == Type::f64);
  Work work{it.op == Op::maths ? 8.0 : 1.0, weight, in_f64 ? weight : 0};
  if (uses_gathered(it.op)) work.gathers = !it.varies ? 1.0 / 32 : regular[it.operands[0]] ? 1.0 / 8 : 1;
  if (it.op == Op::look_up || it.op == Op::enter) work.gathers = 1.0 / 4;
  if (uses_gathered(it.op) && it.varies)
    work.gathered_bytes = static_cast<f64>(size_of(part_of(pass.gathered[it.source].type)));
  const bool in_f32 = is_arithmetic(it.op) && (it.type == Type::f32 || it.operand_type == Type::f32);
  if (!is_per_line) (in_f64 ? work.in_f64 : in_f32 ? work.in_f32 : work.in_others) = weight;
  work.accumulations = it.op == Op::accumulate ? 1 : 0;
  return work;
}

void measure(Pass& pass) {
  const std::vector<bool> regular = regular_values(pass);
  std::vector<bool> per_line;
  int region = 0, loops = 0;
  for (const Instruction& it : pass.body) {
    const auto is_shared = [&](int operand) { return operand < 0 || per_line[operand]; };
    per_line.push_back(it.is_uniform || it.op == Op::reduce ||
                       (is_arithmetic(it.op) && std::ranges::all_of(it.operands, is_shared)));
    if (it.op == Op::loop) {
      pass.regions[++loops].parent = region;
      region = loops;
    }
    pass.regions[region].work.add(work_of(pass, it, regular, per_line.back() && it.op != Op::reduce));
    if (it.op == Op::end && pass.body[it.operands[0]].op == Op::loop) region = pass.regions[region].parent;
  }
  for (const Instruction& it : pass.epilogue) pass.regions[0].work.add(work_of(pass, it, {}, true));
}

// Whether it reads an array, outside all blocks, at many places that are the element's own but for constants.
bool is_stencil(const Pass& pass) {
  const std::vector<bool> regular = regular_values(pass);
  std::map<int, int> taps;
  int depth = 0, most = 0;
  for (const Instruction& it : pass.body) {
    depth += opens_block(it.op) ? 1 : it.op == Op::end ? -1 : 0;
    if (it.op == Op::saturate && is_integer(it.type) && it.varies && regular[it.operands[0]]) return false;
    if (it.op == Op::gather && it.varies && depth == 0 && regular[it.operands[0]])
      most = std::max(most, ++taps[it.source]);
  }
  return most >= 5 && pass.regions.size() == 1 && pass.reducers.empty();
}

std::string key_of(const Pass& pass) {
  std::string key;
  const auto add = [&](i64 fact) {
    auto rest = static_cast<u64>(fact) + 1;
    for (; rest >= 128; rest >>= 7) key += static_cast<char>(rest | 128);
    key += static_cast<char>(rest);
  };
  const auto note = [&](auto... facts) { (add(static_cast<i64>(facts)), ...); };
  note(pass.wide, pass.in_lines, pass.resumes, pass.streams.size(), pass.gathered.size(), pass.reducers.size());
  for (const Stream& stream : pass.streams) note(stream.role, stream.type);
  for (const Gathered& array : pass.gathered) note(array.type, array.use);
  for (const Reducer& reducer : pass.reducers) note(reducer.kind, reducer.type, reducer.values[0], reducer.values[1]);
  for (const auto& [code, stores] : {std::tie(pass.body, pass.stores), std::tie(pass.epilogue, pass.results)}) {
    note(code.size(), stores.size());
    for (const Instruction& it : code)
      note(it.op, it.type, it.operands[0], it.operands[1], it.operands[2], it.detail, it.source);
    for (const Store& store : stores) note(store.stream, store.values[0], store.values[1]);
  }
  note(pass.rounding);
  return key;
}

}  // namespace

std::vector<int> regular_bounds_tests(const Pass& pass) {
  const std::vector<bool> regular = regular_values(pass);
  const Structure structure(pass.body);
  std::vector<int> tests;
  for (int at = 0; at < std::ssize(pass.body); ++at) {
    if (pass.body[at].op == Op::below && regular[at] && structure.block[at] < 0) tests.push_back(at);
  }
  return tests;
}

void note_traits(Pass& pass, bool is_alone, bool has_model) {
  measure(pass);
  pass.is_stencil = is_stencil(pass);
  pass.has_masked_loop =
      std::ranges::any_of(pass.body, [](const Instruction& it) { return it.op == Op::loop && it.operands[2] >= 0; });
  if (is_alone && (pass.is_stencil || pass.has_masked_loop)) pass.rounding = Rounding::fused;
  if (has_model) pass.rounding = Rounding::rough;
  pass.key = key_of(pass);
}

Work work_of(const Plan& plan, const Pass& pass, std::span<const u64> setup) {
  const auto bound = [&](int at) { return integer_of(plan.setup[at].type, setup[at]); };
  Work total;
  for (const Region& region : pass.regions) {
    f64 times = 1;
    for (const Region* loop = &region; loop->parent >= 0; loop = &pass.regions[loop->parent]) {
      const u64 rounds =
          bound(loop->end) > bound(loop->begin) ? static_cast<u64>(bound(loop->end)) - bound(loop->begin) : 0;
      times = std::min(times * static_cast<f64>(rounds), 1e30);
    }
    total.add(region.work, times);
  }
  return total;
}

i64 Plan::bytes() const {
  std::size_t bytes = sizeof(Plan) + setup.capacity() * sizeof(Instruction) + names.size();
  const auto add = [&](const Pass& pass) {
    bytes += sizeof(Pass) + (pass.body.capacity() + pass.epilogue.capacity()) * sizeof(Instruction) +
             pass.streams.capacity() * sizeof(Stream) + pass.key.capacity();
  };
  std::ranges::for_each(passes, add);
  if (in_lines) add(*in_lines);
  return static_cast<i64>(bytes);
}

}  // namespace graft::formula
