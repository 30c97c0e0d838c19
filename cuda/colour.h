// Arguments of the colour kernels.
#pragma once

#include "backend/colour_weights.h"
#include "cuda/strips.h"

namespace graft::cuda {

constexpr i32 colour_strip = 8;

struct ColourArguments {
  StripOrigin origin;
  Image source;
  Image target;
  Recolouring how;
  Mosaic mosaic;
};
static_assert(sizeof(ColourArguments) == 192);

}  // namespace graft::cuda
