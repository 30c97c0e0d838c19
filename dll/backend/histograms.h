#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

class Histograms : public Family {
 public:
  // Counts each packed row of u8, u16, f32 or f64 into a packed row of i64. A value's bin is the last whose edge is not
  // above it. `edges` has one more, the highest value to count; it is f64 for f64 values and otherwise f32. It is null
  // if there are 256 bins and each u8 value is its own.
  virtual void count(const View& rows, const View* edges, const View& counts) = 0;
};

}  // namespace graft
