#pragma once

#include "core/generated/rearrange.h"
#include "routines/arrays.h"

namespace graft::routines {

Array pad(const Array& input, Sizes widths, Border border, f64 fill, const Array* out = nullptr);
Array roll(const Array& input, Sizes shifts, Axes axes, const Array* out = nullptr);
Array fft_shift(const Array& input, Axes axes, const Array* out = nullptr);
Array ifft_shift(const Array& input, Axes axes, const Array* out = nullptr);
Array concatenate(std::span<const Array> inputs, i32 axis, const Array* out = nullptr);
Array take(const Array& input, const Array& indices, i32 axis, Indexing indexing, const Array* out = nullptr);

}  // namespace graft::routines
