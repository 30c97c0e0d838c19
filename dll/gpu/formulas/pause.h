// Lets a thread with long loops stop when its fuel is spent, and go on in the next launch.
//
// Each thread has a column of 8-byte fields in global memory. The first says where it stands: 0 at the start, -1 at the
// end, or else the number of the loop whose next round is due. Its tables and its live registers take the others.
#pragma once

#include "gpu/formulas/packs.h"

namespace graft::gpu {

class Pause {
 public:
  // `thread` counts from the launch's first.
  Pause(Ptx& ptx, const Layout& layout, Reg thread);

  // Whether such an instruction is computed anew in each launch, before resume().
  static bool is_renewed(formula::Op op) { return op <= formula::Op::load || op == formula::Op::table; }

  // The address of the first of so many fields.
  Reg reserve(i64 fields);
  Reg field(Reg first, Reg number) const;

  // Jumps to where the thread stopped.
  void resume();

  // Jumps to `again`, now or in the next launch. `values` is by instruction.
  void before_next_round(int loop, int again, std::span<const Lanes> values);

  void finish();
  i64 fields() const { return reserved_ + most_saved_; }

 private:
  void set_standing(int standing) const;

  Ptx& ptx_;
  const formula::Pass& pass_;
  Packs memory_;
  Reg column_, pitch_, fuel_;
  std::vector<int> last_uses_;
  std::vector<int> loops_, labels_;  // in the order of the pass's regions
  i64 reserved_ = 1, most_saved_ = 0;
};

}  // namespace graft::gpu
