// NumPy's element-wise semantics on top of formulas. The table of types picks the types. The formula then converts each
// operand, computes exactly, and wraps the result around.
#include "routines/generated/elementwise.h"

#include "core/error.h"
#include "routines/elementwise/casts.h"
#include "routines/elementwise/operations.h"
#include "routines/formulas/formula.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

constexpr std::string_view operand_names[] = {"a", "b", "c"};

struct Operand {
  Type type;  // of a number, only the kind counts
  bool is_array;
  const Array* array = nullptr;
  i64 integer = 0;
  ComplexNumber number = {0, 0};  // an integer's too
  Type converted = type;
};

using Operands = std::vector<Operand>;

Type type_of_number(OperandKind kind) {
  switch (kind) {
    case OperandKind::real: return Type::f64;
    case OperandKind::complex: return Type::c128;
    case OperandKind::truth: return Type::boolean;
    case OperandKind::unsigned_integer: return Type::u64;
    default: return Type::i64;
  }
}

template <class T>
const T& take_first(std::span<const T>& values, std::string_view argument) {
  if (values.empty()) fail(Status::argument, "{} holds fewer values than kinds asks for", argument);
  return std::exchange(values, values.subspan(1)).front();
}

Operand take_number(Type type, std::span<const i64>& integers, std::span<const f64>& reals) {
  Operand operand{type, false};
  if (is_integer(type)) {
    const i64 bits = take_first(integers, "integers");
    operand.integer = type == Type::boolean ? bits != 0 : bits;
    operand.number.real =
        type == Type::u64 ? static_cast<f64>(static_cast<u64>(bits)) : static_cast<f64>(operand.integer);
  } else {
    operand.number.real = take_first(reals, "reals");
    if (is_complex(type)) operand.number.imaginary = take_first(reals, "reals");
  }
  return operand;
}

void check_operand_count(Operation operation, std::size_t count) {
  if (std::cmp_equal(count, operand_count(operation))) return;
  fail(Status::argument, "{} takes {} operands, but {} are given", name_of_operation(operation),
       operand_count(operation), count);
}

// Sets what each operand is converted to, and gives the result's type.
Type choose_types(Operation operation, Operands& operands) {
  // The condition of `where` has no part in the type of the result.
  const auto values = std::span(operands).subspan(operation == Operation::where);
  if (operation == Operation::where) operands[0].converted = Type::boolean;
  std::vector<Type> arrays, numbers;
  for (const Operand& operand : values) (operand.is_array ? arrays : numbers).push_back(operand.type);
  const auto [result, common] = result_type(name_of_operation(operation), arrays, numbers);
  for (Operand& operand : values) {
    // Beside u64, a signed array keeps its sign for a comparison.
    operand.converted = common == Type::u64 && operand.is_array && is_signed(operand.type) ? Type::i64 : common;
  }
  return result;
}

// Formulas refuse to mix i64 with u64.
std::string mixed_comparison(Operation operation, bool first_is_signed) {
  const auto compared = [&](const char* first, const char* second) {
    return operation_text(operation, Type::u64, std::array<std::string, 2>{first, second}).expression;
  };
  return text("({0}) && {1} >= 0 || {1} < 0 && {2}", compared("u64(a)", "u64(b)"), first_is_signed ? "a" : "b",
              first_is_signed ? compared("-1", "0") : compared("0", "-1"));
}

std::string elementwise_text(Operation operation, const Operands& operands, Type result, std::optional<Type> out) {
  if (operation == Operation::astype) {
    if (!out) fail(Status::argument, "astype needs out, whose type it gives");
    return cast_text("a", result, *out);
  }
  std::vector<std::string> terms;
  for (const Operand& operand : operands) {
    const std::string_view name = operand_names[terms.size()];
    // A number that meets f16 is rounded to it, where a formula would keep it as f32.
    const bool converts = operand.is_array ? operand.type != operand.converted && operand.converted != Type::boolean
                                           : operand.converted == Type::f16;
    terms.push_back(converts ? text("{}({})", name_of(operand.converted), name) : std::string(name));
  }
  auto [functions, expression] = operation_text(operation, operands.back().converted, terms);
  if (operands.size() == 2 && operands[0].converted != operands[1].converted) {
    expression = mixed_comparison(operation, is_signed(operands[0].converted));
  }
  const std::string value = wrapped_text(expression, result);
  if (!out || *out == result) return text("{}{}", functions, value);
  if (!casts_within_kind(result, *out)) {
    fail(Status::type, "{} gives {}, which does not go into out's {}: use astype", name_of_operation(operation),
         name_of(result), name_of(*out));
  }
  return text("{}let value = {}; out = {}", functions, value, cast_text("value", result, *out));
}

