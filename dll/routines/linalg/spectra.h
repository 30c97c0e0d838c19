#pragma once

#include <optional>

#include "routines/linalg/stacks.h"

namespace graft::routines {

// A stack with no empty axis is left * values * right^H, and the values descend.
struct SingularFactors {
  enum class Vectors { none, reduced, full };

  std::optional<Array> values, left, right;

  SingularFactors(const Array& stack, Type type, Vectors vectors);
};

}  // namespace graft::routines
