#pragma once

#include <set>
#include <string>

namespace graft::gpu {

// The PTX of these functions of cuda/formulas_maths.cu, with all that they use. Pasted text is inlined; linking would
// spill.
std::string maths_definitions(const std::set<std::string>& functions);

}  // namespace graft::gpu
