#pragma once

#include "backend/context.h"

namespace graft::abi {

std::string context_report(Context& context);

}  // namespace graft::abi
