#pragma once

#include <vector>

#include "gpu/fft/complex.h"

namespace graft::gpu::fft {

using Values = std::vector<Complex>;

// The forward DFT of a few values that one thread holds in registers.
Values butterfly(const Values& x);

// Multiplies value m by the m-th power of a root, given its powers 1, 2, 4...; and all by `common`, if there is one.
void apply_powers(Values& values, const Values& doublings, const Complex* common = nullptr);

}  // namespace graft::gpu::fft
