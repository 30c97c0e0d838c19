#pragma once

#include <tuple>

#include "routines/array.h"

namespace graft::routines {

// The number of blobs, and the labels.
std::tuple<i64, Array> label(const Array& mask, i32 connectivity, const Array* out = nullptr);

Array blobs(const Array& labels, i64 count, const Array* grey, const Array* out = nullptr);

}  // namespace graft::routines
