#pragma once

#include "backend/filters.h"

namespace graft::cpu {

void median_filter(Context& context, const FilterPass& pass);

}  // namespace graft::cpu
