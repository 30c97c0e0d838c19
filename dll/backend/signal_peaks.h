// How a signal's peak is measured, by SciPy's definitions. Device code includes this too.
//
// Every measure is a search for the nearest sample past some level. A binary heap holds the extremes of blocks of
// samples, so that a search takes a few steps for each of its levels, however far it goes.
#pragma once

#include <cmath>

#include "core/numbers.h"

namespace graft {

inline constexpr int peak_block = 16;
inline constexpr int peak_columns = 13;  // of graft_signal_peak_column

struct PeakJob {
  const void* signal;  // f32 or f64
  const void* tree;    // (2 * leaves, 2): the greatest sample below each node, and the greatest negated one
  const f64* heights;  // null, or (2, size)
  i64* places;         // any sample of a plateau, or -1; becomes the peak's position, or -1
  f64* table;          // null, or (places, peak_columns)
  i64 size, leaves, reach;
  f64 limits[5][2];  // of the height, drops, plateau, prominence and width; NaN for none
  f64 depth;
  i64 measures;  // whether to find the prominence and the width
};

template <class T>
class PeakMeter {
 public:
  GRAFT_ANYWHERE explicit PeakMeter(const PeakJob& job)
      : job_(job), x_(static_cast<const T*>(job.signal)), tree_(static_cast<const T*>(job.tree)) {}

  GRAFT_ANYWHERE void visit(i64 index) const {
    f64 row[peak_columns];
    for (f64& value : row) value = NAN;
    const i64 start = job_.places[index];
    const i64 peak = start >= 0 ? measure(static_cast<int>(start), row) : -1;
    job_.places[index] = peak;
    row[0] = static_cast<f64>(peak);
    for (int k = 0; job_.table && k < peak_columns; ++k) job_.table[index * peak_columns + k] = row[k];
  }

 private:
  // A search stops at NaN, and at a sample that is above the level once multiplied by the sign.
  struct Goal {
    T sign, level;
    bool or_equal;

    GRAFT_ANYWHERE bool is_met(T value) const { return !(value < level || (value == level && !or_equal)); }
  };

  GRAFT_ANYWHERE static bool within(f64 value, const f64* limits) {
    return (limits[0] != limits[0] || value >= limits[0]) && (limits[1] != limits[1] || value <= limits[1]);
  }

  GRAFT_ANYWHERE int clamped(i64 place) const {
    return static_cast<int>(place < 0 ? 0 : place < job_.size ? place : job_.size - 1);
  }

  // The first block past that one which meets the goal, or one outside the tree.
  GRAFT_ANYWHERE int next_block(int block, int way, const Goal& goal) const {
    const auto leaves = static_cast<int>(job_.leaves);
    const auto meets = [&](int node) { return goal.is_met(tree_[2 * node + (goal.sign < 0)]); };
    int node = leaves + block;
    do {
      const int border = node + (way > 0);
      if ((border & (border - 1)) == 0) return way > 0 ? leaves : -1;
      node += way;
      if ((node & 1) == (way < 0)) node /= 2;
    } while (!meets(node));
    while (node < leaves) {
      node = 2 * node + (way < 0);
      if (!meets(node)) node += way;
    }
    return node - leaves;
  }

  // The nearest sample from `place` to `end` that meets the goal, or else the one past `end`. The count of blocks is
  // bounded, since the caller may be changing the signal.
  GRAFT_ANYWHERE int search(int place, int end, int way, const Goal& goal) const {
    for (int blocks = 0; blocks < 2; ++blocks) {
      const int block = place / peak_block;
      if (way * (end - place) < 0) break;
      for (; place >= 0 && place / peak_block == block && place != end + way; place += way) {
        if (goal.is_met(goal.sign * x_[place])) return place;
      }
      if (place == end + way) break;
      place = next_block(block, way, goal) * peak_block + (way > 0 ? 0 : peak_block - 1);
    }
    return end + way;
  }

