// One axis of the exact distance transform. Device code includes this too.
//
// Each place of a line wants the source with the least cost + weight * distance^2. The best source never moves back as
// the place moves on, so places are solved from coarse to fine, and each searches only between the sources of the two
// solved places around it. Every level reads a line at most `radix` times, whatever its values.
#pragma once

#include <limits>
#include <type_traits>

#include "core/numbers.h"

namespace graft {

// The cost of a place with no source. Real costs of type u32 stay below it, so adding one to it cannot wrap.
template <class Cost>
inline constexpr Cost unreached = std::is_same_v<Cost, u32> ? Cost(1U << 31) : std::numeric_limits<Cost>::infinity();

// Arrays are packed as (outer, length, inner).
struct NearestLevel {
  static constexpr i32 radix = 8;

  const void* costs;
  void* results;
  i32* sources;  // may be null
  i32* coarse;   // the source of every radix-th place, or -1
  f64 weight;
  i32 length, inner;
  i32 stride;  // between this level's places
  i32 unused;

  static i32 first_stride(i64 length) {
    i32 stride = 1;
    while (i64{stride} * radix < length) stride *= radix;
    return stride;
  }

  GRAFT_ANYWHERE i32 places() const { return (length + stride - 1) / stride; }

  template <class Cost>
  GRAFT_ANYWHERE void solve(i32 outer, i32 number, i32 across) const {
    const i32 place = number * stride;
    const i32 span = stride * radix;
    const i32 before = place - number % radix * stride;
    i32* const known = coarse + outer * ((length + radix - 1) / radix) * inner + across;
    i32 low = 0;
    i32 high = length - 1;
    if (span < length) {
      if (place == before && stride > 1) return;
      low = known[before / radix * inner];
      if (place == before) high = low;
      if (place != before && before + span < length) high = known[(before + span) / radix * inner];
    }
    const i32 line = outer * length * inner + across;
    Best<Cost> best{static_cast<const Cost*>(costs) + line, inner, place, static_cast<Cost>(weight)};
    // Rounding can put two sources of nearly equal cost in the wrong order.
    if (low >= 0 && high >= 0) best.search(low < high ? low : high, low < high ? high : low);
    if (stride > 1) {
      known[place / radix * inner] = best.source;
      return;
    }
    static_cast<Cost*>(results)[line + place * inner] = best.cost;
    if (sources) sources[line + place * inner] = best.source;
  }

 private:
  template <class Cost>
  struct Best {
    const Cost* line;
    i32 inner, place;
    Cost weight;
    Cost cost = unreached<Cost>;
    i32 source = -1;

    // Never fused with the sum that follows, so that both back ends break ties alike.
    GRAFT_ANYWHERE Cost way_to(i32 other) const {
      const auto distance = static_cast<Cost>(other - place);
      if constexpr (std::is_same_v<Cost, u32>) return distance * distance;
#ifdef __CUDA_ARCH__
      if constexpr (std::is_same_v<Cost, f32>) return __fmul_rn(distance * distance, weight);
      if constexpr (std::is_same_v<Cost, f64>) return __dmul_rn(distance * distance, weight);
#endif
      return distance * distance * weight;
    }

    GRAFT_ANYWHERE void offer(i32 other) {
      const Cost total = line[other * inner] + way_to(other);
      source = total < cost ? other : source;
      cost = total < cost ? total : cost;
    }

    // Both ways from `start`, or tells that the way alone now costs too much. A GPU has the loads in flight at once.
    template <i32 count>
    GRAFT_ANYWHERE bool offer_around(i32 start, i32 gap, i32 low, i32 high) {
      const bool down = start - gap >= low && way_to(start - gap) < cost;
      const bool up = start + gap <= high && way_to(start + gap) < cost;
      if (down) {
        for (i32 k = 0; k < count; ++k) offer(start - gap - k < low ? low : start - gap - k);
      }
      if (up) {
        for (i32 k = 0; k < count; ++k) offer(start + gap + k > high ? high : start + gap + k);
      }
      return down || up;
    }

    // Outwards from the place, in longer strides once it is plain that the search is long.
    GRAFT_ANYWHERE void search(i32 low, i32 high) {
      const i32 start = place < low ? low : place > high ? high : place;
      offer(start);
      i32 gap = 1;
      for (; gap < 16; gap += 4) {
        if (!offer_around<4>(start, gap, low, high)) return;
      }
      while (offer_around<16>(start, gap, low, high)) gap += 16;
    }
  };
};
static_assert(sizeof(NearestLevel) == 56);

}  // namespace graft
