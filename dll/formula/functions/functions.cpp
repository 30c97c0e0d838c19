#include "formula/functions/functions.h"

#include <numbers>

#include "core/error.h"
#include "formula/functions/complex.h"
#include "formula/functions/operators.h"
#include "formula/functions/random.h"
#include "formula/functions/tensor.h"

namespace graft::formula {
namespace {

// The arguments in their common floating type, and that type.
struct Reals {
  Kind kind;
  Term x = {}, y = {}, z = {};
};

Reals reals(const Call& call) {
  Kind kind = call.arguments[0].kind;
  for (const Value& argument : call.arguments) {
    require_not_complex(argument, call.name);
    kind = common(kind, argument.kind);
  }
  const auto term = [&](std::size_t at) {
    return at < call.arguments.size() ? promoted(call.arguments[at], floating(kind)).real : Term();
  };
  return {floating(kind), term(0), term(1), term(2)};
}

template <Op op>
Value real_instruction(const Call& call) {
  if (op == Op::sqrt && call.arguments[0].imaginary) return complex_sqrt(call.arguments[0]);
  const auto [kind, x, y, z] = reals(call);
  return {kind, apply(op, x, y, z)};
}

Value library_call(Maths function, const Call& call) {
  if (call.arguments[0].imaginary) {
    if (const auto result = complex_maths(function, call.arguments[0])) return *result;
  }
  const auto [kind, x, y, z] = reals(call);
  return {kind, maths(function, x, y)};
}

template <Op op>
Value sum_operator(const Call& call) {
  return add_or_subtract(op, call.arguments[0], call.arguments[1]);
}

template <Op op, bool swapped = false>
Value comparing(const Call& call) {
  return comparison(op, call.arguments[swapped], call.arguments[!swapped], call.name);
}

template <auto operation, Op op>
Value binary(const Call& call) {
  return operation(op, call.arguments[0], call.arguments[1], call.name);
}

template <Op op>
Value logical(const Call& call) {
  const Value& a = call.arguments[0];
  const Value& b = call.arguments[1];
  return {common(a.kind.truth(), b.kind.truth()), apply(op, is_true(a), is_true(b))};
}

template <Type type>
Value conversion(const Call& call) {
  return converted(call.arguments[0], type);
}

// fmin and fmax pass over a NaN.
template <Op op>
Value extreme_number(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  return {kind, select(is_nan(x), y, select(is_nan(y), x, apply(op, x, y)))};
}

// Whether either part of a value passes a test that no integer does.
Value any_part(const Value& value, Term (*test)(Term)) {
  if (is_integer(value.type())) return {value.kind.truth(), value.real.builder->boolean(false)};
  return {value.kind.truth(), value.imaginary ? test(value.real) | test(value.imaginary) : test(value.real)};
}

Term is_infinite(Term x) { return equal(abs(x), x.like(Range::unbounded)); }

Value finite(const Call& call) {
  const Value not_finite = any_part(call.arguments[0], [](Term x) { return negation(is_finite(x)); });
  return {not_finite.kind, negation(not_finite.real)};
}

// Of the bits that the value's type has.
template <Op op>
Value count_bits(const Call& call) {
  const Value& x = call.arguments[0];
  require_integer(x, call.name);
  const i64 width = x.type() == Type::boolean ? 1 : 8 * size_of(x.type());
  Term bits = cast(x.real, width <= 32 ? Type::i32 : Type::i64);
  if (width < 32) bits = call.builder.wrapping(Op::bit_and, bits, bits.like((1 << width) - 1));
  const Term count = call.builder.known_within(call.builder.wrapping(op, bits), {0, 64});
  const Term unused = call.builder.integer(op == Op::leading_zeros ? std::max<i64>(32 - width, 0) : 0);
  return {arithmetic(x.kind.truth()), call.builder.known_within(cast(count, Type::i32), {0, 64}) - unused};
}

// Whole turns come off exactly. Near 0 a series takes over, where the quotient's derivative would cancel.
Value sinc(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  const Term whole = apply(Op::rint, x), angle = std::numbers::pi * x, square = angle * angle;
  const Term sine = maths(Maths::sin, std::numbers::pi * (x - whole));
  const Term is_even = equal(0.5 * whole, apply(Op::floor, 0.5 * whole));
  Term series = x.like(1);
  for (int k = 12; k > 0; k -= 2) series = 1 - square * (1.0 / (k * (k + 1))) * series;
  return {kind, select(abs(x) < 0.1, series, select(is_even, sine, -sine) / angle)};
}

template <bool to_radians>
Value angle_unit(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  return {kind, x * (to_radians ? std::numbers::pi / 180 : 180 / std::numbers::pi)};
}

Value sign(const Call& call) {
  require_not_complex(call.arguments[0], call.name);
  const Value x = promoted(call.arguments[0], arithmetic(call.arguments[0].kind));
  if (is_integer(x.type())) return {x.kind, clamp(x.real, x.type() == Type::u64 ? 0 : -1, 1)};
  return {x.kind, select(abs(x.real) > 0, apply(Op::copysign, x.real.like(1), x.real), abs(x.real))};
}

Value real_power(const Call& call) {
  const Value& base = call.arguments[0];
  return power(promoted(base, floating(common(base.kind, call.arguments[1].kind))), call.arguments[1], true);
}

Value clamped(const Call& call) {
  return extreme(Op::min, extreme(Op::max, call.arguments[0], call.arguments[1], call.name), call.arguments[2],
                 call.name);
}

Value make_complex(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  return {{complex_of(kind.type), kind.number, false, kind.single}, x, y};
}

Value imaginary_part(const Call& call) {
  const Value& z = call.arguments[0];
  return {z.kind.part(), z.imaginary ? z.imaginary : cast(z.real.like(0), z.real.type())};
}

Value conjugate(const Call& call) {
  const Value& z = call.arguments[0];
  return {z.kind, z.real, z.imaginary ? -z.imaginary : Term()};
}

Value angle(const Call& call) {
  const Value z = promoted(call.arguments[0], floating(call.arguments[0].kind));
  return {z.kind.part(), maths(Maths::atan2, z.imaginary ? z.imaginary : z.real.like(0), z.real)};
}

Value positive_difference(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  return {kind, select(x <= y, x.like(0), x - y)};
}

Value sign_bit(const Call& call) {
  const auto [kind, x, y, z] = reals(call);
  return {kind.truth(), apply(Op::copysign, x.like(1), x) < 0};
}

Value times_power_of_two(const Call& call) {
  require_integer(call.arguments[1], "the exponent of ldexp");
  const auto [kind, x, y, z] = reals({call.builder, call.name, call.arguments.first(1)});
  return {kind, maths(Maths::ldexp, x, cast(converted(call.arguments[1], Type::i16).real, x.type()))};
}

template <auto distribution, Type precision>
Value random(const Call& call) {
  for (const Value& argument : call.arguments) require_integer(argument, call.name);
  const Type type = call.arguments[0].kind.single ? Type::f32 : precision;
  return {precision == Type::f64 ? Kind::of_number(type) : Kind::element(type), distribution(call.arguments, type)};
}

#define GRAFT_UNARY_ROW(name) {#name, 1, [](const Call& call) { return library_call(Maths::name, call); }},
#define GRAFT_BINARY_ROW(name) {#name, 2, [](const Call& call) { return library_call(Maths::name, call); }},

using Tensors = std::span<const Tensor>;

// The first match wins, so this `pow` hides the maths library's.
constexpr Function functions[] = {
    {"+", 2, sum_operator<Op::add>},
    {"-", 2, sum_operator<Op::subtract>},
    {"+", 1, [](const Call& call) { return call.arguments[0]; }},
    {"-", 1, [](const Call& call) { return negative(call.arguments[0]); }},
    {"*", 2, [](const Call& call) { return product(call.arguments[0], call.arguments[1]); }},
    {"/", 2, [](const Call& call) { return quotient(call.arguments[0], call.arguments[1]); }},
    {"//", 2, [](const Call& call) { return floor_division(call.arguments[0], call.arguments[1], "//").quotient; }},
    {"%", 2, [](const Call& call) { return floor_division(call.arguments[0], call.arguments[1], "%").remainder; }},
    {"**", 2, [](const Call& call) { return power(call.arguments[0], call.arguments[1], call.ends_in_literal); }},
    {"pow", 2, real_power},
    {"<", 2, comparing<Op::less>},
    {"<=", 2, comparing<Op::less_equal>},
    {">", 2, comparing<Op::less, true>},
    {">=", 2, comparing<Op::less_equal, true>},
    {"==", 2, comparing<Op::equal>},
    {"!=", 2, comparing<Op::not_equal>},
    {"&&", 2, logical<Op::bit_and>},
    {"||", 2, logical<Op::bit_or>},
    {"!", 1,
     [](const Call& call) {
       return Value{call.arguments[0].kind.truth(), negation(is_true(call.arguments[0]))};
     }},
    {"&", 2, binary<bitwise, Op::bit_and>},
    {"|", 2, binary<bitwise, Op::bit_or>},
    {"xor", 2, binary<bitwise, Op::bit_xor>},
    {"~", 1, [](const Call& call) { return inverted(call.arguments[0]); }},
    {"<<", 2, binary<shifted, Op::shift_left>},
    {">>", 2, binary<shifted, Op::shift_right>},
    {"min", 2, binary<extreme, Op::min>},
    {"max", 2, binary<extreme, Op::max>},
    {"clamp", 3, clamped},
    {"where", 3,
     [](const Call& call) { return choice(is_true(call.arguments[0]), call.arguments[1], call.arguments[2]); }},
    {"abs", 1, [](const Call& call) { return magnitude(call.arguments[0]); }},
    {"square", 1, [](const Call& call) { return product(call.arguments[0], call.arguments[0]); }},
    {"popcount", 1, count_bits<Op::popcount>},
    {"leading_zeros", 1, count_bits<Op::leading_zeros>},
    {"sinc", 1, sinc},
    {"radians", 1, angle_unit<true>},
    {"degrees", 1, angle_unit<false>},
    {"sign", 1, sign},
    {"isnan", 1, [](const Call& call) { return any_part(call.arguments[0], is_nan); }},
    {"isinf", 1, [](const Call& call) { return any_part(call.arguments[0], is_infinite); }},
    {"isfinite", 1, finite},
    {"signbit", 1, sign_bit},
    {"complex", 2, make_complex},
    {"real", 1,
     [](const Call& call) {
       return Value{call.arguments[0].kind.part(), call.arguments[0].real};
     }},
    {"imag", 1, imaginary_part},
    {"conj", 1, conjugate},
    {"angle", 1, angle},
    {"pi", 0,
     [](const Call& call) {
       return Value{Kind::of_number(Type::f64), call.builder.real(Type::f64, std::numbers::pi)};
     }},
    {"sqrt", 1, real_instruction<Op::sqrt>},
    {"fabs", 1, real_instruction<Op::abs>},
    {"floor", 1, real_instruction<Op::floor>},
    {"ceil", 1, real_instruction<Op::ceil>},
    {"trunc", 1, real_instruction<Op::trunc>},
    {"rint", 1, real_instruction<Op::rint>},
    {"nearbyint", 1, real_instruction<Op::rint>},
    {"copysign", 2, real_instruction<Op::copysign>},
    {"fma", 3, real_instruction<Op::fma>},
    {"fmin", 2, extreme_number<Op::min>},
    {"fmax", 2, extreme_number<Op::max>},
    {"fdim", 2, positive_difference},
    {"ldexp", 2, times_power_of_two},
    {"scalbn", 2, times_power_of_two},
    {"uniform", 3, random<uniform, Type::f64>},
    {"uniformf", 3, random<uniform, Type::f32>},
    {"normal", 3, random<normal, Type::f64>},
    {"normalf", 3, random<normal, Type::f32>},
    {"bool", 1, conversion<Type::boolean>},
    {"u8", 1, conversion<Type::u8>},
    {"i8", 1, conversion<Type::i8>},
    {"u16", 1, conversion<Type::u16>},
    {"i16", 1, conversion<Type::i16>},
    {"u32", 1, conversion<Type::u32>},
    {"i32", 1, conversion<Type::i32>},
    {"u64", 1, conversion<Type::u64>},
    {"i64", 1, conversion<Type::i64>},
    {"f16", 1, conversion<Type::f16>},
    {"f32", 1, conversion<Type::f32>},
    {"f64", 1, conversion<Type::f64>},
    {"c64", 1, conversion<Type::c64>},
    {"c128", 1, conversion<Type::c128>},
    {"zeros", 1, nullptr, [](Tensors sizes) { return filled(sizes, false); }},
    {"zeros", 2, nullptr, [](Tensors sizes) { return filled(sizes, false); }},
    {"zeros", 3, nullptr, [](Tensors sizes) { return filled(sizes, false); }},
    {"eye", 1, nullptr, [](Tensors size) { return filled(size, true); }},
    {"transpose", 1, nullptr, [](Tensors it) { return transposed(it[0]); }},
    {"norm", 1, nullptr, [](Tensors it) { return length_of(it[0]); }},
    {"@", 2, nullptr, [](Tensors it) { return matrix_product(it[0], it[1]); }},
    {"cross", 2, nullptr, [](Tensors it) { return cross_product(it[0], it[1]); }},
    {"solve", 2, nullptr, [](Tensors it) { return solution(it[0], it[1]); }},
    GRAFT_UNARY_MATHS(GRAFT_UNARY_ROW) GRAFT_BINARY_MATHS(GRAFT_BINARY_ROW) GRAFT_SPECIAL_MATHS(GRAFT_UNARY_ROW)};

// NumPy's names.
constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"arcsin", "asin"},     {"arccos", "acos"},     {"arctan", "atan"},     {"arctan2", "atan2"},
    {"arcsinh", "asinh"},   {"arccosh", "acosh"},   {"arctanh", "atanh"},   {"minimum", "min"},
    {"maximum", "max"},     {"clip", "clamp"},      {"absolute", "abs"},    {"power", "**"},
    {"mod", "%"},           {"floor_divide", "//"}, {"conjugate", "conj"},  {"deg2rad", "radians"},
    {"rad2deg", "degrees"}, {"logical_and", "&&"},  {"logical_or", "||"},   {"logical_not", "!"},
    {"bitwise_and", "&"},   {"bitwise_or", "|"},    {"bitwise_xor", "xor"}, {"dot", "@"},
    {"matmul", "@"},        {"float16", "f16"},     {"float32", "f32"},     {"float64", "f64"},
    {"gamma", "tgamma"},    {"gammaln", "lgamma"}};

}  // namespace

