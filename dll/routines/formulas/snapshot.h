#pragma once

#include <vector>

#include "routines/formulas/bindings.h"

namespace graft::formula {
class Source;
}  // namespace graft::formula

namespace graft::routines {

// A formula with its bindings of one moment, as a routine takes it. A recording keeps the arrays apart from the rest,
// since it may move or replace them.
struct Snapshot {
  std::vector<Array> arrays() const;
  Snapshot without_arrays() const;
  Snapshot with_arrays(std::span<const Array> arrays) const;

  std::shared_ptr<const formula::Source> source;
  std::vector<Value> bound;  // by symbol
};

}  // namespace graft::routines
