// What can be read off a pass's code.
#pragma once

#include <span>

#include "formula/plan/plan.h"

namespace graft::formula {

// Fills in its regions' parents and work, whether it is a stencil and how it may round, and its key. Only a plan's one
// pass may fuse: two that compute the same value must agree on its bits.
void note_traits(Pass& pass, bool is_alone, bool has_model);

// For one element, with the loops multiplied out. `setup` holds the values of Plan::setup.
Work work_of(const Plan& plan, const Pass& pass, std::span<const u64> setup);

// The tests outside all blocks, of whether a place is inside an array, that depend only on indices and numbers.
std::vector<int> regular_bounds_tests(const Pass& pass);

}  // namespace graft::formula
