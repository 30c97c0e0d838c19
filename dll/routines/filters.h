// Image filters. api/filters.toml has their contracts.
#pragma once

#include <span>

#include "core/generated/filters.h"
#include "routines/array.h"

namespace graft::routines {

Array gaussian(const Array& image, f64 sigma_y, f64 sigma_x, i32 radius_y, i32 radius_x, Border border, f64 fill,
               const Array* out);
Array box(const Array& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out);
Array correlate(const Array& image, i32 rows, i32 columns, std::span<const f64> weights, Border border, f64 fill,
                const Array* out);
Array correlate_separable(const Array& image, std::span<const f64> weights_y, std::span<const f64> weights_x,
                          Border border, f64 fill, const Array* out);
Array sobel(const Array& image, i32 order_y, i32 order_x, i32 size, Border border, f64 fill, const Array* out);
Array bilateral(const Array& image, i32 rows, i32 columns, f64 sigma_space, f64 sigma_range, Border border, f64 fill,
                const Array* out);
Array adaptive_threshold(const Array& image, i32 rows, i32 columns, LocalMean mean, f64 offset, bool invert,
                         Border border, f64 fill, const Array* out);

Array median(const Array& image, i32 rows, i32 columns, Border border, f64 fill, const Array* out);

using Mask = std::span<const std::byte>;
Array erode(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out);
Array dilate(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out);
Array open(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out);
Array close(const Array& image, i32 rows, i32 columns, Mask mask, Border border, f64 fill, const Array* out);

}  // namespace graft::routines
