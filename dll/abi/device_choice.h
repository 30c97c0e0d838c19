#pragma once

#include "core/generated/contexts.h"

namespace graft::abi {

// Checks the device, and lets the variable GRAFT_DEVICE decide what AUTO means.
Device with_override(Device device);

}  // namespace graft::abi
