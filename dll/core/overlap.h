#pragma once

#include "core/view.h"

namespace graft {

// Whether two views share a byte. Exact for channels, halves and other everyday views; true where unsure.
bool overlaps(const View& first, const View& second);

// Whether both put the same element at the same index.
bool same_elements(const View& first, const View& second);

// Whether every byte of one view is in another, whose elements do not overlap. False where unsure.
bool is_part_of(const View& part, const View& whole);

// Whether two indices may reach the same bytes, given strides and an element size in one unit.
bool overlaps_itself(const Dims& shape, const Dims& strides, i64 element_size);

}  // namespace graft
