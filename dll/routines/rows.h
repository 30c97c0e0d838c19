// For routines whose back ends work on packed rows.
#pragma once

#include "core/function_ref.h"
#include "routines/array.h"

namespace graft::routines {

// Fails if the input is complex, since such values have no order.
void check_ordered(const Array& input);

// The same elements in row-major order under another shape: a view if the strides allow, and otherwise a copy.
Array reshaped(const Array& array, const Dims& shape);

// Packed (rows, length) of that type, with one row for each line along the axis. Copies only if it must.
Array as_rows(const Array& array, int axis, Type type);

// Calls work(rows, results) to make a result of the input's shape. Neither view is empty, and they do not overlap.
Array transform_rows(const Array& input, int axis, Type row_type, Type result_type, const Array* out,
                     FunctionRef<void(const View&, const View&)> work);

}  // namespace graft::routines
