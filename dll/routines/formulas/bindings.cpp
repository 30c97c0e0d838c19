#include "routines/formulas/bindings.h"

#include "formula/graph/evaluate.h"
#include "formula/limits.h"

namespace graft::routines {

using formula::BindingClass;
using formula::small_integer;

BindingClass class_of(const View& array, const formula::Symbol& name) {
  BindingClass binding{BindingClass::Kind::array, array.type};
  if (!name.needs_array) return binding;
  binding.rank = static_cast<u8>(array.rank());
  binding.packed_rows = array.rank() > 0 && array.strides.back() == 1;
  binding.is_trusted = name.is_trusted;
  for (const auto& [given, largest] : name.fixed_sizes) {
    const int axis = given < 0 ? given + array.rank() : given;
    if (axis >= 0 && axis < array.rank() && array.shape[axis] <= largest)
      binding.fixed[axis] = static_cast<i16>(array.shape[axis]);
  }
  return binding;
}

BindingClass class_of_number(const Value& value, const formula::Symbol& name) {
  if (std::holds_alternative<std::monostate>(value)) return {};
  const i64* integer = std::get_if<i64>(&value);
  if (!integer) return {BindingClass::Kind::number, std::holds_alternative<f64>(value) ? Type::f64 : Type::c128};
  BindingClass binding{BindingClass::Kind::number, Type::i64, *integer > -small_integer && *integer < small_integer};
  if (name.fixed_up_to > 0 && *integer >= -name.fixed_up_to && *integer <= name.fixed_up_to)
    binding.fixed[0] = static_cast<i16>(*integer);
  return binding;
}

bool is_wide(const View& array, const formula::Symbol& name) {
  const auto is_long = [](i64 size) { return size >= small_integer; };
  return is_long(array.highest() - array.lowest() + 1) ||
         (name.needs_array && std::ranges::any_of(array.shape, is_long));
}

u64 bits_of_number(const Value& value, i64 part) {
  if (const i64* integer = std::get_if<i64>(&value)) return formula::to_bits(*integer);
  if (const f64* real = std::get_if<f64>(&value)) return formula::to_bits(*real);
  const auto [real, imaginary] = std::get<ComplexNumber>(value);
  return formula::to_bits(part == 0 ? real : imaginary);
}

}  // namespace graft::routines
