// Finds a thread's packs in memory, and reads and writes them.
#pragma once

#include <map>

#include "gpu/formulas/layout.h"
#include "gpu/formulas/ptx.h"

namespace graft::gpu {

// A value in each lane.
using Lanes = std::vector<Reg>;

struct Pack {
  std::vector<Reg> offsets;  // of its first element, by stream
  Reg count;                 // of its lanes that are inside the domain; the first can always be read
  std::map<int, std::array<Lanes, 2>> turned = {};  // the values of turned streams
};

class Packs {
 public:
  Packs(Ptx& ptx, const Layout& layout) : ptx_(ptx), layout_(layout) {}

  Type index_type() const { return layout_.pass.wide ? Type::i64 : Type::i32; }
  Reg as_index(Reg value) const { return cast(value, index_type()); }
  Reg parameter(int slot, Type type, int byte = 0) const;
  Reg index_parameter(int slot) const { return parameter(slot, index_type()); }
  Reg address(Reg base, Reg offset, i64 size) const;

  // Where pack or tile `number` lies along each of a group's axes.
  std::vector<Reg> coordinates(Group group, Reg number) const;

  // Pack `number` of a group's axes, or an empty stand-in if that is not below `end`. It may lie within another's.
  Pack locate(Group group, Reg number, Reg end, const Pack* within = nullptr) const;

  // Part by part.
  std::vector<Reg> load_element(int stream, Reg offset) const;
  std::array<Lanes, 2> load(int stream, const Pack& pack) const;
  void store(int stream, const Pack& pack, const std::array<Lanes, 2>& parts) const;

  Reg gathered_address(const formula::Instruction& gather, Reg offset, Reg base = {}) const;
  Reg gather(const formula::Instruction& instruction, Reg element, Reg valid) const;
  std::vector<Reg> gather_whole(const formula::Instruction& instruction, Reg element, Reg valid) const;  // if complex
  void put(const formula::Instruction& instruction, Reg element, Reg valid, Reg value) const;

 private:
  Reg lane_offset(int stream, const Pack& pack, int lane) const;
  Reg lane_address(int stream, const Pack& pack, int lane) const;
  Reg quotient(Reg dividend, int size_slot) const;
  std::vector<Reg> load_elements(Type type, Reg address, int count, Reg condition, const char* cache) const;
  void store_elements(Type type, Reg address, std::vector<Reg> parts, Reg condition) const;

  Ptx& ptx_;
  const Layout& layout_;
};

}  // namespace graft::gpu
