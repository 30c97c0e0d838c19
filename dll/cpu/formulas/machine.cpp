#include "cpu/formulas/machine.h"

#include "formula/graph/evaluate.h"

namespace graft::cpu {
namespace {

using formula::Op;

// Blocks of whole vectors, short enough for all the registers to stay in the cache. A loop that lanes leave lasts as
// long as its slowest, so its blocks are shorter still; but if it holds a loop of sums, as a solver does, the time goes
// there, and that touches few of the registers.
int lanes_for(const Program& program, const BoundPass& bound, i64 elements) {
  const i64 registers = std::max(program.registers + program.table_entries / 4, 1);
  const i64 affordable = program.sums_in_masked_loop
                             ? std::clamp<i64>((128 << 10) / registers, 16, 256)
                             : std::clamp<i64>((16 << 10) / registers, 16, program.has_masked_loop ? 128 : 1024);
  const i64 least = bound.pass.in_lines ? bound.reduced.size() : 1;
  return static_cast<int>(round_up(std::max(std::min(affordable, elements), least), 16));
}

i64 lane_size(Type type) { return std::max<i64>(size_of(type), 4); }

// A table's entries follow one another, each with all its lanes.
template <class Word>
void look_up(void* result, const std::byte* table, i64 length, i64 capacity, const i32* places, int lanes) {
  const auto* entries = reinterpret_cast<const Word*>(table);
  for (int lane = 0; lane < lanes; ++lane)
    static_cast<Word*>(result)[lane] =
        places[lane] >= 0 && places[lane] < length ? entries[places[lane] * capacity + lane] : 0;
}

template <class Word>
void enter(const void* values, std::byte* table, i64 length, i64 capacity, const i32* places, int lanes) {
  auto* entries = reinterpret_cast<Word*>(table);
  for (int lane = 0; lane < lanes; ++lane) {
    if (places[lane] >= 0 && places[lane] < length)
      entries[places[lane] * capacity + lane] = static_cast<const Word*>(values)[lane];
  }
}

}  // namespace

Machine::Machine(const Program& program, const BoundPass& bound, const Axes* outer, const Axes& inner)
    : program_(program),
      bound_(bound),
      walk_(outer, inner),
      capacity_(lanes_for(program, bound, inner.size() * (outer ? outer->size() : 1))),
      memory_(std::make_unique_for_overwrite<std::byte[]>(
          static_cast<std::size_t>(program.registers + program.table_entries) * pitch() + 64)),
      registers_(memory_.get() + 64 - reinterpret_cast<std::uintptr_t>(memory_.get()) % 64) {
  values_.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    const formula::Instruction& instruction = step.instruction;
    values_.push_back(place(step));
    lanes_.push_back({instruction.varies ? Course::any : Course::level});
    if (instruction.op > Op::uniform) continue;
    broadcast(step, instruction.op == Op::constant ? instruction.detail : bound.uniform(instruction.source), capacity_);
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

void Machine::broadcast(const Step& step, u64 bits, int lanes) const {
  if (!step.is_broadcast) lanes = 1;
  GRAFT_SIMD(fill_lanes)(place(step), lane_size(step.instruction.type), bits, lanes);
}

void Machine::spread(int at, int lanes) {
  if (at < 0 || lanes_[at].is_spread) return;
  const Step& step = program_.steps[at];
  lanes_[at].is_spread = true;
  if (lanes_[at].course == Course::rising) return GRAFT_SIMD(count_up)(Type::i32, place(step), integer(at), 1, lanes);
  u64 bits = 0;
  std::memcpy(&bits, place(step), sizeof bits);
  GRAFT_SIMD(fill_lanes)(place(step), lane_size(step.instruction.type), bits, lanes);
}

// Of a pure step. Only an i32 rises, and it may wrap.
Machine::Course Machine::course_of(const formula::Instruction& instruction, int lanes) const {
  const auto [a, b, c] = instruction.operands;
  const auto goes = [&](int operand) { return operand < 0 ? Course::level : lanes_[operand].course; };
  const Course first = goes(a), second = goes(b);
  if (first == Course::any || second == Course::any || goes(c) != Course::level) return Course::any;
  if (first == second) return first == Course::level ? first : Course::any;
  if (instruction.op == Op::add) return Course::rising;
  if (first != Course::rising) return Course::any;
  const i64 low = integer(a), high = low + lanes - 1;
  switch (instruction.op) {
    case Op::subtract: return Course::rising;
    case Op::below: return low >= 0 && high < integer(b) ? Course::level : Course::any;
    case Op::min: return high <= integer(b) ? Course::rising : Course::any;
    case Op::max: return low >= integer(b) && high <= INT32_MAX ? Course::rising : Course::any;
    default: return Course::any;
  }
}

// Tells how many lanes the step must compute, and readies its operands for that.
int Machine::lanes_to_compute(int at, int lanes) {
  const Step& step = program_.steps[at];
  if (step.is_pure) {
    const Course course = course_of(step.instruction, lanes);
    lanes_[at] = {course, course == Course::any};
    if (course != Course::any) return 1;
  }
  for (const int operand : step.instruction.operands) spread(operand, lanes);
  return lanes;
}

// Whether elements can be read where they lie. Not if one store could change what a later one is to write.
bool Machine::lies_ready(const Step& step, Type stored) const {
  return stored == step.instruction.type && stored != Type::boolean && program_.stored_parts <= 1;
}

// Carries out a gather if its lanes are all valid, and read neighbours.
bool Machine::reads_stretch(int at, int lanes) {
  const Step& step = program_.steps[at];
  const int offsets = step.instruction.operands[0], valid = step.instruction.operands[1];
  values_[at] = place(step);
  if (lanes_[offsets].course != Course::rising || lanes_[valid].course != Course::level || integer(valid) == 0)
    return false;
  const View& array = bound_.gathered(step.instruction.source);
  const i64 parts = formula::part_count(array.type);
  const std::byte* first =
      array.data + (integer(offsets) * parts + step.instruction.detail) * size_of(part_of(array.type));
  lanes_[at] = {};
  if (lies_ready(step, array.type)) {
    values_[at] = first;
  } else {
    step.load(place(step), first, parts, lanes);
  }
  return true;
}

int Machine::lanes_from(i64 first, i64 end) const {
  constexpr i64 long_row = 200;
  const i64 row = walk_.row_length(), left = std::min(end - first, row >= long_row ? row - first % row : end - first);
  return static_cast<int>(
      left <= capacity_ ? left : std::min<i64>(capacity_, round_up(ceil_div(left, ceil_div(left, capacity_)), 16)));
}

void Machine::load(int at) {
  const Step& step = program_.steps[at];
  const int number = step.instruction.source;
  const formula::Stream& stream = bound_.pass.streams[number];
  const i64 stride = walk_.stride(number);
  const std::byte* data = bound_.data(number);
  lanes_[at] = {};
  if (stream.is_memory() && lies_ready(step, stream.type) && walk_.is_unbroken(number)) {
    values_[at] = data + walk_.offset(0, number) * size_of(stream.type);
    return;
  }
  values_[at] = place(step);
  const bool rises = stride == 1 && !stream.is_memory() && stream.type == Type::i32;
  const bool is_single = (stride == 0 || rises) && runs().size() == 1;
  if (is_single) lanes_[at] = {rises ? Course::rising : Course::level, false};
  for (std::size_t run = 0; run < runs().size(); ++run) {
    const int lane = runs()[run].lane, count = is_single ? 1 : runs()[run].count;
    void* lanes = place(step) + lane * lane_size(step.instruction.type);
    const i64 offset = walk_.offset(run, number);
    if (!stream.is_memory()) {
      GRAFT_SIMD(count_up)(stream.type, lanes, offset, stride, count);
      continue;
    }
    const i64 parts = formula::part_count(stream.type);
    step.load(lanes, data + (offset * parts + step.instruction.detail) * size_of(part_of(stream.type)), stride * parts,
              count);
  }
}

void Machine::use_table(const Step& step, int lanes) const {
  const auto [number, places, value] = step.instruction.operands;
  const Step& table = program_.steps[number];
  std::byte* entries = registers_ + (program_.registers + table.first_entry) * pitch();
  const bool is_long = lane_size(step.instruction.type) == 8;
  const auto* at = static_cast<const i32*>(values_[places]);
  if (value < 0)
    return (is_long ? look_up<u64> : look_up<u32>)(place(step), entries, table.instruction.detail, capacity_, at,
                                                   lanes);
  (is_long ? enter<u64> : enter<u32>)(values_[value], entries, table.instruction.detail, capacity_, at, lanes);
}

// Whether any lane takes a branch, or another round of a loop.
bool Machine::enters(int block, int lanes) const {
  const auto [first, end, until] = program_.steps[block].instruction.operands;
  if (end < 0) return GRAFT_SIMD(any_lane)(values_[first], lanes);
  const i64 counter = integer(block);
  if (counter >= integer(end) || until < 0) return counter < integer(end);
  const formula::Instruction& own = program_.steps[until].instruction;
  if (own.type == Type::boolean) return GRAFT_SIMD(any_lane)(values_[until], lanes);
  return with_scalar(own.type, [&]<class T>(T) {
    const std::span ends(static_cast<const T*>(values_[until]), own.varies ? lanes : 1);
    return std::ranges::any_of(ends, [&](T own_end) { return counter < static_cast<i64>(own_end); });
  });
}

void Machine::compute(i64 first, int lanes, const Outside& outside) {
  walk_.cover(first, lanes);
  const std::vector<Step>& steps = program_.steps;
  for (int at = 0; at < std::ssize(steps); at = steps[at].next) {
    const Step& step = steps[at];
    const formula::Instruction& instruction = step.instruction;
    const auto [a, b, c] = instruction.operands;
    const Operands operands{a < 0 ? nullptr : values_[a], b < 0 ? nullptr : values_[b], c < 0 ? nullptr : values_[c]};
    if (instruction.op == Op::gather && reads_stretch(at, lanes)) continue;
    const int count = step.compute != nullptr && !instruction.varies ? 1 : lanes_to_compute(at, lanes);
    if (step.compute) {
      i64 detail = instruction.detail;
      if (!is_arithmetic(instruction.op)) {
        const View& array = bound_.gathered(instruction.source);
        detail = reinterpret_cast<i64>(array.data) + detail * size_of(part_of(array.type));
      }
      step.compute(place(step), operands, count, detail);
      if (step.is_broadcast) broadcast(step, integer(at), lanes);
      continue;
    }
    const i64 bytes = lanes * lane_size(instruction.type);
    switch (instruction.op) {
      case Op::load: load(at); break;
      case Op::reduce:
      case Op::result:
      case Op::accumulate: outside(instruction, operands, place(step), lanes); break;
      case Op::variable:
      case Op::read: std::memcpy(place(step), values_[a], bytes); break;
      case Op::write:
        if (c < 0) std::memcpy(place(steps[a]), values_[b], bytes);
        if (c >= 0) GRAFT_SIMD(masked_write_loop)(instruction.type)(place(steps[a]), operands, lanes, 0);
        break;
      case Op::look_up:
      case Op::enter: use_table(step, lanes); break;
      case Op::loop: broadcast(step, integer(a), lanes); [[fallthrough]];
      case Op::branch: at = enters(at, lanes) ? at : step.end; break;
      case Op::end:
        if (steps[a].instruction.op != Op::loop) break;
        broadcast(steps[a], integer(a) + 1, lanes);
        at = enters(a, lanes) ? a : at;
        break;
      default: break;
    }
  }
  for (const int at : program_.results) spread(at, lanes);
}

void Machine::store() const {
  for (const auto& [number, values] : program_.stores) {
    const Type type = bound_.pass.streams[number].type;
    const i64 parts = formula::part_count(type);
    const StoreLoop loop = GRAFT_SIMD(store_loop)(type);
    std::byte* data = bound_.data(number);
    for (std::size_t run = 0; run < runs().size(); ++run) {
      const auto [lane, count, position] = runs()[run];
      std::byte* to = data + walk_.offset(run, number) * size_of(type);
      if (parts == 2 && walk_.stride(number) == 1) {
        GRAFT_SIMD(store_complex)(type, value(values[0], lane), value(values[1], lane), to, count);
        continue;
      }
      for (int part = 0; part < parts; ++part)
        loop(value(values[part], lane), to + part * size_of(part_of(type)), walk_.stride(number) * parts, count);
    }
  }
}

}  // namespace graft::cpu
