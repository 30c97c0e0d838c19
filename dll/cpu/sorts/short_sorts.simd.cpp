#include "cpu/sorts/short_sorts.h"

#include <array>
#include <bit>
#include <limits>
#include <type_traits>
#include <xsimd/xsimd.hpp>

namespace graft::cpu::GRAFT_ISA {
namespace {

void put_in_order(u32* low, u32* high) {
  using Vector = xsimd::batch<u32>;
  for (i64 i = 0; i < network_rows; i += Vector::size) {
    const Vector first = Vector::load_unaligned(low + i), second = Vector::load_unaligned(high + i);
    xsimd::min(first, second).store_unaligned(low + i);
    xsimd::max(first, second).store_unaligned(high + i);
  }
}

}  // namespace

// Batcher's merge exchange, which takes any length (Knuth, algorithm 5.2.2M).
void sort_by_network(u32* keys, i64 length) {
  const auto top = static_cast<i64>(std::bit_floor(static_cast<u64>(length - 1)));
  for (i64 run = top; run > 0; run /= 2) {
    for (i64 span = top, distance = run, first = 0; distance > 0; distance = span - run, span /= 2, first = run) {
      // Goes through the places whose `run` bit is that of `first`. None is computed from the last, which would wait.
      for (i64 pair = 0, i = first; i + distance < length; ++pair, i = first + pair + (pair & -run)) {
        put_in_order(keys + i * network_rows, keys + (i + distance) * network_rows);
      }
    }
  }
}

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

template <class Key>
std::pair<Key, Key> extremes_above(const Key* keys, i64 count, Key least) {
  Key low = std::numeric_limits<Key>::max(), high = 0;
  for (i64 i = 0; i < count; ++i) {
    const auto above = static_cast<Key>(keys[i] - least);
    low = above < low ? above : low;
    high = above > high ? above : high;
  }
  return {low, high};
}

template std::pair<u8, u8> extremes_above(const u8*, i64, u8);
template std::pair<u16, u16> extremes_above(const u16*, i64, u16);
template std::pair<u32, u32> extremes_above(const u32*, i64, u32);
template std::pair<u64, u64> extremes_above(const u64*, i64, u64);
template void find_ranks(const u32*, int, u8*);
template void find_ranks(const u64*, int, u8*);

}  // namespace graft::cpu::GRAFT_ISA
