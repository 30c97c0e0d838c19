// Keys are split a vector at a time, from one buffer into the other, until a sorting network can finish them.
// As in the radix sort, no place that is written relies on a key being the same when it is read again.
#include "cpu/sorts/quicksort.h"

#ifdef __AVX2__

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace graft::cpu::avx2 {
namespace {

constexpr int key_lanes = 8, most_in_network = 128;

__m256i load_keys(const u32* from) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)); }
void store_keys(u32* to, __m256i keys) { _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), keys); }

// Each lane takes the key of the lane whose number differs by those bits.
template <int bits>
__m256i partners(__m256i keys) {
  if constexpr (bits < 4) return _mm256_shuffle_epi32(keys, 0xE4 ^ (bits * 0x55));
  return _mm256_permutevar8x32_epi32(
      keys, _mm256_setr_epi32(bits, bits ^ 1, bits ^ 2, bits ^ 3, bits ^ 4, bits ^ 5, bits ^ 6, bits ^ 7));
}

template <int... bits>
__m256i order_lanes(__m256i keys) {
  const auto order = [&]<int differing>() {
    constexpr int upper = differing >= 4 ? 0xF0 : differing >= 2 ? 0xCC : 0xAA;
    const __m256i others = partners<differing>(keys);
    keys = _mm256_blend_epi32(_mm256_min_epu32(keys, others), _mm256_max_epu32(keys, others), upper);
  };
  (order.template operator()<bits>(), ...);
  return keys;
}

// Some vectors of keys, for Batcher's bitonic sort. Unlike an array, the compiler keeps it in registers.
template <int vectors>
struct Run {
  Run<vectors / 2> low, high;

  // Past `count`, all keys are the largest there is.
  static Run load(const u32* from, i64 count) {
    return {Run<vectors / 2>::load(from, count), Run<vectors / 2>::load(from + half, count - half)};
  }
  void store(u32* to, i64 count) const { low.store(to, count), high.store(to + half, count - half); }
  Run reversed() const { return {high.reversed(), low.reversed()}; }
  void give_larger_to(Run& other) { low.give_larger_to(other.low), high.give_larger_to(other.high); }
  void merge() { low.give_larger_to(high), low.merge(), high.merge(); }
  void sort(i64 count) {
    low.sort(count);
    if (count > half) high.sort(count - half), high = high.reversed(), merge();
  }

  static constexpr int half = vectors / 2 * key_lanes;
};

template <>
struct Run<1> {
  __m256i keys;

  static __m256i first_lanes(i64 count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Run load(const u32* from, i64 count) {
    const __m256i wanted = first_lanes(count),
                  given = _mm256_maskload_epi32(reinterpret_cast<const int*>(from), wanted);
    return {_mm256_blendv_epi8(_mm256_set1_epi32(-1), given, wanted)};
  }
  void store(u32* to, i64 count) const { _mm256_maskstore_epi32(reinterpret_cast<int*>(to), first_lanes(count), keys); }
  Run reversed() const { return {partners<7>(keys)}; }
  void give_larger_to(Run& other) {
    keys = _mm256_min_epu32(keys, std::exchange(other.keys, _mm256_max_epu32(keys, other.keys)));
  }
  void merge() { keys = order_lanes<4, 2, 1>(keys); }
  void sort(i64 /*count*/) { keys = order_lanes<1, 3, 1, 7, 2, 1>(keys); }
};

template <int vectors = most_in_network / key_lanes>
[[gnu::flatten]] void sort_few(const u32* from, u32* to, i64 count) {
  if constexpr (vectors > 1) {
    if (count <= Run<vectors>::half) return sort_few<vectors / 2>(from, to, count);
  }
  auto run = Run<vectors>::load(from, count);
  run.sort(count);
  run.store(to, count);
}

u32 median_of_sample(const u32* keys, i64 count) {
  const auto at = [&](int lane) { return static_cast<int>(keys[count / 16 * (2 * lane + 1)]); };
  const __m256i sample = _mm256_setr_epi32(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7));
  const __m256i sorted = order_lanes<1, 3, 1, 7, 2, 1>(sample);
  const u32 below = _mm256_extract_epi32(sorted, 3), above = _mm256_extract_epi32(sorted, 4);
  return below + (above - below) / 2;
}

// For each mask, a byte for each lane: first the lanes that are set, and then the rest.
constexpr auto set_lanes_first = [] {
  std::array<u64, 256> orders{};
  for (unsigned mask = 0; mask < orders.size(); ++mask) {
    int front = 0, back = key_lanes;
    for (u64 lane = 0; lane < key_lanes; ++lane) orders[mask] |= lane << 8 * (mask >> lane & 1 ? front++ : --back);
  }
  return orders;
}();

// Puts the keys up to `pivot` first, and gives their number. Each key is written at both ends, and kept at one.
i64 split_keys(const u32* from, u32* to, i64 count, u32 pivot) {
  const u32* const end = from + count;
  u32 *front = to, *back = to + count;
  for (; (end - from) % key_lanes != 0; ++from) {
    const u32 key = *front = back[-1] = *from;
    front += key <= pivot;
    back -= key > pivot;
  }
  const __m256i pivots = _mm256_set1_epi32(static_cast<int>(pivot));
  const auto arranged = [&](const u32* at, int& low) {
    const __m256i keys = load_keys(at), is_low = _mm256_cmpeq_epi32(_mm256_min_epu32(keys, pivots), keys);
    const auto mask = static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(is_low)));
    low = _mm_popcnt_u32(mask);
    const __m128i order = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&set_lanes_first[mask]));
    return _mm256_permutevar8x32_epi32(keys, _mm256_cvtepu8_epi32(order));
  };
  const auto put = [&](__m256i keys, int low) {
    store_keys(front, keys);
    store_keys(back - key_lanes, keys);
    front += low;
    back -= key_lanes - low;
  };
  // Loads come before stores, for the reason that radix_sort.h gives.
  std::array<int, 4> low;
  for (; end - from >= 32; from += 32) {
    const __m256i a = arranged(from, low[0]), b = arranged(from + 8, low[1]);
    const __m256i c = arranged(from + 16, low[2]), d = arranged(from + 24, low[3]);
    put(a, low[0]), put(b, low[1]), put(c, low[2]), put(d, low[3]);
  }
  for (; from < end; from += key_lanes) {
    const __m256i keys = arranged(from, low[0]);
    put(keys, low[0]);
  }
  return front - to;
}

// Sorts keys that lie from `least` to `most` into `home`, which is `from` or `other`. Once `guesses` run out the range
// is halved instead, so no order of keys can make the sort quadratic.
void sort_between(u32* from, u32* other, u32* home, i64 count, u32 least, u32 most, int guesses) {
  if (count <= most_in_network) return sort_few(from, home, count);
  if (least == most) {
    for (i64 i = 0; i < count; ++i) home[i] = least;
    return;
  }
  const u32 pivot =
      std::clamp(guesses > 0 ? median_of_sample(from, count) : least + (most - least) / 2, least, most - 1);
  const i64 low = split_keys(from, other, count, pivot);
  sort_between(other, from, home, low, least, pivot, guesses - 1);
  sort_between(other + low, from + low, home + low, count - low, pivot + 1, most, guesses - 1);
}

}  // namespace

void quicksort(u32* keys, u32* spare, i64 count) {
  sort_between(keys, spare, keys, count, 0, ~u32{0}, static_cast<int>(std::bit_width(static_cast<u64>(count))) + 4);
}

}  // namespace graft::cpu::avx2

#endif
