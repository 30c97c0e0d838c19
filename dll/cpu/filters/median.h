#pragma once

#include "backend/filters.h"

namespace graft::cpu {

void median_filter(const FilterPass& pass);

}  // namespace graft::cpu
