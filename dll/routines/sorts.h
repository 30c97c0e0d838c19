#pragma once

#include "core/generated/sorts.h"
#include "routines/array.h"

namespace graft::routines {

Array sort(const Array& input, i32 axis, bool descending, const Array* out = nullptr);
Array argsort(const Array& input, i32 axis, bool descending, const Array* out = nullptr);
Array top_k(const Array& input, i64 k, i32 axis, bool largest, const Array* indices, const Array* out = nullptr);
Array quantile(const Array& input, std::span<const f64> fractions, i32 axis, QuantileMethod method,
               const Array* out = nullptr);

}  // namespace graft::routines
