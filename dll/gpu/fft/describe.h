// From a pass to the kernel that it needs and that kernel's arguments.
#pragma once

#include "gpu/fft/kernel.h"

namespace graft::gpu::fft {

Variant variant_for(const FftPass& pass);

// Leaves the twiddles and the first line to the launcher.
Arguments arguments_for(const FftPass& pass);

}  // namespace graft::gpu::fft
