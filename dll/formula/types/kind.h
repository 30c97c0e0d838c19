// The type rules.
#pragma once

#include "core/type.h"

namespace graft::formula {

struct Kind {
  Type type;            // of an output that is made for it; an integer's value may be wider until it is stored
  bool number = false;  // computed from no element, so it takes the precision of the elements that it meets
  bool narrow = false;  // an integer whose elements all had 16 bits or fewer
  bool single = false;  // under `precision f32`, where any integer that meets a real becomes an f32

  static Kind element(Type type) { return {type, false, is_integer(type) && size_of(type) <= 2}; }
  static Kind of_number(Type type) { return {type, true, is_integer(type)}; }

  // Of a comparison's result.
  Kind truth() const { return {Type::boolean, number, true, single}; }
  Kind part() const { return {part_of(type), number, narrow, single}; }

  bool operator==(const Kind&) const = default;
};

// Where a real is needed.
Kind floating(Kind kind);

// The wider of two: for min, max, where, bit operators and locals.
Kind common(Kind a, Kind b);

// Of a sum, a difference or a product of such values.
Kind arithmetic(Kind kind);

}  // namespace graft::formula
