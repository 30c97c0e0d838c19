#pragma once

#include <functional>
#include <span>

#include "gpu/formulas/packs.h"

namespace graft::gpu {

class Pause;

// What a body needs from the kernel around it.
struct Surroundings {
  std::span<const std::array<Lanes, 2>> results = {};  // of the reducers, for an epilogue

  // The parts of a reducer's result over the line, from its values in each lane.
  std::function<std::array<Reg, 2>(int reducer, const Lanes& values, const Lanes& seconds)> reduce = {};

  Pause* pause = nullptr;

  // By instruction: those that are left out, and the conditions that are known to hold.
  std::vector<bool> skipped = {}, assumed = {};
};

// Emits a pass's body or epilogue for all the lanes of some packs, instruction by instruction. Equal work on equal
// registers is done once, so lanes share what does not vary, and the lanes of a stencil share their loads.
class Body {
 public:
  Body(Ptx& ptx, const Layout& layout, const formula::Code& code, std::span<const Pack> packs, int lanes_per_pack,
       Surroundings surroundings = {});

  // Pack after pack.
  const Lanes& value(int instruction) const { return values_[instruction]; }

  void store(std::span<const formula::Store> stores) const;

 private:
  using Key = std::tuple<formula::Op, Type, i64, int, std::array<int, 3>>;

  struct Block {
    int again = -1, end = -1;  // labels
    int until = -1;            // a loop's last operand
    std::map<Key, Reg> known = {};
  };

  Lanes emit(int at);
  void gather_early(int loop);
  Lanes load(const formula::Instruction& instruction);
  Lanes reduce(const formula::Instruction& instruction);
  Lanes open_block(const formula::Instruction& opening);
  void close_block(int opening);
  Reg any(int value) const;
  Reg goes_on(const formula::Instruction& loop, Reg counter) const;

  Reg in_lane(const formula::Instruction& instruction, std::size_t lane);
  Reg ordered(const formula::Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands);
  Reg unordered(const formula::Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands);
  Reg gather(const formula::Instruction& instruction, std::size_t lane, const std::array<Reg, 3>& operands);
  Reg stepped(Reg value, i64 step);
  Reg gathered_address(const formula::Instruction& gather, std::size_t lane) const;
  Reg table(const formula::Instruction& instruction);
  Reg use_table(const formula::Instruction& instruction, const std::array<Reg, 3>& operands) const;

  static Key key_of(const formula::Instruction& instruction, const std::array<Reg, 3>& operands);
  template <class Make>
  Reg shared(const Key& key, Make make);

  Ptx& ptx_;
  const Layout& layout_;
  const formula::Code& code_;
  Packs memory_;
  std::span<const Pack> packs_;
  std::size_t lanes_;
  Surroundings around_;
  std::vector<Lanes> values_;
  std::vector<std::array<Lanes, 2>> loaded_;  // by stream
  std::map<int, std::array<Reg, 2>> reduced_;
  std::map<int, std::pair<Reg, i64>> steps_;  // registers that are another plus a constant
  std::vector<Block> blocks_{1};
};

}  // namespace graft::gpu
