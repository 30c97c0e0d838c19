#pragma once

#include "core/generated/fft.h"
#include "routines/rearrange.h"

namespace graft::routines {

Array fft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array ifft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array rfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
Array irfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out = nullptr);
i64 fft_fast_length(i64 length);

}  // namespace graft::routines
