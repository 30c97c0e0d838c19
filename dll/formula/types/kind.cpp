#include "formula/types/kind.h"

#include "core/error.h"

namespace graft::formula {
namespace {

Type wider_integer(Type a, Type b) {
  if (size_of(a) > size_of(b) || b == Type::boolean) std::swap(a, b);
  if (a == Type::boolean || is_signed(a) == is_signed(b) || (is_signed(b) && size_of(b) > size_of(a))) return b;
  if (a == Type::u64 || b == Type::u64) {
    fail(Status::formula, "u64 and a signed element have no common type: convert one with i64(), u64() or f64()");
  }
  return size_of(b) == 1 ? Type::i16 : size_of(b) == 2 ? Type::i32 : Type::i64;
}

Kind common_integer(Kind a, Kind b) {
  if (a.number == b.number) return {wider_integer(a.type, b.type), a.number, a.narrow && b.narrow, a.single};
  const auto [number, element] = a.number ? std::pair(a, b) : std::pair(b, a);
  return element.type == Type::boolean && number.type != Type::boolean ? arithmetic(element) : element;
}

// Who decides the precision: a floating element, else an integer element, else a number.
int authority(Kind kind) { return kind.number ? 0 : is_integer(kind.type) ? 1 : 2; }

}  // namespace

Kind floating(Kind kind) {
  if (!is_integer(kind.type)) return kind;
  return {kind.single || (kind.narrow && !kind.number) ? Type::f32 : Type::f64, kind.number, false, kind.single};
}

Kind common(Kind a, Kind b) {
  a.single = b.single = a.single || b.single;
  if (is_integer(a.type) && is_integer(b.type)) return common_integer(a, b);
  if (authority(a) < authority(b)) std::swap(a, b);
  Type precision = part_of(floating(a).type);
  const Type other = part_of(floating(b).type);
  if (authority(a) == authority(b) && size_of(other) > size_of(precision)) precision = other;
  return {is_complex(a.type) || is_complex(b.type) ? complex_of(precision) : precision, a.number, false, a.single};
}

Kind arithmetic(Kind kind) {
  if (is_integer(kind.type) && kind.type != Type::u64) kind.type = kind.narrow && !kind.number ? Type::i32 : Type::i64;
  return kind;
}

}  // namespace graft::formula
