#pragma once

#include <span>

#include "graft.h"

namespace graft::bridge {

enum class Direction { up, down };

// As graft_array_upload and graft_array_download, a window's worth at a time.
void transfer(graft_array array, std::span<const std::byte> data, std::span<const graft_int64> strides,
              Direction direction);

}  // namespace graft::bridge
