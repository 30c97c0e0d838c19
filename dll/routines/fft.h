#pragma once

#include "core/generated/fourier.h"
#include "routines/rearrange.h"

namespace graft::routines {

Array fft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array ifft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array rfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array irfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
i64 fft_fast_length(i64 length);

Array window(Context& context, WindowFunction kind, i64 length, f64 parameter, bool periodic, Type type,
             const Array* out = nullptr);

Array convolve_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step,
                  const Array* out = nullptr);
Array correlate_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step,
                   const Array* out = nullptr);

}  // namespace graft::routines
