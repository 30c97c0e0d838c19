// Sorts of a few keys, in vector registers.
#pragma once

#include <utility>

#include "core/numbers.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Up to this many keys, comparing every pair is faster than a radix sort, and has no branch to mispredict.
inline constexpr int most_ranked = 96;

// Each key's place in a stable sort, for u32 and u64.
GRAFT_DECLARE_SIMD(template <class Key> void find_ranks(const Key* keys, int count, u8* ranks);)

// The least and the greatest of `key - least`, which wraps round.
GRAFT_DECLARE_SIMD(template <class Key> std::pair<Key, Key> extremes_above(const Key* keys, i64 count, Key least);)

inline constexpr i64 network_rows = 8;

// Sorts `network_rows` interleaved rows at once.
GRAFT_DECLARE_SIMD(void sort_by_network(u32* keys, i64 length);)

}  // namespace graft::cpu
