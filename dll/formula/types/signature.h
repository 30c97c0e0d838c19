// All that a plan depends on besides the text. Addresses are not part of it, and nor are most sizes and numbers.
#pragma once

#include <compare>
#include <vector>

#include "core/dims.h"

namespace graft::formula {

struct BindingClass {
  enum class Kind : u8 { unbound, array, number };

  Kind kind = Kind::unbound;
  Type type = Type::boolean;
  bool small = false;  // an integer within small_integer

  // Only of an array that is subscripted, sampled or measured.
  u8 rank = 0;
  bool packed_rows = false;
  bool is_trusted = false;

  // What is compiled in: an array's sizes, or in the first place a number's value.
  static constexpr i16 open = -32768;
  std::array<i16, max_rank> fixed{open, open, open, open, open, open, open, open};

  bool is_full = false;  // an output that has the domain's shape, though it could do with less

  auto operator<=>(const BindingClass&) const = default;
};

struct Signature {
  std::vector<BindingClass> bindings;  // by symbol
  int rank = 0;                        // of the domain, if the plan depends on it
  bool wide = false;                   // whether the domain or an array reaches small_integer
  bool long_loops = false;             // whether one element can take too long for one launch

  auto operator<=>(const Signature&) const = default;
};

}  // namespace graft::formula
