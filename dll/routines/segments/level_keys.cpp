#include "routines/segments/level_keys.h"

#include "routines/arrays.h"
#include "routines/formulas/formula.h"

namespace graft::routines {
namespace {

i64 highest_key(Type keys) {
  return keys == Type::i64 ? std::numeric_limits<i64>::max() : std::numeric_limits<i32>::max();
}

// The widest unsigned types change their top bit.
bool is_shifted(Type type) { return type == Type::u32 || type == Type::u64; }

}  // namespace

Array keys_of(const Array& values, bool flipped) {
  const Type type = key_type(values.type);
  const Array keys(values.context(), type, values.shape);
  const Binding top{"top", highest_key(type)};
  const Binding flip{"flip", flipped ? -1 : 0};
  if (is_real(values.type)) {
    const Array reals = packed(values, computed_type(values.type));
    return evaluate("xor(where(isnan(value), top - 1, where(bits < 0, -(bits & top), bits)), flip)",
                    {{"value", reals}, {"bits", array_reinterpret(reals, type)}, top, flip}, &keys);
  }
  if (!is_shifted(values.type)) return evaluate("xor(i64(value), flip)", {{"value", values}, flip}, &keys);
  return evaluate("xor(xor(bits, -top - 1), flip)", {{"bits", array_reinterpret(packed(values), type)}, top, flip},
                  &keys);
}

Array values_of_keys(const Array& keys, Type type, bool flipped, const Array* out) {
  const Binding flip{"flip", flipped ? -1 : 0};
  const Binding sign{"sign", is_real(type) || is_shifted(type) ? -highest_key(keys.type) - 1 : 0};
  evaluate(
      is_real(type) ? "let key = xor(keys, flip); out = where(key < 0, sign - key, key)" : "xor(xor(keys, flip), sign)",
      {{"keys", keys}, flip, sign}, &keys);
  const Array values = is_real(type) || is_shifted(type) ? array_reinterpret(keys, computed_type(type)) : keys;
  return out || values.type != type ? convert(values, out ? out->type : type, out) : values;
}

}  // namespace graft::routines
