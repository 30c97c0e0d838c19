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

  // A search takes `at_once` sources each way at a time, and `many` once it has proved long.
  static constexpr i32 at_once = 4;
  template <class Cost, i32 many = at_once>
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
    if (low >= 0 && high >= 0) best.template search<many>(low < high ? low : high, low < high ? high : low);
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

    GRAFT_ANYWHERE Cost cost_at(i32 other) const { return line[other * inner]; }

    GRAFT_ANYWHERE void offer(i32 other) { offer(other, cost_at(other)); }
    GRAFT_ANYWHERE void offer(i32 other, Cost own) {
      const Cost total = own + way_to(other);
      source = total < cost ? other : source;
      cost = total < cost ? total : cost;
    }

    // As so many rounds of `search`, and in their order, so that ties end alike. A GPU has all the loads in flight.
    template <i32 many>
    GRAFT_ANYWHERE void offer_many(i32 start, i32 gap, i32 low, i32 high) {
      const auto below = [=](i32 k) { return start - gap - k < low ? low : start - gap - k; };
      const auto above = [=](i32 k) { return start + gap + k > high ? high : start + gap + k; };
      Cost lower[many], upper[many];
      for (i32 k = 0; k < many; ++k) lower[k] = cost_at(below(k)), upper[k] = cost_at(above(k));
      for (i32 first = 0; first < many; first += at_once) {
        for (i32 k = first; k < first + at_once; ++k) offer(below(k), lower[k]);
        for (i32 k = first; k < first + at_once; ++k) offer(above(k), upper[k]);
      }
    }

    // Outwards from the place, until the way alone costs too much.
    template <i32 many>
    GRAFT_ANYWHERE void search(i32 low, i32 high) {
      const i32 start = place < low ? low : place > high ? high : place;
      offer(start);
      for (i32 gap = 1;; gap += at_once) {
        const bool down = start - gap >= low && way_to(start - gap) < cost;
        const bool up = start + gap <= high && way_to(start + gap) < cost;
        if (!down && !up) return;
        if constexpr (many > at_once) {
          if (gap > many) {
            offer_many<many>(start, gap, down ? low : start, up ? high : start);
            gap += many - at_once;
            continue;
          }
        }
        for (i32 k = gap; down && k < gap + at_once; ++k) offer(start - k < low ? low : start - k);
        for (i32 k = gap; up && k < gap + at_once; ++k) offer(start + k > high ? high : start + k);
      }
    }
  };
};
static_assert(sizeof(NearestLevel) == 56);

}  // namespace graft
