// Small windows are sorted in vector registers. But for bytes, larger ones, and any that may hold a NaN, use Huang's
// sliding histogram: of the values themselves if they are integers, or else of their ranks within the tile.
#include "cpu/filters/median.h"

#include <bit>
#include <memory_resource>

#include "cpu/filters/tile.h"

namespace graft::cpu {
namespace {

using Memory = std::pmr::memory_resource;

// Counts in two levels, so that a search never walks through many bins.
class Histogram {
 public:
  Histogram(u32 bins, Memory* memory)
      : shift_(bins <= 256 ? 2 : std::bit_width(bins) / 3),
        fine_(bins, memory),
        coarse_((bins >> shift_) + 1, memory) {}

  void count(const u32* keys, i64 step, i64 length, i32 change) {
    i32 below = 0;
    for (i64 i = 0; i < length; ++i) {
      const u32 key = keys[i * step];
      fine_[key] += change;
      coarse_[key >> shift_] += change;
      below += key >> shift_ < level_ ? change : 0;
    }
    below_ += below;
  }

  u32 key_at(i32 rank) {
    while (below_ > rank) below_ -= coarse_[--level_];
    while (below_ + coarse_[level_] <= rank) below_ += coarse_[level_++];
    u32 key = level_ << shift_;
    for (i32 counted = below_ + fine_[key]; counted <= rank; counted += fine_[key]) ++key;
    return key;
  }

 private:
  u32 shift_;
  std::pmr::vector<i32> fine_, coarse_;
  u32 level_ = 0;  // a coarse bin, and how many keys lie below it
  i32 below_ = 0;
};

// A tile's values as small integers in the same order, packed row by row.
class Keys {
 public:
  Keys(Type type, const Tile<f32>& tile, const f32* values, i64 pitch, Memory* memory)
      : offset_(type == Type::i16 ? 32768 : 0),
        bins_(size_of(type) == 1 ? 0x100 : 0x10000),
        keys_(memory),
        sorted_(memory) {
    const bool ranked = type == Type::f32;
    keys_.reserve(tile.loaded_rows() * tile.loaded_columns());
    for (i64 y = 0; y < tile.loaded_rows(); ++y) {
      for (const f32 value : std::span(values + y * pitch, tile.loaded_columns())) {
        keys_.push_back(!ranked ? static_cast<u32>(value + offset_) : std::isnan(value) ? ~0U : ordered(value));
      }
    }
    if (ranked) replace_by_ranks();
  }

  u32 bins() const { return bins_; }
  const u32* data() const { return keys_.data(); }
  f32 value(u32 key) const { return sorted_.empty() ? static_cast<f32>(key) - offset_ : sorted_[key]; }

 private:
  static constexpr u32 sign = 1U << 31;
  static u32 ordered(f32 value) { return std::bit_cast<u32>(value) ^ (std::signbit(value) ? ~0U : sign); }

