#pragma once

#include "backend/colour_weights.h"
#include "backend/context.h"

namespace graft {

// No image is empty, and a source and its target differ only in their channels.
class Colours : public Family {
 public:
  virtual void convert(const Image& source, const Recolouring& how, const Image& target) = 0;
  virtual void demosaic(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target) = 0;
};

}  // namespace graft
