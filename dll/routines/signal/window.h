#pragma once

#include <vector>

#include "core/generated/signal.h"
#include "core/numbers.h"

namespace graft::routines::dsp {

f64 sinc(f64 x);

// Checks the parameter.
std::vector<f64> symmetric_window(WindowFunction kind, i64 length, f64 parameter);

}  // namespace graft::routines::dsp
