// A scatter's sums and maxima. Those of a small array go to shared memory first, and from there to the array once for
// each block. The smallest arrays have a copy for each thread of a warp, so that no two wait for one word.
#pragma once

#include "gpu/formulas/packs.h"

namespace graft::gpu {

class Accumulators {
 public:
  Accumulators(Ptx& ptx, const Layout& layout) : ptx_(ptx), layout_(layout), memory_(ptx, layout) {}

  // Into gathered array `number`.
  void accumulate(int number, Reg offset, Reg valid, Reg value) const;

  // The whole block does these, before and after.
  void clear() const;
  void flush() const;

 private:
  Reg copy_bits() const { return memory_.parameter(slot::copy_bits, Type::i32); }
  Reg shared_address(int number, Reg word) const;
  void accumulate_globally(int number, Reg offset, Reg valid, Reg value) const;

  Ptx& ptx_;
  const Layout& layout_;
  Packs memory_;
};

}  // namespace graft::gpu
