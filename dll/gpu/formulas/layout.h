// The class of a bound pass's layout. Runs of one pass and one class share a kernel, whatever their sizes and
// addresses.
//
// A thread works on packs: `lanes` neighbours along the fastest axis, which one wide access moves. It takes `unroll`
// packs at once, so that enough loads are in flight to keep the memory busy. In a formula that gathers, the
// lanes may instead lie along the next axis, down a column. They also do where an input is transposed (see tiles.cpp).
#pragma once

#include <string>

#include "backend/formulas.h"

namespace graft::gpu {

inline constexpr int block_threads = 256;
inline constexpr int tile_columns = 32;

// How a stream advances from lane to lane. One that is turned comes through a tile.
enum class Access : char { packed, same, strided, turned };

enum class Group { kept, reduced };

// The kernel's parameter is an array of 8-byte slots. These come first; Layout numbers the rest.
namespace slot {
enum : int {
  first,       // the first pack or, with reductions or tiles, block of this launch
  overflow,    // the address of the slots that do not fit the parameter space
  inner_size,  // elements along the lanes' axis
  row_size,    // with tiles, those along the last axis
  kept_count,  // in packs, if the lanes' axis is among them, or in tiles
  reduced_count,
  team_bits,      // a reduction's threads for each result, as a power of two
  column_bits,    // and its results in each block
  column_blocks,  // blocks that cover the results once
  splits,         // blocks that share a result
  split_length,
  states,   // where split results go
  merging,  // whether this launch merges those
  header_size,

  // An element-wise kernel has other uses for some.
  shared_bytes = team_bits,  // see accumulators.h
  copy_bits = column_bits,
  field_pitch = team_bits,  // see pause.h
  fuel = column_bits,
  unfinished = column_blocks,  // the address of a flag

  parameter_space = 500,
};
}  // namespace slot

struct Layout {
  explicit Layout(const BoundPass& bound);

  // Of a pass in lines: whether a block has the registers for it.
  bool holds_line() const;

  // Equal only for layouts that share a kernel.
  std::string key() const;

  Group inner() const { return reduces_inner ? Group::reduced : Group::kept; }
  int rank(Group group) const { return group == Group::kept ? kept_rank : reduced_rank; }
  int lane_axis() const { return rank(inner()) - (in_columns ? 2 : 1); }
  int tile_rows() const { return block_threads / tile_columns * lanes; }
  int most_threads() const;
  int results_per_thread() const { return reduces_inner ? 1 : lanes; }

  // An axis's size; the next slot holds its reciprocal.
  int size_slot(Group group, int axis) const { return slot::header_size + 2 * axis_number(group, axis); }
  int address_slot(int stream) const {
    return size_slot(Group::reduced, reduced_rank) + stream * (1 + kept_rank + reduced_rank);
  }
  int stride_slot(int stream, Group group, int axis) const {
    return address_slot(stream) + 1 + axis_number(group, axis);
  }
  int gathered_slot(int number) const { return address_slot(static_cast<int>(pass.streams.size())) + number; }
  // Where its copies start in shared memory and, in the upper half, its length.
  int copy_slot(int number) const { return gathered_slot(static_cast<int>(pass.gathered.size())) + number; }
  int uniform_slot(int number) const {
    return copy_slot(shared_bytes > 0 ? static_cast<int>(pass.gathered.size()) : 0) + number;
  }
  int slot_count() const { return uniform_slot(static_cast<int>(pass.uniforms.size())); }

  // Fills in all but the slots of a reduction's geometry.
  void fill_slots(const BoundPass& bound, std::vector<u64>& slots) const;

  const formula::Pass& pass;
  int kept_rank, reduced_rank;
  bool reduces_inner;
  bool in_tiles;
  bool in_columns;
  int lanes = 1, unroll = 1;
  int team = 1;                // the threads that hold a line
  std::vector<Access> access;  // by stream

  std::vector<bool> is_copied;  // by gathered array: whether it accumulates in shared memory
  i64 shared_bytes = 0;
  int copy_bits = 0;

 private:
  void choose_team(const BoundPass& bound);
  void choose_copies(const BoundPass& bound);
  int step_along(Group group, int axis) const;
  int axis_number(Group group, int axis) const { return group == Group::kept ? axis : kept_rank + axis; }
};

}  // namespace graft::gpu
