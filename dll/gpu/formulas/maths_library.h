#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

namespace graft::gpu {

// The PTX of these functions of cuda/formulas_maths.cu, with all that they use. Pasted text is inlined; linking would
// spill.
std::string maths_definitions(const std::set<std::string>& functions);

// The instructions of a short function, on the named registers.
std::optional<std::string> maths_in_line(std::string_view function, std::span<const std::string> arguments,
                                         std::string_view result);

}  // namespace graft::gpu
