#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

class Transposes : public Family {
 public:
  // Copies between views of one type and of shape (batch, rows, columns), tile by tile. The source is packed along
  // its rows axis and the destination along its columns axis.
  virtual void copy(const View& source, const View& destination) = 0;
};

}  // namespace graft
