#pragma once

#include "backend/sorts.h"

namespace graft::cpu {

void select_in_rows(Context& context, const View& rows, std::span<const i64> ranks, const View& picked);

}  // namespace graft::cpu