// -1 below the range of the integer type that it meets, 1 above it, and else 0.
int side_of_range(const Operand& number) {
  if (number.is_array || !is_integer(number.converted) || number.converted == Type::boolean) return 0;
  const i64 bits = number.integer;
  if (number.type == Type::u64 && bits < 0) return number.converted != Type::u64;
  return with_scalar(number.converted, [&]<class T>(T) {
    return static_cast<i64>(saturate<T>(bits)) == bits ? 0 : bits < 0 ? -1 : 1;
  });
}

// As in NumPy, an integer must fit the type that it meets, unless the answer is plain all the same.
void check_ranges(Operation operation, Operands& operands, Type result) {
  for (std::size_t at = 0; at < operands.size(); ++at) {
    Operand& operand = operands[at];
    const int side = side_of_range(operand);
    if (side == 0) continue;
    if (result == Type::boolean) {
      operand = {Type::f64, false, nullptr, 0, {side * std::numeric_limits<f64>::infinity(), 0}};
    } else if (operation == Operation::clip && at == (side < 0 ? 1U : 2U)) {
      operand.type = Type::i64;
      operand.integer = with_scalar(operand.converted, [&]<class T>(T) {
        return saturate<i64>(side < 0 ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max());
      });
    } else {
      fail(Status::argument, "{}: the integer is outside the range of {}", name_of_operation(operation),
           name_of(operand.converted));
    }
  }
}

// The short cuts and the refusal that NumPy has for an array to the power of a number.
Operation simplify_power(Operands& operands) {
  const Operand &base = operands[0], &exponent = operands[1];
  if (exponent.is_array || is_complex(exponent.type)) return Operation::power;
  const f64 value = exponent.number.real;
  if (is_integer(base.type) && is_integer(exponent.type) && value < 0) {
    fail(Status::argument, "an integer has no negative integer powers: make the base or the exponent real");
  }
  const bool is_square = value == 2 && base.converted == base.type;
  if (!is_square && (value != 0.5 || !is_complex(base.type))) return Operation::power;
  operands.pop_back();
  return is_square ? Operation::square : Operation::sqrt;
}

Value value_to_bind(Context& context, const Operand& operand) {
  if (operand.is_array) return *operand.array;
  const ComplexNumber number = operand.number;
  if (operand.converted == Type::boolean) return i64{number.real != 0 || number.imaginary != 0};
  if (!is_integer(operand.converted)) return is_real(operand.converted) ? Value(number.real) : Value(number);
  const i64 bits = operand.integer;
  if (operand.type != Type::u64 || bits >= 0) return bits;
  // A formula's integers end at 2^63.
  const Array wide(context, Type::u64, {});
  return evaluate("u64(low) | (u64(1) << 63)", {{"low", bits & std::numeric_limits<i64>::max()}}, &wide);
}

}  // namespace

std::string elementwise_formula(Operation operation, std::span<const OperandKind> kinds, std::span<const Type> types) {
  check_operand_count(operation, kinds.size());
  Operands operands;
  for (const OperandKind kind : kinds) {
    const bool is_array = kind == OperandKind::array;
    operands.push_back({is_array ? take_first(types, "types") : type_of_number(kind), is_array});
  }
  if (types.size() > 1) fail(Status::argument, "types holds {} more than the arrays and out need", types.size() - 1);
  const Type result = choose_types(operation, operands);
  return elementwise_text(operation, operands, result, types.empty() ? std::nullopt : std::optional(types[0]));
}

Array elementwise(std::span<const Array> arrays, Operation operation, std::span<const OperandKind> kinds,
                  std::span<const i64> integers, std::span<const f64> reals, const Array* out) {
  if (arrays.empty()) fail(Status::argument, "arrays is empty, but one operand at least must be an array");
  Context& context = arrays[0].context();
  const std::size_t count = kinds.empty() ? arrays.size() : kinds.size();
  check_operand_count(operation, count);
  Operands operands;
  for (std::size_t at = 0; at < count; ++at) {
    if (kinds.empty() || kinds[at] == OperandKind::array) {
      const Array& array = take_first(arrays, "arrays");
      operands.push_back({array.type, true, &array});
    } else {
      operands.push_back(take_number(type_of_number(kinds[at]), integers, reals));
    }
  }
  if (!arrays.empty()) fail(Status::argument, "arrays holds {} more than kinds asks for", arrays.size());

  check_ranges(operation, operands, choose_types(operation, operands));
  if (operation == Operation::power) operation = simplify_power(operands);
  const Type result = choose_types(operation, operands);
  Formula formula(context,
                  elementwise_text(operation, operands, result, out ? std::optional(out->type) : std::nullopt));
  for (std::size_t at = 0; at < operands.size(); ++at) {
    formula.set(operand_names[at], value_to_bind(context, operands[at]));
  }
  return formula.apply({}, out);
}

}  // namespace graft::routines
