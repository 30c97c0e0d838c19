#include "gpu/fft/complex.h"

namespace graft::gpu::fft {
namespace {

Reg fusable(std::string_view opcode, Reg a, Reg b) {
  return a.ptx->emit(a.type, text("{}.{}", opcode, suffix_of(a.type)), a.name() + ", " + b.name());
}

Reg negated(Reg a) { return a ? a.ptx->apply(formula::Op::negate, a) : a; }

Reg sum(Reg a, Reg b) { return a && b ? fusable("add", a, b) : a ? a : b; }

Reg difference(Reg a, Reg b) { return a && b ? fusable("sub", a, b) : a ? a : negated(b); }

Reg product(Reg a, Reg b, Reg addend = {}) {
  if (!a || !b) return addend;
  return addend ? a.ptx->apply(formula::Op::fma, a, b, addend) : fusable("mul", a, b);
}

// What a load and a store spell alike: the guard and opcode, the address, and the registers.
std::array<std::string, 3> spell(std::string_view verb, std::string_view space, const Place& at, const Complex& value) {
  return {text("{}{}.{}{}.{}", at.guard ? "@" + at.guard.name() + " " : "", verb, space, at.real_only ? "" : ".v2",
               suffix_of(value.re.type)),
          text("[{}+{}]", at.address.name(), at.offset),
          at.real_only ? value.re.name() : text("{{{},{}}}", value.re.name(), value.im.name())};
}

}  // namespace

Complex operator+(const Complex& a, const Complex& b) { return {sum(a.re, b.re), sum(a.im, b.im)}; }

Complex operator-(const Complex& a, const Complex& b) { return {difference(a.re, b.re), difference(a.im, b.im)}; }

Complex operator*(const Complex& a, const Complex& b) {
  return {product(a.re, b.re, product(negated(a.im), b.im)), product(a.im, b.re, product(a.re, b.im))};
}

Complex times_minus_i(const Complex& a) { return {a.im, negated(a.re)}; }

Complex scaled(const Complex& a, f64 factor, const Complex& addend) {
  if (!a.re && !a.im) return addend;
  const Reg constant = (a.re ? a.re : a.im).like(factor);
  return {product(a.re, constant, addend.re), product(a.im, constant, addend.im)};
}

Complex with_gains(const Complex& a, const Complex& gains) {
  return {product(a.re, gains.re), product(a.im, gains.im)};
}

Complex load(std::string_view space, Type real, const Place& from) {
  Ptx& ptx = *from.address.ptx;
  const auto target = [&] { return from.guard ? ptx.constant(real, 0) : ptx.fresh(real); };
  const Complex value{target(), from.real_only ? Reg() : target()};
  const auto [opcode, address, registers] = spell("ld", space, from, value);
  ptx.line("{} {}, {}", opcode, registers, address);
  return value;
}

void store(std::string_view space, Type real, const Place& to, const Complex& value) {
  Ptx& ptx = *to.address.ptx;
  const auto held = [&](Reg part) { return part ? part : ptx.constant(real, 0); };
  const auto [opcode, address, registers] = spell("st", space, to, {held(value.re), held(value.im)});
  ptx.line("{} {}, {}", opcode, address, registers);
}

}  // namespace graft::gpu::fft
