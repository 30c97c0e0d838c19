#include "gpu/formulas/body.h"

#include <ranges>

#include "formula/graph/evaluate.h"
#include "gpu/formulas/accumulators.h"
#include "gpu/formulas/pause.h"

namespace graft::gpu {

using formula::Instruction;
using formula::Op;

Body::Body(Ptx& ptx, const Layout& layout, const formula::Code& code, std::span<const Pack> packs, int lanes_per_pack,
           Surroundings surroundings)
    : ptx_(ptx),
      layout_(layout),
      code_(code),
      memory_(ptx, layout),
      packs_(packs),
      lanes_(packs.size() * lanes_per_pack),
      around_(std::move(surroundings)),
      values_(code.size()),
      loaded_(layout.access.size()) {
  around_.skipped.resize(code.size());
  around_.assumed.resize(code.size());
  // Loads go first: the compiler will not move one up past a maths function's branches, and they would wait in turn.
  // So does all that a resumed thread can have again without saving it.
  constexpr int most_early = 8;
  for (int at = 0, early = 0; at < std::ssize(code); ++at) {
    const bool is_early =
        around_.pause ? Pause::is_renewed(code[at].op) : code[at].op == Op::load && early++ < most_early;
    if (is_early && !around_.skipped[at]) values_[at] = emit(at);
  }
  if (around_.pause) around_.pause->resume();
  for (int at = 0; at < std::ssize(code); ++at) {
    if (values_[at].empty() && !around_.skipped[at]) values_[at] = emit(at);
    if (code[at].op == Op::loop && layout.pass.has_masked_loop && !around_.pause) gather_early(at);
  }
}

// For the same reason, the gathers of a solver's round go before its maths functions, where their places do not depend
// on its other work.
void Body::gather_early(int loop) {
  constexpr std::size_t most_in_flight = 24;
  const auto is_emitted = [&](int at) { return !values_[at].empty(); };
  std::set<int> possible;
  std::vector<int> gathers;
  bool has_maths = false;
  for (int at = loop + 1; !opens_block(code_[at].op) && code_[at].op != Op::end && code_[at].op != Op::write; ++at) {
    const Instruction& it = code_[at];
    has_maths |= it.op == Op::maths;
    const auto is_possible = [&](int operand) {
      return operand < 0 || is_emitted(operand) || possible.contains(operand);
    };
    if (is_ordered(it.op) || it.op == Op::maths || around_.skipped[at] ||
        !std::ranges::all_of(it.operands, is_possible))
      continue;
    possible.insert(at);
    if (it.op == Op::gather && gathers.size() * lanes_ < most_in_flight) gathers.push_back(at);
  }
  std::set<int> needed(gathers.begin(), gathers.end());
  for (const int at : possible | std::views::reverse) {
    if (needed.contains(at)) needed.insert(code_[at].operands.begin(), code_[at].operands.end());
  }
  for (const int at : needed) {
    if (has_maths && at >= 0 && !is_emitted(at)) values_[at] = emit(at);
  }
}

Body::Key Body::key_of(const Instruction& instruction, const std::array<Reg, 3>& operands) {
  const int source = instruction.op == Op::gather ? instruction.source : static_cast<int>(instruction.operand_type);
  return {instruction.op,
          instruction.type,
          instruction.detail,
          source,
          {operands[0].number, operands[1].number, operands[2].number}};
}

template <class Make>
Reg Body::shared(const Key& key, Make make) {
  if (around_.pause) return make();  // A register would live longer than its instruction says.
  for (const Block& block : blocks_ | std::views::reverse) {
    if (const auto found = block.known.find(key); found != block.known.end()) return found->second;
  }
  return blocks_.back().known[key] = make();
}

Reg Body::stepped(Reg value, i64 step) {
  if (const auto made = steps_.find(value.number); made != steps_.end() && !around_.pause) {
    step += made->second.second;
    value.number = made->second.first.number;
  }
  if (step == 0) return value;
  const Reg sum =
      shared({Op::add, value.type, step, 0, {value.number, -1, -1}}, [&] { return value + static_cast<f64>(step); });
  steps_[sum.number] = {value, step};
  return sum;
}

Lanes Body::load(const Instruction& instruction) {
  const int stream = instruction.source;
  const bool counts_up = !layout_.pass.streams[stream].is_memory() && layout_.access[stream] == Access::packed;
  std::array<Lanes, 2>& loaded = loaded_[stream];
  for (const Pack& pack : loaded[0].empty() ? packs_ : std::span<const Pack>()) {
    std::array<Lanes, 2> parts = counts_up ? std::array<Lanes, 2>() : memory_.load(stream, pack);
    for (int lane = 0; counts_up && lane < layout_.lanes; ++lane)
      parts[0].push_back(stepped(pack.offsets[stream], lane));
    for (const int part : {0, 1}) loaded[part].insert(loaded[part].end(), parts[part].begin(), parts[part].end());
  }
  return loaded[instruction.detail];
}

Lanes Body::reduce(const Instruction& instruction) {
  const auto [value, second, none] = instruction.operands;
  if (!reduced_.contains(instruction.source))
    reduced_[instruction.source] =
        around_.reduce(instruction.source, values_[value], second < 0 ? Lanes(lanes_) : values_[second]);
  Lanes everywhere(lanes_, reduced_[instruction.source][instruction.detail]);
  return everywhere;
}

// A row that all lanes read is added to the array's address once. No sum that is read can have wrapped.
Reg Body::gathered_address(const Instruction& gather, std::size_t lane) const {
  const Instruction& offset = code_[gather.operands[0]];
  if (offset.op == Op::add && !around_.pause) {
    const Lanes& row = values_[offset.operands[0]];
    if (code_[offset.operands[0]].op == Op::multiply && row.front() == row.back())
      return memory_.gathered_address(gather, values_[offset.operands[1]][lane],
                                      memory_.gathered_address(gather, row.front()));
  }
  return memory_.gathered_address(gather, values_[gather.operands[0]][lane]);
}

// The address of its first entry.
Reg Body::table(const Instruction& instruction) {
  if (around_.pause) return around_.pause->reserve(instruction.detail);
  const std::string name = text("table{}", ptx_.label());
  ptx_.line(".local .align 8 .b8 {}[{}]", name, instruction.detail * size_of(instruction.type));
  return ptx_.emit(Type::u64, "mov.u64", name);
}

Reg Body::use_table(const Instruction& instruction, const std::array<Reg, 3>& operands) const {
  const auto [start, place, value] = operands;
  const Reg is_inside =
      ptx_.apply(Op::below, place, place.like(static_cast<f64>(code_[instruction.operands[0]].detail)));
  const Reg address =
      around_.pause ? around_.pause->field(start, place) : memory_.address(start, place, size_of(instruction.type));
  const std::string form = text("{}.{}", around_.pause ? "global" : "local", suffix_of(instruction.type));
  if (value) {
    ptx_.line("@{} st.{} [{}], {}", is_inside.name(), form, address.name(), value.name());
    return {};
  }
  const Reg entry = ptx_.bits(instruction.type, 0);
  ptx_.line("@{} ld.{} {}, [{}]", is_inside.name(), form, entry.name(), address.name());
  return entry;
}

Reg Body::ordered(const Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands) {
  const auto [a, b, c] = operands;
  const std::size_t per_pack = lanes_ / packs_.size();
  const auto is_inside = [&, count = packs_[lane / per_pack].count] {
    return count.like(static_cast<f64>(lane % per_pack)) < count;
  };
  switch (instruction.op) {
    case Op::table: return table(instruction);
    case Op::look_up:
    case Op::enter: return use_table(instruction, operands);
    case Op::fetch: return memory_.gather(instruction, gathered_address(instruction, lane), b);
    case Op::put: memory_.put(instruction, gathered_address(instruction, lane), b & is_inside(), c); return {};
    case Op::accumulate: Accumulators(ptx_, layout_).accumulate(instruction.source, a, b & is_inside(), c); return {};
    case Op::write:
      ptx_.assign(a, b, lanes_ == 1 ? Reg() : c);
      return {};  // A single lane is here only if it takes the block.
    default: return ptx_.copy(a);
  }
}

// One access brings both parts of a complex element, and the other waits for its own instruction.
Reg Body::gather(const Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands) {
  const Reg element = gathered_address(instruction, lane);
  if (!is_complex(layout_.pass.gathered[instruction.source].type) || around_.pause)
    return memory_.gather(instruction, element, operands[1]);
  const std::vector<Reg> parts = memory_.gather_whole(instruction, element, operands[1]);
  Instruction other = instruction;
  other.detail ^= 1;
  blocks_.back().known[key_of(other, operands)] = parts[other.detail & 1];
  return parts[instruction.detail & 1];
}

Reg Body::unordered(const Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands) {
  if (instruction.op == Op::gather) return gather(instruction, lane, operands);
  // The conversion can round down by itself.
  const Instruction& first = code_[instruction.operands[0]];
  if (instruction.op == Op::saturate && is_integer(instruction.type) && first.op == Op::floor && !around_.pause)
    return ptx_.saturate(values_[first.operands[0]][lane], static_cast<Type>(instruction.detail), "rmi");
  return ptx_.compute(instruction, operands);
}

Reg Body::in_lane(const Instruction& instruction, std::size_t lane) {
  std::array<Reg, 3> operands;
  for (int at = 0; at < 3 && instruction.operands[at] >= 0; ++at)
    operands[at] = values_[instruction.operands[at]][lane];
  if (is_ordered(instruction.op)) return ordered(instruction, lane, operands);
  if (instruction.op <= Op::subtract && instruction.op >= Op::add && is_integer(instruction.type) &&
      instruction.type != Type::u64) {
    const Instruction& right = code_[instruction.operands[1]];
    const i64 step = formula::integer_of(right.type, right.detail);
    if (right.op == Op::constant && step > -1024 && step < 1024)
      return stepped(operands[0], instruction.op == Op::add ? step : -step);
  }
  return shared(key_of(instruction, operands), [&] { return unordered(instruction, lane, operands); });
}

Reg Body::any(int value) const {
  Reg any = values_[value].front();
  for (const Reg& lane : std::span(values_[value]).subspan(1)) any = any | lane;
  return any;
}

// Whether any lane takes another round. One comparison with an end lets the compiler unroll the loop.
Reg Body::goes_on(const Instruction& loop, Reg counter) const {
  const auto [first, end, until] = loop.operands;
  if (until < 0) return counter < values_[end].front();
  if (code_[until].type == Type::boolean) return (counter < values_[end].front()) & any(until);
  Reg latest = values_[until].front();
  for (const Reg& lane : std::span(values_[until]).subspan(1)) latest = max(latest, lane);
  return counter < latest;
}

Lanes Body::open_block(const Instruction& opening) {
  const auto [first, end, until] = opening.operands;
  const Block& block = blocks_.emplace_back(Block{ptx_.label(), ptx_.label(), until});
  if (opening.op == Op::branch) {
    ptx_.jump_unless(any(first), block.end);
    return {};
  }
  const Reg counter = ptx_.copy(values_[first].front());
  ptx_.jump_unless(goes_on(opening, counter), block.end);
  ptx_.place(block.again);
  Lanes everywhere(lanes_, counter);
  return everywhere;
}

void Body::close_block(int opening) {
  const Block& block = blocks_.back();
  if (code_[opening].op == Op::loop) {
    const Reg counter = values_[opening].front();
    ptx_.assign(counter, counter + 1);
    const Reg again = goes_on(code_[opening], counter);
    if (around_.pause) {
      ptx_.when(again, [&] { around_.pause->before_next_round(opening, block.again, values_); });
    } else {
      ptx_.jump_if(again, block.again);
    }
  }
  ptx_.place(block.end);
  blocks_.pop_back();
}

Lanes Body::emit(int at) {
  const Instruction& instruction = code_[at];
  const auto everywhere = [&](Reg value) { return Lanes(lanes_, value); };
  if (around_.assumed[at])
    return everywhere(shared({Op::constant, Type::boolean, 1, 0, {}}, [&] { return ptx_.bits(Type::boolean, 1); }));
  switch (instruction.op) {
    case Op::constant: return everywhere(ptx_.bits(instruction.type, instruction.detail));
    case Op::uniform: return everywhere(memory_.parameter(layout_.uniform_slot(instruction.source), instruction.type));
    case Op::load: return load(instruction);
    case Op::reduce: return reduce(instruction);
    case Op::result: return around_.results[instruction.source][instruction.detail];
    case Op::loop:
    case Op::branch: return open_block(instruction);
    case Op::end: close_block(instruction.operands[0]); return {};
    case Op::read:
      // A single lane is in a loop only while it runs.
      if (lanes_ == 1 && instruction.operands[0] == blocks_.back().until) return {ptx_.bits(Type::boolean, 1)};
      break;
    default: break;
  }
  Lanes lanes;
  for (std::size_t lane = 0; lane < lanes_; ++lane) lanes.push_back(in_lane(instruction, lane));
  return lanes;
}

void Body::store(std::span<const formula::Store> stores) const {
  const std::size_t per_pack = lanes_ / packs_.size();
  for (std::size_t pack = 0; pack < packs_.size(); ++pack) {
    for (const auto& [stream, values] : stores) {
      std::array<Lanes, 2> parts;
      for (int part = 0; part < 2 && values[part] >= 0; ++part) {
        const auto lanes = std::span(values_[values[part]]).subspan(pack * per_pack, per_pack);
        parts[part].assign(lanes.begin(), lanes.end());
      }
      memory_.store(stream, packs_[pack], parts);
    }
  }
}

}  // namespace graft::gpu
