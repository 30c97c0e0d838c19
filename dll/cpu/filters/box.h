#pragma once

#include "backend/filters.h"

namespace graft::cpu {

// Sums a window of any size in the same time, if the pixels are integers in packed rows and the sums fit 32 bits.
bool can_slide_box(const FilterPass& pass);
void slide_box(Context& context, const FilterPass& pass);

}  // namespace graft::cpu
