// Counter-based random numbers: each is a function of (seed, id, k) alone, so any split of the work gives the same.
#pragma once

#include <span>

#include "formula/functions/value.h"

namespace graft::formula {

// `arguments` are the seed, the id and k; `precision` is f32 or f64.
Term uniform(std::span<const Value> arguments, Type precision);
Term normal(std::span<const Value> arguments, Type precision);

}  // namespace graft::formula