  GRAFT_ANYWHERE T lowest(int first, int last) const {
    T most = -x_[first];
    const auto take = [&](T value) { most = value > most ? value : most; };
    for (; first <= last && first % peak_block != 0; ++first) take(-x_[first]);
    for (; first <= last && (last + 1) % peak_block != 0; --last) take(-x_[last]);
    if (first > last) return -most;
    const auto leaves = static_cast<int>(job_.leaves);
    for (int left = leaves + first / peak_block, right = leaves + last / peak_block; left <= right;) {
      take(tree_[2 * left + 1]);
      take(tree_[2 * right + 1]);
      left = (left + 1) / 2;
      right = (right - 1) / 2;
    }
    return -most;
  }

  GRAFT_ANYWHERE int plateau_end(int place, int way) const {
    int end = clamped(way > 0 ? job_.size : 0);
    if (place == end || x_[place + way] != x_[place]) return place;
    for (int side = 0; side < 2; ++side) {
      const T sign = side == 0 ? 1 : -1;
      end = search(place + way, end, way, {sign, sign * x_[place], false}) - way;
    }
    return end;
  }

  GRAFT_ANYWHERE int base(int peak, int way) const {
    const int end = search(peak + way, clamped(peak + way * job_.reach), way, {1, x_[peak], false}) - way;
    const T bottom = way > 0 ? lowest(peak, end) : lowest(end, peak);
    return search(peak, end - way, way, {-1, -bottom, true});
  }

  GRAFT_ANYWHERE f64 crossing(int peak, int base, int way, f64 level) const {
    // No sample lies between the level and its rounding, so the search needs no f64.
    const auto rounded = static_cast<T>(level);
    const int place = search(peak, base - way, way, {-1, -rounded, rounded <= level});
    const f64 below = x_[place];
    return below < level && place != peak ? place - way * (level - below) / (x_[place - way] - below) : place;
  }

  // Fills all of the row but its first value, and gives the position.
  GRAFT_ANYWHERE int measure(int start, f64* row) const {
    int ends[2];
    for (int side = 0; side < 2; ++side) ends[side] = plateau_end(start, 2 * side - 1);
    if (ends[0] == 0 || ends[1] + 1 == job_.size || !(x_[ends[1] + 1] < x_[start])) return -1;
    const int peak = ends[0] + (ends[1] - ends[0]) / 2;
    const f64 height = row[1] = x_[peak];
    if (!within(height, job_.limits[0]) || !within(ends[1] - ends[0] + 1, job_.limits[2])) return -1;
    if (job_.heights && !(height >= job_.heights[peak] && height <= job_.heights[job_.size + peak])) return -1;
    for (int side = 0; side < 2; ++side) {
      row[2 + side] = height - x_[peak + 2 * side - 1];
      row[4 + side] = ends[side];
      if (!within(row[2 + side], job_.limits[1])) return -1;
    }
    if (job_.measures == 0) return peak;

    for (int side = 0; side < 2; ++side) row[7 + side] = ends[side] = base(peak, 2 * side - 1);
    const f64 prominence = row[6] = height - (x_[ends[0]] > x_[ends[1]] ? x_[ends[0]] : x_[ends[1]]);
    if (!within(prominence, job_.limits[3])) return -1;
    row[10] = height - rounded_product(prominence, job_.depth);
    for (int side = 0; side < 2; ++side) row[11 + side] = crossing(peak, ends[side], 2 * side - 1, row[10]);
    row[9] = row[12] - row[11];
    return within(row[9], job_.limits[4]) ? peak : -1;
  }

  // A fused product would move the level across a sample that it equals on the CPU.
  GRAFT_ANYWHERE static f64 rounded_product(f64 a, f64 b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
  }

  const PeakJob& job_;
  const T *x_, *tree_;
};

// A cell of `distance` places holds at most one that is kept, so only three cells can hold one that is too near.
template <class Cell>
GRAFT_ANYWHERE bool is_crowded(const Cell* cells, i64 place, i64 distance) {
  const Cell* three = cells + place / distance;
  const i64 left = three[0], own = three[1], right = three[2];
  return own >= 0 || (left >= 0 && place - left < distance) || (right >= 0 && right - place < distance);
}

}  // namespace graft
