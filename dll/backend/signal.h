#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

class Signals : public Family {
 public:
  // out[a, i, b] is the sum over k of in[a, first + i * step - k, b] * kernel[k], where that lies inside the input.
  // The views are packed, not empty, and of one real or complex type.
  virtual void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) = 0;
};

}  // namespace graft