const Function& find_function(std::string_view name, int arity) {
  const auto* other = std::ranges::find(other_names, name, [](const auto& names) { return names.first; });
  const std::string_view own_name = other == std::end(other_names) ? name : other->second;
  const Function* named = nullptr;
  for (const Function& function : functions) {
    if (function.name == own_name && function.arity == arity) return function;
    if (function.name == own_name) named = &function;
  }
  if (!named) {
    const std::string lower = normalised(name);
    const bool miscased = std::ranges::count(functions, lower, &Function::name) != 0;
    fail(Status::formula, "there is no function named {}{}", truncated(name, 40), miscased ? ": write " + lower : "");
  }
  const bool meant_reduction = arity == 1 && (name == "min" || name == "max");
  fail(Status::formula, "{} takes {} argument{}, got {}{}", name, named->arity, named->arity == 1 ? "" : "s", arity,
       meant_reduction ? text("; the reduction is a{}", name) : "");
}

Tensor call_function(const Function& function, std::string_view name, Tensors arguments, Builder& builder) {
  if (function.lower_whole) return function.lower_whole(arguments);
  Dims shape;
  for (const Tensor& argument : arguments) shape = common_shape(shape, argument.shape, name);
  std::vector<Tensor> spread;
  for (const Tensor& argument : arguments) spread.push_back(broadcast(argument, shape));
  const bool ends_in_literal = arguments.empty() || (arguments.back().origin & origin::compiled_in) == 0;
  std::vector<Value> results, items(arguments.size());
  for (i64 at = 0; at < shape.product(); ++at) {
    std::ranges::transform(spread, items.begin(), [&](const Tensor& argument) { return argument.items[at]; });
    results.push_back(function.lower({builder, name, items, ends_in_literal}));
  }
  return with_common_kind(shape, std::move(results));
}

}  // namespace graft::formula
