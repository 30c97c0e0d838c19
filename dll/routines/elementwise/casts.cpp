#include "routines/elementwise/casts.h"

#include "core/text.h"

namespace graft::routines {
namespace {

bool holds_integers_of(Type target, Type source) {
  if (source == Type::boolean) return true;
  if (is_signed(source) == is_signed(target)) return size_of(target) >= size_of(source);
  return is_signed(target) && size_of(target) > size_of(source);
}

}  // namespace

std::string wrapped_text(std::string_view expression, Type type) {
  if (!is_integer(type) || type == Type::boolean || size_of(type) == 8) {
    return text("{}({})", name_of(type), expression);
  }
  const i64 half = i64{1} << (8 * size_of(type) - 1);
  if (!is_signed(type)) return text("{}(({}) & {})", name_of(type), expression, 2 * half - 1);
  return text("{0}(((({1}) + {2}) & {3}) - {2})", name_of(type), expression, half, 2 * half - 1);
}

std::string cast_text(std::string_view name, Type source, Type target) {
  if (target == Type::boolean) return text("{} != 0", name);
  const std::string value = is_complex(source) && !is_complex(target) ? text("real({})", name) : std::string(name);
  if (!is_integer(target)) return text("{}({})", name_of(target), value);
  if (!is_integer(source)) return text("{}(trunc({}))", name_of(target), value);
  if (holds_integers_of(target, source)) return text("{}({})", name_of(target), value);
  // Formulas do not mix u64 with signed types, so the top bit goes by itself.
  constexpr i64 highest = std::numeric_limits<i64>::max();
  const std::string low_bits = text("i64({} & {})", value, highest);
  if (target == Type::u64) return text("u64({}) | (u64({} < 0) << 63)", low_bits, value);
  if (source != Type::u64) return wrapped_text(value, target);
  if (target != Type::i64) return wrapped_text(low_bits, target);
  return text("where({0} >> 63, {1} - {2} - 1, {1})", value, low_bits, highest);
}

bool casts_within_kind(Type source, Type target) {
  if (target == Type::boolean) return source == target;
  return traits_of(source).category <= traits_of(target).category;
}

}  // namespace graft::routines
