#pragma once

#include <vector>

#include "core/numbers.h"

namespace graft::routines {

// A Gaussian over an odd number of places, which adds up to 1.
std::vector<f64> gaussian_weights(f64 sigma, i32 side);

}  // namespace graft::routines
