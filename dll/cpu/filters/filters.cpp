// Results overwrite a tile's values as they are made: each lies at its window's corner, which no later window reads.
#include "backend/filters.h"

#include "cpu/device.h"
#include "cpu/filters/box.h"
#include "cpu/filters/median.h"
#include "cpu/filters/tile.h"

namespace graft::cpu {
namespace {

// Tiles that stay in the cache. Memory is fastest in long rows, so they are only as tall as the window makes
// worthwhile.
template <class Value>
Tiling<Value> cache_tiling(Context& context, const FilterPass& pass) {
  const i64 rows = std::clamp(8 * (pass.window.rows - 1), 16, 128);
  const i64 steps = pass.window.rows > 64 ? 2 : 1536 / (rows * pass.in.channels);
  return {context, pass, rows, steps * row_step<Value>, Channels::together};
}

// The loop that suits a tile's values.
template <class Value>
class Combiner {
 public:
  Combiner(Combine combine, const Tile<Value>& tile, const Value* values) : combine_(combine) {
    if constexpr (std::is_same_v<Value, f32>) {
      if (combine == Combine::minimum && !GRAFT_SIMD(holds_nan)(values, tile.room()))
        loop_ = GRAFT_SIMD(least_of_numbers);
    }
  }

  void run(const std::vector<Tap>& taps, const Value* in, Value* out, i64 length) const {
    loop_(combine_, in, all_of(taps), out, length);
  }

  void run_on_rows(const std::vector<Tap>& taps, Value* values, i64 rows, i64 length, i64 pitch) const {
    for (i64 y = 0; y < rows; ++y) run(taps, values + y * pitch, values + y * pitch, length);
  }

 private:
  Combine combine_;
  void (*loop_)(Combine, const Value*, Taps, Value*, i64) = GRAFT_SIMD(combine_taps<Value>);
};

template <class Value>
void one_pass(Context& context, const FilterPass& pass, Combine combine, std::span<const f32> weights) {
  const auto tiling = cache_tiling<Value>(context, pass);
  const auto taps = tiling.taps(weights, pass.window.columns);
  tiling.filter_planes([&](const Tile<Value>& tile, Value* values) {
    Combiner(combine, tile, values).run_on_rows(taps, values, tile.rows(), tile.row_length(), tiling.pitch());
  });
}

template <class Value>
void two_passes(Context& context, const FilterPass& pass, Combine combine, std::span<const f32> down,
                std::span<const f32> across) {
  const auto tiling = cache_tiling<Value>(context, pass);
  const auto row_taps = tiling.taps(across, pass.window.columns);
  const auto column_taps = tiling.taps(down, 1);
  tiling.filter_planes([&](const Tile<Value>& tile, Value* values) {
    const Combiner combiner(combine, tile, values);
    combiner.run_on_rows(row_taps, values, tile.loaded_rows(), tile.row_length(), tiling.pitch());
    combiner.run_on_rows(column_taps, values, tile.rows(), tile.row_length(), tiling.pitch());
  });
}

// Each round combines stretches of the line into ones `radix` times as long. The window's length, written in that
// base, says how many of each it takes. Nothing is subtracted, so a NaN spoils only the windows that hold it.
template <class Value>
void line(Context& context, const FilterPass& pass, Combine combine) {
  constexpr i64 radix = 4;
  const i64 length = pass.window.area();
  const i64 tile_length = std::max<i64>(512, 2 * length);
  const bool along_rows = pass.window.rows == 1;
  const Tiling<Value> tiling(context, pass, along_rows ? 8 : tile_length,
                             along_rows ? std::max(tile_length, 16 * row_step<Value>) : row_step<Value>,
                             Channels::together);
  const i64 step = along_rows ? tiling.channels() : tiling.pitch();
  tiling.for_each(2, [&](const Tile<Value>& tile, Value* values) {  // stretches, then totals
    const i64 end = (tile.rows() - 1) * tiling.pitch() + tile.row_length();
    for (i64 plane = 0; plane < tiling.planes(); ++plane) {
      tile.load(plane, values);
      const Combiner combiner(combine, tile, values);
      for (i64 stretch = 1, covered = 0; covered < length; stretch *= radix) {
        std::vector<Tap> taps;
        if (covered > 0) taps.push_back({tile.room(), 1});
        for (i64 i = 0; i < length / stretch % radix; ++i, covered += stretch) taps.push_back({covered * step, 1});
        combiner.run(taps, values, values + tile.room(), end);
        if (covered == length) break;
        taps.clear();
        for (i64 i = 0; i < radix; ++i) taps.push_back({i * stretch * step, 1});
        combiner.run(taps, values, values, end + (length - radix * stretch) * step);
      }
      tile.store(plane, values + tile.room());
    }
  });
}

template <class Body>
void with_value_type(const FilterPass& pass, Combine combine, Body body) {
  return combine == Combine::sum ? body(f32{}) : with_key_type(pass, body);
}

class CpuFilters final : public Filters {
 public:
  explicit CpuFilters(Context& context) : context_(context) {}

  void weighted(const FilterPass& pass, Combine combine, std::span<const f32> weights) override {
    with_value_type(pass, combine, [&]<class Value>(Value) { one_pass<Value>(context_, pass, combine, weights); });
  }

  void weighted_by(const FilterPass& pass, const f32* weights) override {
    weighted(pass, Combine::sum, {weights, weights + pass.window.area()});
  }

  void separable(const FilterPass& pass, std::span<const f32> down, std::span<const f32> across) override {
    two_passes<f32>(context_, pass, Combine::sum, down, across);
  }

  void rectangle(const FilterPass& pass, Combine combine) override {
    if (combine == Combine::sum && can_slide_box(pass)) return slide_box(context_, pass);
    with_value_type(pass, combine, [&]<class Value>(Value) {
      if (!pass.window.is_short()) return line<Value>(context_, pass, combine);
      two_passes<Value>(context_, pass, combine, std::vector(pass.window.rows, 1.0F),
                        std::vector(pass.window.columns, 1.0F));
    });
  }

  bool sums_at_once(const FilterPass& pass) const override { return can_slide_box(pass); }

  void median(const FilterPass& pass) override { median_filter(context_, pass); }

  void bilateral(const FilterPass& pass, std::span<const f32> nearness, f32 range_scale) override {
    const Tiling<f32> tiling(context_, pass, 32, 128, Channels::apart);
    const i64 centre = pass.window.top * tiling.pitch() + pass.window.left;
    const i64 channels = pass.in.channels;
    auto taps = tiling.taps(nearness, pass.window.columns);
    for (Tap& tap : taps) tap.offset -= centre;
    tiling.for_each(channels, [&](const Tile<f32>& tile, f32* values) {
      for (i64 channel = 0; channel < channels; ++channel) tile.load(channel, &values[channel * tile.room()]);
      for (i64 y = 0; y < tile.rows(); ++y) {
        f32* row = &values[y * tiling.pitch()];
        GRAFT_SIMD(bilateral_row)
        ({row + centre, row, channels, tile.room(), range_scale}, all_of(taps), tile.columns());
      }
      for (i64 channel = 0; channel < channels; ++channel) tile.store(channel, &values[channel * tile.room()]);
    });
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Family> make_filters(Device& device) { return std::make_unique<CpuFilters>(device); }

}  // namespace graft::cpu
