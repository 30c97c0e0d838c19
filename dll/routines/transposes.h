#pragma once

#include "backend/context.h"
#include "core/view.h"

namespace graft::routines {

// Copies tile by tile if the two are packed along different axes, where a formula would stride through one of them.
// They are of one type, and do not overlap.
bool try_transpose(Context& context, const View& source, const View& destination);

}  // namespace graft::routines
