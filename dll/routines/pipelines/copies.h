// The user's uploads and copies, which a recording takes in ways of their own.
#pragma once

#include "routines/arrays.h"

namespace graft::routines::pipelines {

void upload_for_user(const Array& array, std::span<const std::byte> data, Sizes strides);
void copy_for_user(const Array& source, const Array& destination);

}  // namespace graft::routines::pipelines
