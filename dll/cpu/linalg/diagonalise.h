#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft::cpu {

// LinalgFactors::diagonalise.
void diagonalise_stack(Context& context, const View& matrices, bool is_hermitian, const View& values,
                       const View* vectors);

}  // namespace graft::cpu
