#pragma once

#include <span>

#include "gpu/formulas/packs.h"

namespace graft::gpu {

// Emits a pass's body or epilogue for all the lanes of some packs, instruction by instruction. Lanes whose operands
// are the same registers share the result, so what does not vary is done once.
class Body {
 public:
  // `results` holds the reducers' results, for an epilogue.
  Body(Ptx& ptx, const Layout& layout, const formula::Code& code, std::span<const Pack> packs, int lanes_per_pack,
       std::span<const std::array<Lanes, 2>> results = {});

  // Pack after pack.
  const Lanes& value(int instruction) const { return values_[instruction]; }

  void store(std::span<const formula::Store> stores) const;

 private:
  Lanes emit(const formula::Instruction& instruction);
  Lanes load(const formula::Instruction& instruction);
  Reg gathered_address(const formula::Instruction& gather, std::size_t lane) const;
  Lanes in_each_lane(const formula::Instruction& instruction);

  struct Loop {
    int again, end;
    Reg limit;
  };

  Ptx& ptx_;
  const Layout& layout_;
  const formula::Code& code_;
  Packs memory_;
  std::span<const Pack> packs_;
  std::size_t lanes_;
  std::span<const std::array<Lanes, 2>> results_;
  std::vector<Lanes> values_;
  std::vector<std::array<Lanes, 2>> loaded_;  // by stream
  std::vector<Loop> loops_;
};

}  // namespace graft::gpu
