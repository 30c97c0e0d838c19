#pragma once

#include "routines/array.h"

namespace graft::routines {

Array cumulative_sum(const Array& input, i32 axis, const Array* out = nullptr);

// These three wait for the device.
Array nonzero(const Array& input);
Array compress(const Array& input, const Array& mask);
Array flat_nonzero(const Array& input);  // i64 positions in row-major order

}  // namespace graft::routines
