#pragma once

#include <tuple>

#include "abi/handle_table.h"
#include "graft.h"

namespace graft::abi {

inline std::tuple<int, int, int> version() { return {GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH}; }

void context_close(const Context& context);

void shutdown();

}  // namespace graft::abi
