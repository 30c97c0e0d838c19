// What a formula's names stand for, and how much of that a plan depends on.
#pragma once

#include <variant>

#include "formula/syntax/syntax.h"
#include "formula/types/signature.h"
#include "routines/array.h"

namespace graft::routines {

struct ComplexNumber {
  f64 real, imaginary;
};

using Value = std::variant<std::monostate, Array, i64, f64, ComplexNumber>;

formula::BindingClass class_of(const View& array, const formula::Symbol& name);

// Also for nothing.
formula::BindingClass class_of_number(const Value& value, const formula::Symbol& name);

// Whether offsets into it need 64 bits.
bool is_wide(const View& array, const formula::Symbol& name);

u64 bits_of_number(const Value& value, i64 part);

}  // namespace graft::routines
