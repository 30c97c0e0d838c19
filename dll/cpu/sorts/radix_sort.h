// Stable radix sorts of items by their unsigned member `key`.
//
// The items may lie in the caller's output, which another thread can rewrite. That spoils the order, but no place that
// is written, and no depth of recursion, relies on an item being the same when it is read again.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "cpu/sorts/short_sorts.h"

namespace graft::cpu {

// These two take four items at a time, and load before they store. A processor that may not guess at the addresses of
// pending stores would otherwise finish each item before it began the next.
template <class Item, class BinOf>
void count_bins(const Item* items, i64 count, BinOf bin_of, i64* counts) {
  const Item* const end = items + count;
  for (; end - items >= 4; items += 4) {
    const std::size_t a = bin_of(items[0]), b = bin_of(items[1]), c = bin_of(items[2]), d = bin_of(items[3]);
    ++counts[a], ++counts[b], ++counts[c], ++counts[d];
  }
  for (; items < end; ++items) ++counts[bin_of(*items)];
}

template <class Item, class BinOf>
void move_to_bins(const Item* items, i64 count, BinOf bin_of, i64* places, Item* to, i64 last) {
  const Item* const end = items + count;
  const auto next_place = [places, last](std::size_t bin) { return std::min(places[bin]++, last); };
  for (; end - items >= 4; items += 4) {
    const Item a = items[0], b = items[1], c = items[2], d = items[3];
    const std::size_t bins[] = {bin_of(a), bin_of(b), bin_of(c), bin_of(d)};
    const i64 targets[] = {next_place(bins[0]), next_place(bins[1]), next_place(bins[2]), next_place(bins[3])};
    to[targets[0]] = a, to[targets[1]] = b, to[targets[2]] = c, to[targets[3]] = d;
  }
  for (; items < end; ++items) to[next_place(bin_of(*items))] = *items;
}

// Sorts on one thread, with room for as many items in `spare`. The keys differ only in their `most_bits` lowest bits.
//
// The leading bytes of the keys tell nearly all items apart, so only those are sorted by, from the lowest of them up.
// The few runs that they leave tied are then sorted in the same way.
template <class Item>
void radix_sort(Item* items, Item* spare, i64 count, int most_bits = 64) {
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
  const int key_bits = std::min(static_cast<int>(std::bit_width(differing)), most_bits);
  // A real's sign and exponent say little, so they are not counted on.
  const int telling_bits = static_cast<int>(std::bit_width(static_cast<u64>(count))) + (sizeof(Key) == 8 ? 14 : 10);
  const int passes = (std::min(key_bits, telling_bits) + 7) / 8, low_bits = std::max(key_bits - 8 * passes, 0);

  Item *from = items, *to = spare;
  for (int shift = low_bits; shift < key_bits; shift += 8) {
    if ((differing >> shift & 255) == 0) continue;
    std::array<i64, 256> places{};
    const auto digit_of = [shift](Item item) { return static_cast<u8>(item.key >> shift); };
    count_bins(from, count, digit_of, places.data());
    i64 start = 0;
    for (i64& place : places) start += std::exchange(place, start);
    move_to_bins(from, count, digit_of, places.data(), to, count - 1);
    std::swap(from, to);
  }
  if (from != items) std::copy_n(from, count, items);

  for (i64 end = 1; end < count && low_bits > 0; ++end) {
    const i64 start = end - 1;
    while (end < count && (items[end].key ^ items[start].key) >> low_bits == 0) ++end;
    if (end - start > 1) radix_sort(items + start, spare + start, end - start, low_bits);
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
  const auto bin_of = [cell_of, table = bucket_of.data()](Item item) { return table[cell_of(item)]; };
  parallel_for(count, piece, [&](i64 start, i64 end) {
    count_bins(items + start, end - start, bin_of, places[start / piece].data());
  });
  for (i64 bucket = 0, start = 0; bucket < std::ssize(bounds); ++bucket) {
    bounds[bucket] = start;
    for (auto& own : places) start += std::exchange(own[bucket], start);
  }
  parallel_for(count, piece, [&](i64 start, i64 end) {
    move_to_bins(items + start, end - start, bin_of, places[start / piece].data(), buckets, count - 1);
  });
  return bounds;
}

}  // namespace graft::cpu
