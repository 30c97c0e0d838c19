// Complex arithmetic that writes PTX. Unlike a formula's, it lets the compiler fuse products into sums.
#pragma once

#include "gpu/formulas/ptx.h"

namespace graft::gpu::fft {

// A part with no register is known to be zero, and arithmetic on it is left out.
struct Complex {
  Reg re;
  Reg im;
};

Complex operator+(const Complex& a, const Complex& b);
Complex operator-(const Complex& a, const Complex& b);
Complex operator*(const Complex& a, const Complex& b);
Complex times_minus_i(const Complex& a);

// a * factor + addend
Complex scaled(const Complex& a, f64 factor, const Complex& addend = {});

// Each part of `a` times the same part of `gains`.
Complex with_gains(const Complex& a, const Complex& gains);

// Where a value lies, and what must hold for it to be read or written.
struct Place {
  Reg address;  // 32 bits wide in shared memory
  i64 offset = 0;
  Reg guard = {};
  bool real_only = false;
};

// Gives zero where the guard fails.
Complex load(std::string_view space, Type real, const Place& from);
void store(std::string_view space, Type real, const Place& to, const Complex& value);

}  // namespace graft::gpu::fft
