#pragma once

#include "backend/context.h"
#include "backend/shapes_sweep.h"

namespace graft {

class Shapes : public Family {
 public:
  virtual void sweep(const ShapeSweep& job) = 0;
};

}  // namespace graft
