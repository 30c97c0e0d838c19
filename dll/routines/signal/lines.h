// What the routines on signals share.
#pragma once

#include "core/generated/signal_filters.h"
#include "routines/axis_blocks.h"

namespace graft::routines::dsp {

inline Array part(const Array& array, int axis, i64 start, i64 count, i64 step = 1) {
  return array.with(array.sliced(axis, start, count, step));
}

inline Array moved(const Array& array, int from, int to) { return array.with(array.moved(from, to)); }

// (earlier axes, time, later axes)
inline Array as_lines(const Array& array, int axis) { return as_three_axes(array, axis, axis + 1); }

// Of a packed array. Complex values count as twice as many real lines.
Array as_real_lines(const Array& array, int axis);

// The array itself if it has that type, whatever its layout.
Array as_type(const Array& array, Type type);

// Packed and floating, with `margin` more samples at each end and then `zeros` zeros.
Array extended(const Array& input, int axis, Extension extension, i64 margin, i64 zeros = 0);

// With that many more samples before and after.
Array bordered(const Array& input, int axis, i64 before, i64 after, Border border, f64 fill);

// Writes to `out` the values less their trend along the last axis, times the weights if there are any.
void remove_trend(const Array& values, Trend trend, const Array* weights, const Array& out);

void check_rate(f64 rate);
void check_finite(std::span<const f64> values, std::string_view argument);
void check_range(i64 value, i64 least, i64 most, std::string_view argument);

// An array that a routine reads and updates.
void check_state(const Array& state, const Dims& shape, std::string_view argument);

}  // namespace graft::routines::dsp
