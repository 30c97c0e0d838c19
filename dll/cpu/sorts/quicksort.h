#pragma once

#include "core/numbers.h"

namespace graft::cpu::avx2 {

// Sorts on one thread, with room for as many keys in `spare`. SSE2 cannot permute lanes by a table, so it has none.
void quicksort(u32* keys, u32* spare, i64 count);

}  // namespace graft::cpu::avx2
