// What a formula tells its user about itself.
#pragma once

#include "formula/source.h"
#include "routines/formulas/run.h"

namespace graft::routines {

// One to a line. Those that depend on types need the plan, which may be null.
std::string describe_warnings(const formula::Source& source, const formula::Plan* plan);

std::string describe_run(const formula::Source& source, const FormulaRun& run);

}  // namespace graft::routines
