// Arguments of the demosaicing kernels.
#pragma once

#include "core/bayer.h"
#include "cuda/strips.h"

namespace graft::cuda {

constexpr i32 bayer_strip = 8;

struct BayerArguments {
  StripOrigin origin;
  Pixels source;
  Pixels target;
  Mosaic mosaic;
};
static_assert(sizeof(BayerArguments) == 128);

}  // namespace graft::cuda
