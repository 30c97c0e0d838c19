// Values as signed integers in the same order, so that one kernel or formula can compare any type.
#pragma once

#include "routines/array.h"

namespace graft::routines {

constexpr Type key_type(Type type) { return size_of(type) == 8 ? Type::i64 : Type::i32; }

// A new packed array of key_type. -0 has the key of 0, and NaN the highest of any real. `flipped` reverses the order.
Array keys_of(const Array& values, bool flipped = false);

// The way back, which spoils the keys.
Array values_of_keys(const Array& keys, Type type, bool flipped, const Array* out);

}  // namespace graft::routines
