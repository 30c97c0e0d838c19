#include "cpu/ranks.h"

#include <array>
#include <limits>
#include <type_traits>

namespace graft::cpu::GRAFT_ISA {

// Counts the smaller keys for a block of keys at a time, and then spreads ties over the places that they share.
template <class Key>
void find_ranks(const Key* keys, int count, u8* ranks) {
  // Vectors compare only signed integers.
  using Signed = std::make_signed_t<Key>;
  constexpr int block = 64 / sizeof(Key);
  std::array<Signed, most_ranked> shifted;
  const int padded = (count + block - 1) / block * block;
  for (int i = 0; i < padded; ++i)
    shifted[i] = static_cast<Signed>(keys[i < count ? i : 0]) ^ std::numeric_limits<Signed>::min();

  std::array<u8, most_ranked> ties{};
  for (int first = 0; first < count; first += block) {
    std::array<Signed, block> smaller{};
    for (int other = 0; other < count; ++other) {
      for (int i = 0; i < block; ++i) smaller[i] += shifted[other] < shifted[first + i];
    }
    for (int i = 0; i < block && first + i < count; ++i)
      ranks[first + i] = static_cast<u8>(smaller[i] + ties[smaller[i]]++);
  }
}

template void find_ranks(const u32*, int, u8*);
template void find_ranks(const u64*, int, u8*);

}  // namespace graft::cpu::GRAFT_ISA
