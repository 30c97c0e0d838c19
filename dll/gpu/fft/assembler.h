// Writes the straight-line PTX of an FFT kernel, one call per instruction, each result in a fresh register.
#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/numbers.h"

namespace graft::gpu::fft {

// A register or a constant, as PTX spells it.
using Operand = std::string;

// An empty part is known to be zero, and arithmetic on it is left out.
struct Complex {
  Operand re;
  Operand im;
};

struct Location {
  Operand base;
  i64 offset = 0;
};

class Assembler {
 public:
  enum Kind : u8 { predicate, word, pointer, real };

  explicit Assembler(bool wide) : wide_(wide) {}

  // A '$' in an instruction stands for the real type. An instruction runs only where its guard, if any, holds.
  void emit(std::string_view instruction, std::initializer_list<Operand> operands, const Operand& guard = {});
  Operand compute(Kind result, std::string_view instruction, std::initializer_list<Operand> operands);
  Operand both(const Operand& first, const Operand& second);

  [[nodiscard]] Operand constant(f64 value) const;
  Operand negate(const Operand& a);
  Operand add(const Operand& a, const Operand& b);
  Operand subtract(const Operand& a, const Operand& b);
  Operand multiply(const Operand& a, const Operand& b, const Operand& addend = {});

  Complex add(const Complex& a, const Complex& b);
  Complex subtract(const Complex& a, const Complex& b);
  Complex multiply(const Complex& a, const Complex& b);
  Complex scale(const Complex& a, const Operand& factor, const Complex& addend = {});

  // A load gives zero where its guard fails.
  Complex load(std::string_view space, const Location& from, const Operand& guard = {}, bool real_only = false);
  void store(std::string_view space, const Location& to, const Complex& value, const Operand& guard,
             bool real_only = false);

  // The register declarations, then the instructions.
  [[nodiscard]] std::string body() const;

 private:
  Operand fresh(Kind kind);
  Operand materialize(const Operand& a);

  bool wide_;
  std::array<int, 4> registers_{};
  std::string text_;
};

}  // namespace graft::gpu::fft
