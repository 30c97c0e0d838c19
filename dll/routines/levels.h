#pragma once

#include "routines/array.h"

namespace graft::routines {

Array look_up(const Array& image, const Array& table, i32 first, const Array* out = nullptr);
Array otsu(const Array& image, const Array* out = nullptr);
Array integral(const Array& image, const Array* out = nullptr);

}  // namespace graft::routines
