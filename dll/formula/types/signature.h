// All that a plan depends on besides the text. Sizes, addresses and the numbers' values are not part of it.
#pragma once

#include <compare>
#include <vector>

#include "core/type.h"

namespace graft::formula {

struct BindingClass {
  enum class Kind : u8 { unbound, array, number };

  Kind kind = Kind::unbound;
  Type type = Type::boolean;
  bool small = false;  // an integer within small_integer

  // Only of an array that is subscripted, sampled or measured.
  u8 rank = 0;
  bool packed_rows = false;

  auto operator<=>(const BindingClass&) const = default;
};

struct Signature {
  std::vector<BindingClass> bindings;  // by symbol
  int rank = 0;                        // of the domain, if there are reductions
  bool wide = false;                   // whether the domain or an array reaches small_integer

  auto operator<=>(const Signature&) const = default;
};

}  // namespace graft::formula
