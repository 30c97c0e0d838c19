#pragma once

#include "routines/array.h"

namespace graft::routines {

Array matmul(const Array& left, const Array& right, const Array* out = nullptr);
Array solve(const Array& matrices, const Array& sides, const Array* statuses, const Array* out = nullptr);
Array cholesky(const Array& matrices, const Array* statuses, const Array* out = nullptr);

}  // namespace graft::routines
