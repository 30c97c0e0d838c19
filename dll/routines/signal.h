#pragma once

#include "core/generated/signal.h"
#include "routines/array.h"

namespace graft::routines {

Array window(Context& context, WindowFunction kind, i64 length, f64 parameter, bool periodic, Type type,
             const Array* out = nullptr);

Array convolve_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step,
                  const Array* out = nullptr);
Array correlate_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step,
                   const Array* out = nullptr);

}  // namespace graft::routines
