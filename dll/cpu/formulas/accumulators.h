// Where one task's scattered sums and maxima go: to a copy of its own if the array is small, and else straight there.
#pragma once

#include "backend/formulas.h"

namespace graft::cpu {

class Accumulators {
 public:
  Accumulators(const BoundPass& bound, i64 elements);

  // A task should have at least so many elements, or it spends its time on the copies.
  static i64 least_elements(const BoundPass& bound);

  // Of gathered array `number`; the lanes are those of Op::accumulate's operands.
  void accumulate(int number, const void* offsets, const i32* valid, const void* values, int lanes);

  void flush();

 private:
  const BoundPass& bound_;
  std::vector<std::vector<u64>> copies_;  // by gathered array; empty for one that has none
};

}  // namespace graft::cpu
