// Filters of wide types, by formulas. Sums are f64, and a filter that picks a value keeps every bit of it. Each result
// goes into `out`, or else into a new array of `type` or the image's.
#pragma once

#include "routines/filters/passes.h"

namespace graft::routines {

// The window is short, or a single line.
Array rectangle_wide(const Array& image, const FilterWindow& window, Statistic statistic, Type type, const Array* out);

Array weighted_sum_wide(const Array& image, const FilterWindow& window, std::span<const f64> weights, f64 gain,
                        Type type, const Array* out);

// The minimum or the maximum under the weights that are not 0.
Array extreme_wide(const Array& image, const FilterWindow& window, std::span<const f32> weights, Statistic statistic,
                   const Array* out);

Array bilateral_wide(const Array& image, const FilterWindow& window, std::span<const f64> nearness, f64 sigma_range,
                     const Array* out);

Array median_wide(const Array& image, const FilterWindow& window, const Array* out);

}  // namespace graft::routines
