#pragma once

#include "backend/context.h"
#include "backend/drawing_spans.h"

namespace graft {

class Drawing : public Family {
 public:
  virtual void draw(const Strokes& strokes) = 0;
};

}  // namespace graft
