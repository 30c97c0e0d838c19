#pragma once

#include "formula/plan/plan.h"

namespace graft::formula {

// Fails, as an internal error that names the instruction, unless the plan is one that a back end can run safely.
void verify(const Plan& plan);

}  // namespace graft::formula
