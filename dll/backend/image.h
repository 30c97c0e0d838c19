#pragma once

#include "core/view.h"

namespace graft {

// A view of rank 4 with its axes named: what the back ends' image routines take.
struct ImageView : View {
  i64 count() const { return shape[0]; }
  i64 height() const { return shape[1]; }
  i64 width() const { return shape[2]; }
  i64 channels() const { return shape[3]; }

  // Strides, in elements.
  i64 image_stride() const { return strides[0]; }
  i64 pitch() const { return strides[1]; }

  // Whether each row's pixels and channels lie side by side.
  bool has_packed_rows() const { return selected(0, 0).selected(0, 0).is_packed(); }
};

}  // namespace graft
