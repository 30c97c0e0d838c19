#include "gpu/fft/assembler.h"

#include <bit>

namespace graft::gpu::fft {
namespace {

constexpr std::array<const char*, 4> register_prefixes{"%p", "%r", "%a", "%f"};

std::string hexadecimal(u64 bits, int digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789ABCDEF"[(bits >> (4 * digits)) & 15];
  return text;
}

Operand spell(const Location& at) { return "[" + at.base + "+" + std::to_string(at.offset) + "]"; }

Operand spell(const Complex& value) { return "{" + value.re + "," + value.im + "}"; }

}  // namespace

void Assembler::emit(std::string_view instruction, std::initializer_list<Operand> operands, const Operand& guard) {
  if (!guard.empty()) text_ += "@" + guard + " ";
  text_ += instruction;
  if (text_.back() == '$') text_.replace(text_.size() - 1, 1, wide_ ? "f64" : "f32");
  const char* separator = " ";
  for (const Operand& operand : operands) {
    text_.append(separator).append(operand);
    separator = ", ";
  }
  text_ += ";\n";
}

Operand Assembler::compute(Kind result, std::string_view instruction, std::initializer_list<Operand> operands) {
  Operand target = fresh(result);
  Operand list = target;
  for (const Operand& operand : operands) list.append(", ").append(operand);
  emit(instruction, {list});
  return target;
}

Operand Assembler::both(const Operand& first, const Operand& second) {
  if (first.empty() || second.empty()) return first + second;
  return compute(predicate, "and.pred", {first, second});
}

Operand Assembler::constant(f64 value) const {
  return wide_ ? "0d" + hexadecimal(std::bit_cast<u64>(value), 16)
               : "0f" + hexadecimal(std::bit_cast<u32>(static_cast<f32>(value)), 8);
}

Operand Assembler::negate(const Operand& a) { return a.empty() ? a : compute(real, "neg.$", {a}); }

Operand Assembler::add(const Operand& a, const Operand& b) {
  return a.empty() || b.empty() ? a + b : compute(real, "add.$", {a, b});
}

Operand Assembler::subtract(const Operand& a, const Operand& b) {
  return a.empty() || b.empty() ? a + negate(b) : compute(real, "sub.$", {a, b});
}

Operand Assembler::multiply(const Operand& a, const Operand& b, const Operand& addend) {
  if (a.empty() || b.empty()) return addend;
  return addend.empty() ? compute(real, "mul.$", {a, b}) : compute(real, "fma.rn.$", {a, b, addend});
}

Complex Assembler::add(const Complex& a, const Complex& b) { return {add(a.re, b.re), add(a.im, b.im)}; }

Complex Assembler::subtract(const Complex& a, const Complex& b) { return {subtract(a.re, b.re), subtract(a.im, b.im)}; }

Complex Assembler::multiply(const Complex& a, const Complex& b) {
  return scale(a, b.re, scale({negate(a.im), a.re}, b.im));
}

Complex Assembler::scale(const Complex& a, const Operand& factor, const Complex& addend) {
  return {multiply(a.re, factor, addend.re), multiply(a.im, factor, addend.im)};
}

Complex Assembler::load(std::string_view space, const Location& from, const Operand& guard, bool real_only) {
  const auto target = [&] { return guard.empty() ? fresh(real) : materialize({}); };
  Complex value{target(), real_only ? Operand() : target()};
  emit("ld." + std::string(space) + (real_only ? ".$" : ".v2.$"), {real_only ? value.re : spell(value), spell(from)},
       guard);
  return value;
}

void Assembler::store(std::string_view space, const Location& to, const Complex& value, const Operand& guard,
                      bool real_only) {
  const Operand re = materialize(value.re);
  const Operand source = real_only ? re : spell(Complex{re, materialize(value.im)});
  emit("st." + std::string(space) + (real_only ? ".$" : ".v2.$"), {spell(to), source}, guard);
}

std::string Assembler::body() const {
  const std::array<std::string, 4> types{"pred", "b32", "b64", wide_ ? "f64" : "f32"};
  std::string text;
  for (const Kind kind : {predicate, word, pointer, real}) {
    text +=
        ".reg ." + types[kind] + " " + register_prefixes[kind] + "<" + std::to_string(registers_[kind] + 1) + ">;\n";
  }
  return text + text_;
}

Operand Assembler::fresh(Kind kind) { return register_prefixes[kind] + std::to_string(registers_[kind]++); }

Operand Assembler::materialize(const Operand& a) { return a.empty() ? compute(real, "mov.$", {constant(0)}) : a; }

}  // namespace graft::gpu::fft
