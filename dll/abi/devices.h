// Picks the back end.
#pragma once

#include "backend/context.h"

namespace graft::abi {

int device_count();
std::string device_name(Device device);
i64 device_property(Device device, Property property);
std::shared_ptr<Context> context_create(Device device);

}  // namespace graft::abi
