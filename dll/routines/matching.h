#pragma once

#include "routines/array.h"

namespace graft::routines {

Array match_template(const Array& image, const Array& pattern, const Array* out = nullptr);
Array find_peaks(const Array& scores, i64 count, i64 radius, const Array* out = nullptr);

}  // namespace graft::routines
