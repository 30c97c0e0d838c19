#pragma once

#include "core/generated/colour.h"
#include "routines/array.h"

namespace graft::routines {

Array convert_colour(const Array& image, Colour source, Colour target, const Array* out = nullptr);
Array demosaic(const Array& image, Bayer pattern, Colour target, const Array* out = nullptr);

Array look_up(const Array& image, const Array& table, i32 first, const Array* out = nullptr);
Array otsu(const Array& image, const Array* out = nullptr);
Array integral(const Array& image, const Array* out = nullptr);

}  // namespace graft::routines
