#pragma once

#include "routines/array.h"

namespace graft::routines {

Array histogram(const Array& input, i64 bins, f64 low, f64 high, i32 kept_axes, const Array* out = nullptr);
Array histogram_edges(const Array& input, std::span<const f64> edges, i32 kept_axes, const Array* out = nullptr);

}  // namespace graft::routines
