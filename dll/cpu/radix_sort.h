// Stable radix sorts of items by their unsigned member `key`.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "cpu/ranks.h"

namespace graft::cpu {

// Sorts on one thread, with room for as many items in `spare`.
//
// The leading bytes of the keys tell nearly all items apart, so only those are sorted by, from the lowest of them up.
// The few runs that they leave tied are then sorted in the same way.
template <class Item>
void radix_sort(Item* items, Item* spare, i64 count) {
  using Key = decltype(Item::key);
  if (count <= most_ranked) {
    using Wide = std::conditional_t<sizeof(Key) == 8, u64, u32>;
    std::array<Wide, most_ranked> keys;
    std::array<u8, most_ranked> ranks;
    for (i64 i = 0; i < count; ++i) keys[i] = (spare[i] = items[i]).key;
    GRAFT_SIMD(find_ranks<Wide>)(keys.data(), static_cast<int>(count), ranks.data());
    for (i64 i = 0; i < count; ++i) items[ranks[i]] = spare[i];
    return;
  }

  u64 differing = 0;
  for (i64 i = 0; i < count; ++i) differing |= items[i].key ^ items[0].key;
  const auto key_bits = static_cast<int>(std::bit_width(differing));
  // A real's sign and exponent say little, so they are not counted on.
  const int telling_bits = static_cast<int>(std::bit_width(static_cast<u64>(count))) + (sizeof(Key) == 8 ? 14 : 10);
  const int passes = (std::min(key_bits, telling_bits) + 7) / 8, low_bits = std::max(key_bits - 8 * passes, 0);

  Item *from = items, *to = spare;
  for (int shift = low_bits; shift < key_bits; shift += 8) {
    if ((differing >> shift & 255) == 0) continue;
    std::array<i64, 256> places{};
    for (i64 i = 0; i < count; ++i) ++places[from[i].key >> shift & 255];
    i64 start = 0;
    for (i64& place : places) start += std::exchange(place, start);
    for (i64 i = 0; i < count; ++i) {
      const Item item = from[i];
      to[places[item.key >> shift & 255]++] = item;
    }
    std::swap(from, to);
  }
  if (from != items) std::copy_n(from, count, items);

  for (i64 end = 1; end < count && low_bits > 0; ++end) {
    const i64 start = end - 1;
    while (end < count && (items[end].key ^ items[start].key) >> low_bits == 0) ++end;
    if (end - start > 1) radix_sort(items + start, spare + start, end - start);
  }
}

// Deals items into `buckets` so that each fits a cache and all its keys are below the next one's, and gives the
// buckets' bounds. A count of the keys' leading bits shows where to draw the lines.
template <class Item>
std::vector<i64> deal_into_buckets(const Item* items, Item* buckets, i64 count) {
  constexpr int cell_bits = 16;
  const i64 piece = std::max<i64>(ceil_div(count, 2 * thread_count()), 1 << 18), pieces = ceil_div(count, piece);
  std::vector<u64> lowest(pieces), highest(pieces);
  parallel_for(count, piece, [&](i64 start, i64 end) {
    auto low = items[start].key, high = low;
    for (i64 i = start; i < end; ++i) low = std::min(low, items[i].key), high = std::max(high, items[i].key);
    lowest[start / piece] = low;
    highest[start / piece] = high;
  });
  const u64 low = std::ranges::min(lowest), range = std::ranges::max(highest) - low;
  const int shift = std::max(static_cast<int>(std::bit_width(range)) - cell_bits, 0);
  const auto cell_of = [low, shift](const Item& item) { return (item.key - low) >> shift; };

  // A sample is enough for that.
  constexpr i64 sample_step = 61, most_buckets = 1024;
  std::vector<i64> samples((range >> shift) + 1);
  for (i64 i = 0; i < count; i += sample_step) ++samples[cell_of(items[i])];
  const i64 bucket_samples = std::max<i64>(count / most_buckets, 1 << 13) / sample_step;
  std::vector<u16> bucket_of(samples.size());
  for (i64 cell = 1, filled = samples[0]; cell < std::ssize(samples); filled += samples[cell++]) {
    const bool is_new = filled > 0 && filled + samples[cell] > bucket_samples;
    bucket_of[cell] = static_cast<u16>(bucket_of[cell - 1] + is_new);
    if (is_new) filled = 0;
  }

  std::vector<i64> bounds(bucket_of.back() + 2);
  std::vector places(pieces, bounds);
  parallel_for(count, piece, [&, cell_of, table = bucket_of.data()](i64 start, i64 end) {
    i64* const counts = places[start / piece].data();
    for (i64 i = start; i < end; ++i) ++counts[table[cell_of(items[i])]];
  });
  for (i64 bucket = 0, start = 0; bucket < std::ssize(bounds); ++bucket) {
    bounds[bucket] = start;
    for (auto& own : places) start += std::exchange(own[bucket], start);
  }
  parallel_for(count, piece, [&](i64 start, i64 end) {
    i64* const next = places[start / piece].data();
    const auto deal = [=, table = bucket_of.data()](Item item) { buckets[next[table[cell_of(item)]]++] = item; };
    std::for_each(items + start, items + end, deal);
  });
  return bounds;
}

}  // namespace graft::cpu
