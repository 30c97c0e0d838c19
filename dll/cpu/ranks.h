#pragma once

#include "core/numbers.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Up to this many keys, comparing every pair is faster than a radix sort, and has no branch to mispredict.
inline constexpr int most_ranked = 96;

// Each key's place in a stable sort, for u32 and u64.
GRAFT_DECLARE_SIMD(template <class Key> void find_ranks(const Key* keys, int count, u8* ranks);)

}  // namespace graft::cpu
