#include "gpu/formulas/ptx.h"

#include "formula/graph/evaluate.h"
#include "gpu/formulas/maths_library.h"

namespace graft::gpu {
namespace {

using formula::Op;
using formula::Rounding;

std::string bits_suffix(Type type) { return type == Type::boolean ? "pred" : text("b{}", 8 * size_of(type)); }

std::string list(std::initializer_list<Reg> operands) {
  std::string names;
  for (const Reg& operand : operands) {
    if (operand) names += (names.empty() ? "" : ", ") + operand.name();
  }
  return names;
}

// For instructions that are one opcode on operands of one type. `.rn` keeps the compiler from fusing a product into
// a sum.
std::string opcode_of(Op op, Type type, Rounding allowed) {
  const bool real = is_real(type), is_rough = type == Type::f32 && allowed == Rounding::rough;
  const std::string_view rounding = real && allowed == Rounding::exact ? ".rn" : "";
  const std::string_view suffix = suffix_of(type);
  switch (op) {
    case Op::add: return text("add{}.{}", rounding, suffix);
    case Op::subtract: return text("sub{}.{}", rounding, suffix);
    case Op::multiply: return text("mul{}.{}", real ? rounding : ".lo", suffix);
    case Op::divide: return text("div{}.{}", is_rough ? ".full" : real ? ".rn" : "", suffix);
    case Op::negate: return text("neg.{}", type == Type::u64 ? "s64" : suffix);
    case Op::abs: return text("abs.{}", suffix);
    case Op::min: return text("min.{}", suffix);
    case Op::max: return text("max.{}", suffix);
    case Op::bit_and: return "and." + bits_suffix(type);
    case Op::bit_or: return "or." + bits_suffix(type);
    case Op::bit_xor: return "xor." + bits_suffix(type);
    case Op::multiply_high: return "mul.hi.u32";
    case Op::less: return text("setp.lt.{}", suffix);
    case Op::less_equal: return text("setp.le.{}", suffix);
    case Op::equal: return text("setp.eq.{}", suffix);
    case Op::not_equal: return text("setp.{}.{}", real ? "neu" : "ne", suffix);
    case Op::below: return text("setp.lt.u{}", 8 * size_of(type));
    case Op::sqrt: return text("sqrt.{}.{}", is_rough ? "approx" : "rn", suffix);
    case Op::floor: return text("cvt.rmi.{0}.{0}", suffix);
    case Op::ceil: return text("cvt.rpi.{0}.{0}", suffix);
    case Op::trunc: return text("cvt.rzi.{0}.{0}", suffix);
    case Op::rint: return text("cvt.rni.{0}.{0}", suffix);
    default: return text("fma.rn.{}", suffix);
  }
}

}  // namespace

std::string_view suffix_of(Type type) {
  constexpr std::array<std::string_view, 11> suffixes{"pred", "u8",  "s8",  "u16", "s16", "u32",
                                                      "s32",  "u64", "s64", "f32", "f64"};
  return suffixes.at(static_cast<int>(type) - 1);
}

std::string Reg::name() const {
  return text("%{}{}", type == Type::boolean ? 'p' : size_of(type) == 8 ? 'd' : 'r', number);
}

Reg Reg::like(f64 value) const { return ptx->constant(type, value); }

Reg Ptx::emit(Type type, std::string_view opcode, std::string_view operands) {
  const Reg result = fresh(type);
  line("{} {}, {}", opcode, result.name(), operands);
  return result;
}

Reg Ptx::bits(Type type, u64 bits) {
  const Reg constant =
      emit(type, "mov." + bits_suffix(type), type == Type::boolean ? (bits != 0 ? "-1" : "0") : text("{:#x}", bits));
  constants_.insert(constant.number);
  return constant;
}

Reg Ptx::constant(Type type, f64 value) {
  return bits(type, with_scalar(type, [&]<class T>(T) { return formula::to_bits(graft::saturate<T>(value)); }));
}

Reg Ptx::copy(Reg value) { return noted(emit(value.type, "mov." + bits_suffix(value.type), value.name()), Op::read); }

void Ptx::assign(Reg variable, Reg value, Reg condition) {
  line("{}mov.{} {}", condition ? "@" + condition.name() + " " : "", bits_suffix(value.type), list({variable, value}));
}

Reg Ptx::from_f16(Reg bits) {
  line("cvt.u16.u32 %half, {}", bits.name());
  return emit(Type::f32, "cvt.f32.f16", "%half");
}

Reg Ptx::to_f16(Reg real) {
  line("cvt.rn.f16.{} %half, {}", suffix_of(real.type), real.name());
  return emit(Type::i32, "cvt.u32.u16", "%half");
}

Reg Ptx::count_bits(Op op, Reg value) {
  return cast(emit(Type::i32, (op == Op::popcount ? "popc." : "clz.") + bits_suffix(value.type), value.name()),
              value.type);
}

Reg Ptx::compute(const formula::Instruction& instruction, const std::array<Reg, 3>& operands) {
  const auto& [a, b, c] = operands;
  if (instruction.op == Op::cast) return noted(cast(a, instruction.type), Op::read);
  if (instruction.op == Op::reinterpret) return {this, instruction.type, a.number};
  if (instruction.op == Op::popcount || instruction.op == Op::leading_zeros) return count_bits(instruction.op, a);
  if (instruction.op == Op::saturate) return saturate(a, static_cast<Type>(instruction.detail));
  if (instruction.op == Op::maths) return call(static_cast<formula::Maths>(instruction.detail), a, b);
  if (instruction.op == Op::min || instruction.op == Op::max) return extreme(instruction.op, a, b);
  return noted(apply(instruction.op, a, b, c), instruction.op == Op::select ? Op::read : instruction.op);
}

Reg Ptx::apply(Op op, Reg a, Reg b, Reg c) {
  if (op == Op::copysign) return emit(a.type, text("copysign.{}", suffix_of(a.type)), list({b, a}));
  if (op == Op::shift_left || op == Op::shift_right) return shift(op, a, b);
  if (op == Op::min || op == Op::max) return extreme(op, a, b);
  if (op != Op::select)
    return emit(is_comparison(op) ? Type::boolean : a.type, opcode_of(op, a.type, rounding_), list({a, b, c}));
  const Reg chosen = emit(b.type, "selp." + bits_suffix(b.type), list({b, c, a}));
  return possible_negations_.contains(b.number) || possible_negations_.contains(c.number) ? noted(chosen, Op::read)
                                                                                          : chosen;
}

// Op::read stands for whatever may only pass a value on.
Reg Ptx::noted(Reg value, Op made_by) {
  if (value.type == Type::i32) possible_negations_.emplace(value.number, made_by);
  return value;
}

// ptxas 13.0 for sm_90 joins two 32-bit minima, or two maxima, into one VIMNMX3, and can drop an operand's negation as
// it does. It finds negations in most arithmetic, so only a lone limit by a constant is safe on a computed value.
bool Ptx::may_lose_sign(Op op, Reg a, Reg b) const {
  const auto left = possible_negations_.find(a.number);
  if (left == possible_negations_.end()) return possible_negations_.contains(b.number);
  return !constants_.contains(b.number) || left->second == op || left->second == Op::read;
}

Reg Ptx::extreme(Op op, Reg a, Reg b) {
  if (may_lose_sign(op, a, b)) return select(op == Op::min ? a < b : b < a, a, b);
  const Reg result = emit(a.type, opcode_of(op, a.type, rounding_), list({a, b}));
  if (!is_real(a.type)) return possible_negations_.contains(a.number) ? noted(result, op) : result;
  // The hardware passes over a NaN.
  const Reg either_nan = emit(Type::boolean, text("setp.nan.{}", suffix_of(a.type)), list({a, b}));
  return select(either_nan, a.like(std::numeric_limits<f64>::quiet_NaN()), result);
}

Reg Ptx::shift(Op op, Reg value, Reg count) {
  if (size_of(count.type) == 8) count = cast(emit(Type::u64, "min.u64", count.name() + ", 64"), Type::i32);
  return emit(value.type,
              op == Op::shift_left ? "shl." + bits_suffix(value.type) : text("shr.{}", suffix_of(value.type)),
              list({value, count}));
}

Reg Ptx::cast(Reg value, Type type) {
  if (value.type == Type::boolean) return select(value, constant(type, 1), constant(type, 0));
  const bool same_size = size_of(value.type) == size_of(type);
  if (same_size && is_real(value.type) == is_real(type)) return {this, type, value.number};
  const bool rounds = is_real(type) && value.type != Type::f32;
  return emit(type, text("cvt{}.{}.{}", rounds ? ".rn" : "", suffix_of(type), suffix_of(value.type)), value.name());
}

Reg Ptx::saturate(Reg value, Type element, std::string_view rounding) {
  if (element == Type::f16) return from_f16(to_f16(value));
  const Reg result = emit(formula::machine_type(element),
                          text("cvt.{}.{}.{}", rounding, suffix_of(element), suffix_of(value.type)), value.name());
  // The hardware turns NaN into 0 only from f32 to 32 bits or fewer.
  return value.type == Type::f32 && size_of(element) <= 4 ? result
                                                          : select(equal(value, value), result, result.like(0));
}

// The compiler seldom inlines a function itself, and moves nothing past a call. A long kernel keeps its later calls, so
// as to compile quickly.
Reg Ptx::call(formula::Maths function, Reg x, Reg y) {
  constexpr int most_in_line = 72;
  const std::string name = text("{}_{}", name_of(function), suffix_of(x.type)), bits = bits_suffix(x.type);
  const Reg result = fresh(x.type);
  const auto lines = maths_in_line(name, std::array{x.name(), y.name()}, result.name());
  if (lines && ++calls_in_line_ <= most_in_line) {
    body_ += *lines;
    return result;
  }
  functions_.insert(name);
  body_ += "{\n";
  line(".param .{0} x; .param .{0} result; st.param.{0} [x], {1}", bits, x.name());
  if (y) line(".param .{0} y; st.param.{0} [y], {1}", bits, y.name());
  line("call (result), {}, ({}); ld.param.{} {}, [result]", name, y ? "x, y" : "x", bits, result.name());
  body_ += "}\n";
  return result;
}

// So low a version and target that every supported driver and GPU takes it.
std::string Ptx::module(int slots, int most_threads, std::string_view name, int least_blocks) const {
  return text(
      ".version 6.3\n.target sm_50\n.address_size 64\n.extern .shared .align 16 .b8 dynamic[];\n{0}\n"
      ".visible .entry {5}(.param .align 8 .b8 slots[{1}], .param .u64 latch) .maxntid {2}{6} {{\n"
      ".reg .b16 %half;\n.reg .pred %p<{3}>;\n.reg .b32 %r<{3}>;\n.reg .b64 %d<{3}>;\n"
      ".reg .b64 %latch;\n.reg .b32 %set;\n.reg .pred %skips;\nld.param.u64 %latch, [latch];\n"
      "ld.global.nc.u32 %set, [%latch];\nsetp.ne.u32 %skips, %set, 0;\n@%skips ret;\n{4}ret;\n}}\n",
      maths_definitions(functions_), 8 * slots, most_threads, registers_, body_, name,
      least_blocks == 0 ? "" : text(" .minnctapersm {}", least_blocks));
}

}  // namespace graft::gpu
