#pragma once

#include <cstdint>

namespace graft::abi {

// A handle's value. Small integers are left out, so that a count or a constant passed by mistake is never a handle.
using Key = std::uintptr_t;
inline constexpr Key first_key = 0x10000;
inline constexpr Key last_key = 0x7FFFFFFF;

}  // namespace graft::abi
