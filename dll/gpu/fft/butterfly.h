#pragma once

#include <vector>

#include "gpu/fft/assembler.h"

namespace graft::gpu::fft {

using Values = std::vector<Complex>;

// Emits the forward DFT of a few values that one thread holds in registers.
Values butterfly(Assembler& code, const Values& x);

}  // namespace graft::gpu::fft