  void replace_by_ranks() {
    std::pmr::vector<u64> entries(keys_.size(), keys_.get_allocator());
    sorted_.reserve(keys_.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = u64{keys_[i]} << 32 | i;
    std::sort(entries.begin(), entries.end());
    for (const u64 entry : entries) {
      const auto key = static_cast<u32>(entry >> 32);
      const f32 value = std::bit_cast<f32>(key ^ (key >= sign ? sign : ~0U));
      if (sorted_.empty() || ordered(sorted_.back()) != key) sorted_.push_back(value);
      keys_[static_cast<u32>(entry)] = static_cast<u32>(sorted_.size() - 1);
    }
    bins_ = static_cast<u32>(sorted_.size());
  }

  f32 offset_;
  u32 bins_;
  std::pmr::vector<u32> keys_;
  std::pmr::vector<f32> sorted_;
};

// The window snakes down one column and up the next, so that every move adds one edge and removes one.
void by_histogram(const FilterPass& pass, const Tile<f32>& tile, f32* values, i64 pitch, std::span<f32> space) {
  std::pmr::monotonic_buffer_resource memory(space.data(), space.size_bytes(), std::pmr::new_delete_resource());
  const Keys keys(pass.in.type, tile, values, pitch, &memory);
  const i64 rows = pass.window.rows;
  const i64 columns = pass.window.columns;
  const i64 width = tile.loaded_columns();
  const auto rank = static_cast<i32>(pass.window.area() / 2);
  Histogram histogram(keys.bins(), &memory);
  const auto count_row = [&](i64 y, i64 x, i32 change) {
    histogram.count(keys.data() + y * width + x, 1, columns, change);
  };
  const auto count_column = [&](i64 y, i64 x, i32 change) {
    histogram.count(keys.data() + y * width + x, width, rows, change);
  };

  for (i64 row = 0; row < rows; ++row) count_row(row, 0, 1);
  for (i64 x = 0, y = 0; x < tile.columns(); ++x) {
    if (x > 0) {
      count_column(y, x - 1, -1);
      count_column(y, x + columns - 1, 1);
    }
    const i32 step = x % 2 == 0 ? 1 : -1;
    for (;; y += step) {
      values[y * pitch + x] = keys.value(histogram.key_at(rank));
      if (y + step < 0 || y + step == tile.rows()) break;
      const i64 upper = std::min(y, y + step);
      count_row(upper, x, -step);
      count_row(upper + rows, x, step);
    }
  }
}

bool has_network(const FilterWindow& window) {
  return window.rows == window.columns && (window.rows == 3 || window.rows == 5 || window.rows == 7);
}

template <class Value>
void small_medians(Context& context, const FilterPass& pass) {
  const FilterWindow& window = pass.window;
  const bool may_hold_nan = pass.in.type == Type::f32;
  const Tiling<Value> tiling(context, pass, 32, 24 * row_step<Value>,
                             may_hold_nan ? Channels::apart : Channels::together);
  const i64 pitch = tiling.pitch();
  const auto taps = tiling.taps(std::vector(window.area(), 1.0F), window.columns);
  tiling.filter_planes([&](const Tile<Value>& tile, Value* values) {
    if constexpr (std::is_same_v<Value, f32>) {
      // This is seldom needed, so it takes what little it needs from the heap.
      if (may_hold_nan && GRAFT_SIMD(holds_nan)(values, tile.room()))
        return by_histogram(pass, tile, values, pitch, {values, 0});
    }
    for (i64 y = 0; y < tile.rows(); y += has_network(window) ? network_rows : 1) {
      Value* row = values + y * pitch;
      if (has_network(window)) {
        GRAFT_SIMD(median_network<Value>)(window.rows, row, pitch, tiling.channels(), row, tile.row_length());
      } else {
        GRAFT_SIMD(median_selection<Value>)(row, all_of(taps), row, tile.row_length());
      }
    }
  });
}

bool suits_byte_medians(const FilterPass& pass) {
  return size_of(pass.in.type) == 1 && pass.in.type == pass.out.type && pass.window.area() < 1 << 16 &&
         std::max(pass.window.rows, pass.window.columns) <= 511;
}

void large_byte_medians(Context& context, const FilterPass& pass) {
  const Tiling<u8> tiling(context, pass, std::max(128, 2 * pass.window.rows), widest_byte_medians, Channels::apart);
  tiling.filter_planes([&](const Tile<u8>& tile, u8* values) {
    std::vector<u16> counts(tile.loaded_columns() * counts_per_column);
    GRAFT_SIMD(byte_medians)(pass.window, values, tiling.pitch(), tile.rows(), tile.columns(), counts.data());
  });
}

}  // namespace

void median_filter(Context& context, const FilterPass& pass) {
  const FilterWindow& window = pass.window;
  if (has_network(window) || window.area() <= most_selected) {
    return with_key_type(pass, [&]<class Value>(Value) { small_medians<Value>(context, pass); });
  }
  if (suits_byte_medians(pass)) return large_byte_medians(context, pass);
  const Tiling<f32> tiling(context, pass, std::max(96, window.rows), std::max(128, window.columns), Channels::apart);
  // For the keys, and for the entries, sorted values and bins of f32's ranks.
  const i64 extra_rooms = pass.in.type == Type::f32 ? 5 : 1;
  const auto filter = [&](const Tile<f32>& tile, f32* values) {
    by_histogram(pass, tile, values, tiling.pitch(), std::span(values + tile.room(), extra_rooms * tile.room()));
  };
  tiling.filter_planes(filter, 1 + extra_rooms);
}

}  // namespace graft::cpu
