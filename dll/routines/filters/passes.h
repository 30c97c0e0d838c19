// What the filters share: checks, and the way from a filter to passes of a back end.
#pragma once

#include "backend/filters.h"
#include "core/function_ref.h"
#include "routines/array.h"

namespace graft::routines {

inline constexpr i64 longest_window = 65535;
inline constexpr i64 largest_window = i64{1} << 20;  // where the cost grows with the area

// Checks the image, `out` and the window's sides, and gives the centred window.
FilterWindow checked_window(const View& image, i64 rows, i64 columns, Border border, f64 fill, const Array* out);

void check_area(const FilterWindow& window, i64 largest = largest_window);
void check_odd(const FilterWindow& window);

// The window's middle row, or its middle column.
FilterWindow row_of(FilterWindow window);
FilterWindow column_of(FilterWindow window);

// Runs one pass, into `out` or else into a new array of `type`.
Array run_pass(const Array& image, const FilterWindow& window, Type type, const Array* out,
               FunctionRef<void(Filters&, FilterPass)> run);

// Calls filter(pixels, out), which gives the pixels' type unless `out` has another, for an image of any type.
Array in_own_type(const Array& image, const Array* out, FunctionRef<Array(const Array&, const Array*)> filter);

enum class Statistic { mean, minimum, maximum };

Array rectangle(const Array& image, const FilterWindow& window, Statistic statistic, const Array* out);

}  // namespace graft::routines
