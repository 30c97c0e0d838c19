// The most rounds that a loop can take, as a value that is known before the launch.
#pragma once

#include "formula/lower/workshop.h"

namespace graft::formula {

class Rounds {
 public:
  explicit Rounds(const Workshop& work) : work_(work) {}

  // Nothing if the bounds depend on data, and not just on numbers, indices and counters.
  Term most(Term begin, Term end) const;

  void note_counter(Term counter, Term begin, Term end);

 private:
  Term bound(Term term, bool upper, int depth = 0) const;

  const Workshop& work_;
  std::map<int, std::array<Term, 2>> counters_;  // the lowest and the highest value of each
};

}  // namespace graft::formula
