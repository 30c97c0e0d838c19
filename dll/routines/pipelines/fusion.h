// From recorded steps to those that run. Here a view's address says all about what it overlaps.
#pragma once

#include "routines/pipelines/script.h"

namespace graft::routines::pipelines {

// Spells out the calls that are all formulas, drops dead work, and joins formulas.
std::vector<Step> fused(std::vector<Step> steps, std::span<const Block> blocks);

}  // namespace graft::routines::pipelines
