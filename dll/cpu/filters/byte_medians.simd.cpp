// After Perreault and Hébert: each column keeps a histogram as it slides down, and a window's is the sum of its
// columns'. A histogram is 16 running counts of the high digit, and 16 of the low digit for each high one. Only the low
// digits of the median's own high digit are brought up to date.
#include <bit>
#include <xsimd/xsimd.hpp>

#include "cpu/filters/rows.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

using Batch = xsimd::batch<u16>;
constexpr int digits = 16, batches = digits / Batch::size;

struct Counts {
  Batch parts[batches];

  static Counts at(const u16* counts) {
    Counts loaded;
    for (int i = 0; i < batches; ++i) loaded.parts[i] = Batch::load_unaligned(counts + i * Batch::size);
    return loaded;
  }

  void store(u16* counts) const {
    for (int i = 0; i < batches; ++i) parts[i].store_unaligned(counts + i * Batch::size);
  }

  void add(const u16* counts) {
    for (int i = 0; i < batches; ++i) parts[i] += at(counts).parts[i];
  }

  void take(const u16* counts) {
    for (int i = 0; i < batches; ++i) parts[i] -= at(counts).parts[i];
  }

  // The first digit whose running count is above the rank.
  int digit_of(int rank) const {
    u32 bits = 0;
    for (int i = 0; i < batches; ++i) {
      const Batch is_past = xsimd::bitwise_cast(xsimd::min(parts[i], Batch(static_cast<u16>(rank))) == parts[i]);
#ifdef __AVX2__
      bits = static_cast<u32>(_mm256_movemask_epi8(is_past));
#else
      bits |= static_cast<u32>(_mm_movemask_epi8(is_past)) << 16 * i;
#endif
    }
    return std::countr_one(bits) / 2;
  }
};

// From `digits - digit` on, what one value adds to the running counts.
constexpr u16 ones_from[2 * digits] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                       1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

class Columns {
 public:
  Columns(u16* counts, i64 width) : counts_(counts), width_(width) {}

  u16* highs(i64 x) const { return counts_ + x * digits; }
  u16* lows(int high, i64 x) const { return highs((high + 1) * width_ + x); }

  template <bool enters>
  void count(const u8* row) const {
    const auto change = [](u16* counts, int digit) {
      Counts changed = Counts::at(counts);
      enters ? changed.add(ones_from + digits - digit) : changed.take(ones_from + digits - digit);
      changed.store(counts);
    };
    for (i64 x = 0; x < width_; ++x) {
      change(highs(x), row[x] / digits);
      change(lows(row[x] / digits, x), row[x] % digits);
    }
  }

 private:
  u16* counts_;
  i64 width_;
};

void medians_along(const Columns columns, i64 side, int rank, u8* out, i64 count) {
  constexpr u16 none[digits] = {};
  u16 kept_lows[digits][digits];
  i64 kept_at[digits];
  for (i64& x : kept_at) x = -side;
  Counts highs = Counts::at(none);
  for (i64 x = 0; x < side - 1; ++x) highs.add(columns.highs(x));
  for (i64 x = 0; x < count; ++x) {
    highs.add(columns.highs(x + side - 1));
    const int high = highs.digit_of(rank);
    const bool is_stale = 2 * (x - kept_at[high]) > side;
    Counts lows = Counts::at(is_stale ? none : kept_lows[high]);
    for (i64 k = 0; is_stale && k < side; ++k) lows.add(columns.lows(high, x + k));
    for (i64 left = kept_at[high]; !is_stale && left < x; ++left) {
      lows.add(columns.lows(high, left + side));
      lows.take(columns.lows(high, left));
    }
    lows.store(kept_lows[high]);
    kept_at[high] = x;
    u16 below[1 + digits];
    below[0] = 0;
    highs.store(below + 1);
    out[x] = static_cast<u8>(high * digits + lows.digit_of(rank - below[high]));
    highs.take(columns.highs(x));
  }
}

}  // namespace

void byte_medians(const FilterWindow& window, u8* values, i64 pitch, i64 rows, i64 count, u16* counts) {
  const Columns columns(counts, count + window.columns - 1);
  const int rank = window.rows * window.columns / 2;
  for (i64 y = 0; y < window.rows - 1; ++y) columns.count<true>(values + y * pitch);
  for (i64 y = 0; y < rows; ++y) {
    u8 medians[widest_byte_medians];
    columns.count<true>(values + (y + window.rows - 1) * pitch);
    medians_along(columns, window.columns, rank, medians, count);
    columns.count<false>(values + y * pitch);
    for (i64 x = 0; x < count; ++x) values[y * pitch + x] = medians[x];
  }
}

}  // namespace graft::cpu::GRAFT_ISA
