#pragma once

#include "core/generated/geometry.h"
#include "routines/array.h"

namespace graft::routines {

Array resize(const Array& image, i64 rows, i64 columns, Interpolation method, const Array* out = nullptr);

Array warp(const Array& image, std::span<const f64> matrix, i64 rows, i64 columns, Interpolation method, Border border,
           f64 fill, const Array* out = nullptr);

Array remap(const Array& image, const Array& row_map, const Array& column_map, Interpolation method, Border border,
            f64 fill, const Array* out = nullptr);

}  // namespace graft::routines
