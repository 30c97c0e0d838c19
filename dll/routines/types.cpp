#include "routines/types.h"

#include <algorithm>
#include <vector>

#include "core/error.h"

namespace graft::routines {
namespace {

using Types = std::vector<Type>;

// Each holds the values of those before it, but for their range.
enum class NumberKind { boolean, integer, real, complex };

NumberKind kind_of(Type type) {
  if (is_integer(type)) return type == Type::boolean ? NumberKind::boolean : NumberKind::integer;
  return is_real(type) ? NumberKind::real : NumberKind::complex;
}

NumberKind highest_kind(std::span<const Type> types) {
  NumberKind highest = NumberKind::boolean;
  for (const Type type : types) highest = std::max(highest, kind_of(type));
  return highest;
}

// A number counts only if no array is of its kind or a higher one. It then takes the precision of real arrays.
Types operand_types(std::span<const Type> arrays, std::span<const Type> numbers) {
  Types types(arrays.begin(), arrays.end());
  const NumberKind given = highest_kind(arrays), needed = highest_kind(numbers);
  if (needed <= given) return types;
  if (needed == NumberKind::complex) {
    types.push_back(given == NumberKind::real ? Type::c64 : Type::c128);
  } else {
    types.push_back(needed == NumberKind::real ? Type::f64 : Type::i64);
  }
  return types;
}

// The bytes that a type of this category needs for all values of `type`, or for reals as many as there can be.
i64 size_needed(Category category, Type type) {
  if (type == Type::boolean) return 1;
  if (category == Category::unsigned_integer) return size_of(type);
  if (category == Category::signed_integer) return size_of(type) * (is_signed(type) ? 1 : 2);
  const i64 part = is_integer(type) ? std::min<i64>(2 * size_of(type), 8) : size_of(part_of(type));
  return category == Category::complex ? 2 * part : part;
}

// The narrowest type of the category that holds them all. Only u64 with a signed type has none.
Type narrowest(Category category, const Types& types) {
  i64 size = 1;
  for (const Type type : types) size = std::max(size, size_needed(category, type));
  const TypeTraits* best = nullptr;
  for (const TypeTraits& traits : type_table) {
    const bool fits = traits.category == category && traits.size >= size && traits.type != Type::boolean;
    if (fits && (!best || traits.size < best->size)) best = &traits;
  }
  return best ? best->type : Type::f64;
}

Type common(const Types& types) {
  switch (highest_kind(types)) {
    case NumberKind::boolean: return Type::boolean;
    case NumberKind::real: return narrowest(Category::real, types);
    case NumberKind::complex: return narrowest(Category::complex, types);
    default:
      return narrowest(std::ranges::any_of(types, is_signed) ? Category::signed_integer : Category::unsigned_integer,
                       types);
  }
}

bool are_integers(const Types& types) { return std::ranges::all_of(types, is_integer); }

Type numeric(const Types& types) { return common(types) == Type::boolean ? Type::i8 : common(types); }
Type fractional(const Types& types) { return are_integers(types) ? Type::f64 : common(types); }
Type floating(const Types& types) {
  return are_integers(types) ? computed_type(narrowest(Category::real, types)) : common(types);
}
Type compared(const Types& types) { return are_integers(types) && is_real(common(types)) ? Type::u64 : common(types); }
Type summed(const Types& types) { return sum_type(common(types)); }
Type truth(const Types& /*types*/) { return Type::boolean; }

Type same(Type type) { return type; }
Type boolean(Type /*type*/) { return Type::boolean; }

bool always(Type /*type*/) { return true; }
bool is_number(Type type) { return type != Type::boolean; }
bool is_ordered(Type type) { return !is_complex(type); }

struct Rule {
  std::string_view functions;  // each between spaces
  Type (*operand_type)(const Types&);
  Type (*result_type)(Type operand_type) = same;
  bool (*takes)(Type operand_type) = always;
};

constexpr Rule rules[] = {
    {" result_type add multiply minimum maximum fmin fmax clip where astype min max ", common},
    {" subtract negative positive sign ", common, same, is_number},
    {" absolute ", common, part_of},
    {" floor ceil trunc ", common, same, is_ordered},
    {" bitwise_and bitwise_or bitwise_xor invert ", common, same, is_integer},
    {" isnan isinf isfinite ", common, boolean},
    {" square power reciprocal conjugate ", numeric},
    {" floor_divide remainder ", numeric, same, is_ordered},
    {" left_shift right_shift ", numeric, same, is_integer},
    {" divide mean ", fractional},
    {" var std ", fractional, part_of},
    {" fft ", fractional, complex_of},
    {" rint sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan ", floating},
    {" sinh cosh tanh arcsinh arccosh arctanh ", floating},
    {" cbrt hypot copysign nextafter logaddexp arctan2 ", floating, same, is_ordered},
    {" angle ", floating, part_of},
    {" signbit ", common, boolean, is_ordered},
    {" less less_equal greater greater_equal equal not_equal ", compared, boolean},
    {" logical_and logical_or logical_xor logical_not any all ", truth},
    {" sum prod cumsum ", summed},
};

const Rule& rule_for(std::string_view name) {
  const std::string word = text(" {} ", name);
  for (const Rule& rule : rules) {
    if (name.find(' ') == name.npos && rule.functions.find(word) != name.npos) return rule;
  }
  fail(Status::argument, "function_name is \"{}\", but must be NumPy's name of a function, such as add, sqrt or sum",
       truncated(name, 64));
}

}  // namespace

std::pair<Type, Type> result_type(std::string_view function_name, std::span<const Type> arrays,
                                  std::span<const Type> numbers) {
  const Rule& rule = rule_for(function_name);
  if (arrays.empty() && numbers.empty()) fail(Status::argument, "arrays and numbers are empty, but one must be given");
  const Type operands = rule.operand_type(operand_types(arrays, numbers));
  if (!rule.takes(operands)) {
    fail(Status::type, "the operands' common type is {}, which {} does not take", name_of(operands), function_name);
  }
  return {rule.result_type(operands), operands};
}

Type product_type(Type a, Type b) { return common({a, b}) == Type::f16 ? Type::f16 : common_floating(a, b); }

Type sum_type(Type type) {
  if (!is_integer(type)) return type;
  return is_signed(type) || type == Type::boolean ? Type::i64 : Type::u64;
}

}  // namespace graft::routines
