#include "cpu/formulas/machine.h"

#include "formula/graph/evaluate.h"

namespace graft::cpu {
namespace {

using formula::Op;

// Blocks of whole vectors, short enough for all the registers to stay in the cache.
int lanes_for(const Program& program, i64 elements) {
  const i64 affordable = std::clamp<i64>((16 << 10) / std::max(program.registers, 1), 16, 1024);
  return static_cast<int>(round_up(std::min(affordable, std::max<i64>(elements, 1)), 16));
}

i64 lane_size(Type type) { return std::max<i64>(size_of(type), 4); }

template <class T>
void count_up(void* lanes, i64 first, i64 stride, int count) {
  for (int lane = 0; lane < count; ++lane)
    static_cast<T*>(lanes)[lane] = static_cast<T>(first) + lane * static_cast<T>(stride);
}

}  // namespace

Machine::Machine(const Program& program, const Sweep& sweep, const Axes* outer, const Axes& inner)
    : program_(program),
      sweep_(sweep),
      walk_(outer, inner),
      capacity_(lanes_for(program, inner.size() * (outer ? outer->size() : 1))),
      memory_(std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(program.registers) * capacity_ * 8 +
                                                          64)),
      registers_(memory_.get() + 64 - reinterpret_cast<std::uintptr_t>(memory_.get()) % 64) {
  values_.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    const formula::Instruction& instruction = step.instruction;
    values_.push_back(place(step));
    if (instruction.op > Op::uniform) continue;
    spread(step, instruction.op == Op::constant ? instruction.detail : sweep.uniform(instruction.source), capacity_);
  }
}

const void* Machine::value(int step, int lane) const {
  return static_cast<const std::byte*>(values_[step]) + lane * lane_size(program_.steps[step].instruction.type);
}

i64 Machine::integer(int step) const {
  u64 bits = 0;
  std::memcpy(&bits, values_[step], sizeof bits);
  return formula::integer_of(program_.steps[step].instruction.type, bits);
}

void Machine::spread(const Step& step, u64 bits, int lanes) const {
  if (!step.spreads) lanes = 1;
  if (lane_size(step.instruction.type) == 4) {
    std::fill_n(reinterpret_cast<u32*>(place(step)), lanes, static_cast<u32>(bits));
  } else {
    std::fill_n(reinterpret_cast<u64*>(place(step)), lanes, bits);
  }
}

void Machine::load(int at) {
  const Step& step = program_.steps[at];
  const int number = step.instruction.source;
  const formula::Stream& stream = sweep_.pass.streams[number];
  const i64 stride = walk_.stride(number);
  const std::byte* data = sweep_.data(number);
  // Read where it lies, unless one store could change what a later one is to write.
  const bool is_ready = stream.is_memory() && stream.type == step.instruction.type && stream.type != Type::boolean;
  if (is_ready && stride == 1 && runs().size() == 1 && program_.stored_parts <= 1) {
    values_[at] = data + walk_.offset(0, number) * size_of(stream.type);
    return;
  }
  values_[at] = place(step);
  for (std::size_t run = 0; run < runs().size(); ++run) {
    const auto [lane, count, position] = runs()[run];
    void* lanes = place(step) + lane * lane_size(step.instruction.type);
    const i64 offset = walk_.offset(run, number);
    if (!stream.is_memory()) {
      (stream.type == Type::i32 ? count_up<i32> : count_up<i64>)(lanes, offset, stride, count);
      continue;
    }
    const i64 parts = formula::part_count(stream.type);
    step.load(lanes, data + (offset * parts + step.instruction.detail) * size_of(part_of(stream.type)), stride * parts,
              count);
  }
}

void Machine::compute(i64 first, int lanes, const Results* results) {
  walk_.cover(first, lanes);
  const std::vector<Step>& steps = program_.steps;
  for (int at = 0; at < std::ssize(steps); ++at) {
    const Step& step = steps[at];
    const formula::Instruction& instruction = step.instruction;
    const auto [a, b, c] = instruction.operands;
    if (step.compute) {
      i64 detail = instruction.detail;
      if (instruction.op == Op::gather) {
        detail = reinterpret_cast<i64>(sweep_.gathered(instruction.source)) +
                 detail * size_of(part_of(sweep_.pass.gathered[instruction.source].type));
      }
      step.compute(place(step), {values_[a], b < 0 ? nullptr : values_[b], c < 0 ? nullptr : values_[c]},
                   instruction.varies ? lanes : 1, detail);
      if (step.spreads) spread(step, integer(at), lanes);
      continue;
    }
    const i64 bytes = lanes * lane_size(instruction.type);
    switch (instruction.op) {
      case Op::load: load(at); break;
      case Op::result: (*results)(instruction.source, instruction.detail, place(step)); break;
      case Op::variable:
      case Op::read: std::memcpy(place(step), values_[a], bytes); break;
      case Op::write: std::memcpy(place(steps[a]), values_[b], bytes); break;
      case Op::loop:
        spread(step, integer(a), lanes);
        if (integer(a) >= integer(b)) at = step.partner;
        break;
      case Op::end_loop:
        spread(steps[a], integer(a) + 1, lanes);
        if (integer(a) < integer(steps[a].instruction.operands[1])) at = a;
        break;
      default: break;
    }
  }
}

void Machine::store() const {
  for (const auto& [number, values] : program_.stores) {
    const Type type = sweep_.pass.streams[number].type;
    const i64 parts = formula::part_count(type);
    const StoreLoop loop = GRAFT_SIMD(store_loop)(type);
    std::byte* data = sweep_.data(number);
    for (int part = 0; part < parts; ++part) {
      for (std::size_t run = 0; run < runs().size(); ++run) {
        std::byte* to = data + (walk_.offset(run, number) * parts + part) * size_of(part_of(type));
        loop(value(values[part], runs()[run].lane), to, walk_.stride(number) * parts, runs()[run].count);
      }
    }
  }
}

}  // namespace graft::cpu
