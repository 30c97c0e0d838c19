#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft {

class Transposes : public Family {
 public:
  // Copies between views of one type and of shape (batch, rows, columns), tile by tile. The source is packed along
  // its rows axis and the destination along its columns axis. Declines if a formula would do it as quickly.
  virtual bool try_copy(const View& source, const View& destination) = 0;
};

}  // namespace graft
