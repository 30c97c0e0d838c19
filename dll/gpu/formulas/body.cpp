#include "gpu/formulas/body.h"

namespace graft::gpu {

using formula::Op;

Body::Body(Ptx& ptx, const Layout& layout, const formula::Code& code, std::span<const Pack> packs, int lanes_per_pack,
           std::span<const std::array<Lanes, 2>> results)
    : ptx_(ptx),
      layout_(layout),
      code_(code),
      memory_(ptx, layout),
      packs_(packs),
      lanes_(packs.size() * lanes_per_pack),
      results_(results),
      loaded_(layout.access.size()) {
  // Loads go first: the compiler will not move one up past a maths function's branches, and they would wait in turn.
  constexpr int most_early = 8;
  int early = 0;
  for (const formula::Instruction& instruction : code) {
    if (instruction.op == Op::load && early++ < most_early) load(instruction);
  }
  values_.reserve(code.size());
  for (const formula::Instruction& instruction : code) values_.push_back(emit(instruction));
}

Lanes Body::load(const formula::Instruction& instruction) {
  std::array<Lanes, 2>& loaded = loaded_[instruction.source];
  for (const Pack& pack : loaded[0].empty() ? packs_ : std::span<const Pack>()) {
    const std::array<Lanes, 2> parts = memory_.load(instruction.source, pack);
    for (const int part : {0, 1}) loaded[part].insert(loaded[part].end(), parts[part].begin(), parts[part].end());
  }
  return loaded[instruction.detail];
}

// A row that all lanes read is added to the array's address once. No sum that is read can have wrapped.
Reg Body::gathered_address(const formula::Instruction& gather, std::size_t lane) const {
  const formula::Instruction& offset = code_[gather.operands[0]];
  if (offset.op == Op::add) {
    const Lanes& row = values_[offset.operands[0]];
    if (code_[offset.operands[0]].op == Op::multiply && row.front() == row.back())
      return memory_.gathered_address(gather, values_[offset.operands[1]][lane],
                                      memory_.gathered_address(gather, row.front()));
  }
  return memory_.gathered_address(gather, values_[gather.operands[0]][lane]);
}

Lanes Body::in_each_lane(const formula::Instruction& instruction) {
  Lanes lanes;
  std::array<Reg, 3> previous;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    std::array<Reg, 3> operands;
    for (int at = 0; at < 3 && instruction.operands[at] >= 0; ++at)
      operands[at] = values_[instruction.operands[at]][lane];
    if (operands == previous && instruction.op != Op::variable) {
      lanes.push_back(lanes.back());
    } else if (instruction.op == Op::gather) {
      lanes.push_back(memory_.gather(instruction, gathered_address(instruction, lane), operands[1]));
    } else if (instruction.op == Op::write) {
      ptx_.assign(operands[0], operands[1]);
      lanes.push_back(operands[0]);
    } else {
      lanes.push_back(instruction.op < Op::add ? ptx_.copy(operands[0]) : ptx_.compute(instruction, operands));
    }
    previous = operands;
  }
  return lanes;
}

Lanes Body::emit(const formula::Instruction& instruction) {
  const auto operand = [&](int at) { return values_[instruction.operands[at]].front(); };
  const auto everywhere = [&](Reg value) { return Lanes(lanes_, value); };
  switch (instruction.op) {
    case Op::constant: return everywhere(ptx_.bits(instruction.type, instruction.detail));
    case Op::uniform: return everywhere(memory_.parameter(layout_.uniform_slot(instruction.source), instruction.type));
    case Op::load: return load(instruction);
    case Op::result: return results_[instruction.source][instruction.detail];
    case Op::loop: {
      const Loop& loop = loops_.emplace_back(Loop{ptx_.label(), ptx_.label(), operand(1)});
      const Reg counter = ptx_.copy(operand(0));
      ptx_.jump_unless(counter < loop.limit, loop.end);
      ptx_.place(loop.again);
      return everywhere(counter);
    }
    case Op::end_loop:
      ptx_.assign(operand(0), operand(0) + 1);
      ptx_.jump_if(operand(0) < loops_.back().limit, loops_.back().again);
      ptx_.place(loops_.back().end);
      loops_.pop_back();
      return {};
    default: return in_each_lane(instruction);
  }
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
