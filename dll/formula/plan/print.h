// Plans as text, for whoever works on the compiler. print-formula shows it, and the golden files hold it.
#pragma once

#include "formula/plan/plan.h"

namespace graft::formula {

// "%7 = add f32 %3, %5"
std::string to_text(const Instruction& instruction, int number);

std::string to_text(const Plan& plan);

}  // namespace graft::formula
