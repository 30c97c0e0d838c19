// Results overwrite a tile's values as they are made: each lies at its window's corner, which no later window reads.
#include "backend/filters.h"

#include "cpu/device.h"
#include "cpu/filters/median.h"
#include "cpu/filters/tile.h"

namespace graft::cpu {
namespace {

// Tiles that stay in the cache: narrower for a tall window, and lower for a flat one.
Tiling cache_tiling(Context& context, const FilterPass& pass) {
  return {context, pass, pass.window.rows == 1 ? 16 : 96, pass.window.rows > 64 ? 64 : 256};
}

void combine_rows(Combine combine, const std::vector<Tap>& taps, f32* values, i64 rows, i64 columns, i64 pitch) {
  const auto combine_taps = GRAFT_SIMD(combine_taps);
  for (i64 y = 0; y < rows; ++y) combine_taps(combine, values + y * pitch, all_of(taps), values + y * pitch, columns);
}

void two_passes(Context& context, const FilterPass& pass, Combine combine, std::span<const f32> down,
                std::span<const f32> across) {
  const Tiling tiling = cache_tiling(context, pass);
  const auto row_taps = tiling.taps(across, pass.window.columns);
  const auto column_taps = tiling.taps(down, 1);
  tiling.filter_channels([&](const Tile& tile, f32* values) {
    combine_rows(combine, row_taps, values, tile.loaded_rows(), tile.columns(), tiling.pitch());
    combine_rows(combine, column_taps, values, tile.rows(), tile.columns(), tiling.pitch());
  });
}

// Each round combines stretches of the line into ones `radix` times as long. The window's length, written in that
// base, says how many of each it takes. Nothing is subtracted, so a NaN spoils only the windows that hold it.
void line(Context& context, const FilterPass& pass, Combine combine) {
  constexpr i64 radix = 4;
  const i64 length = pass.window.area();
  const i64 tile_length = std::max<i64>(512, 2 * length);
  const bool along_rows = pass.window.rows == 1;
  const Tiling tiling(context, pass, along_rows ? 8 : tile_length, along_rows ? tile_length : row_step);
  const i64 step = along_rows ? 1 : tiling.pitch();
  tiling.for_each(2, [&](const Tile& tile, f32* values) {  // stretches, then totals
    const i64 end = (tile.rows() - 1) * tiling.pitch() + tile.columns();
    for (i64 channel = 0; channel < pass.in.channels; ++channel) {
      tile.load(channel, values);
      for (i64 stretch = 1, covered = 0; covered < length; stretch *= radix) {
        std::vector<Tap> taps;
        if (covered > 0) taps.push_back({tile.room(), 1});
        for (i64 i = 0; i < length / stretch % radix; ++i, covered += stretch) taps.push_back({covered * step, 1});
        GRAFT_SIMD(combine_taps)(combine, values, all_of(taps), values + tile.room(), end);
        if (covered == length) break;
        taps.clear();
        for (i64 i = 0; i < radix; ++i) taps.push_back({i * stretch * step, 1});
        combine_rows(combine, taps, values, 1, end + (length - radix * stretch) * step, 0);
      }
      tile.store(channel, values + tile.room());
    }
  });
}

class CpuFilters final : public Filters {
 public:
  explicit CpuFilters(Context& context) : context_(context) {}

  void weighted(const FilterPass& pass, Combine combine, std::span<const f32> weights) override {
    const Tiling tiling = cache_tiling(context_, pass);
    const auto taps = tiling.taps(weights, pass.window.columns);
    tiling.filter_channels([&](const Tile& tile, f32* values) {
      combine_rows(combine, taps, values, tile.rows(), tile.columns(), tiling.pitch());
    });
  }

  void weighted_by(const FilterPass& pass, const f32* weights) override {
    weighted(pass, Combine::sum, {weights, weights + pass.window.area()});
  }

  void separable(const FilterPass& pass, std::span<const f32> down, std::span<const f32> across) override {
    two_passes(context_, pass, Combine::sum, down, across);
  }

  void rectangle(const FilterPass& pass, Combine combine) override {
    if (pass.window.is_short()) {
      two_passes(context_, pass, combine, std::vector(pass.window.rows, 1.0F), std::vector(pass.window.columns, 1.0F));
    } else {
      line(context_, pass, combine);
    }
  }

  void median(const FilterPass& pass) override { median_filter(context_, pass); }

  void bilateral(const FilterPass& pass, std::span<const f32> nearness, f32 range_scale) override {
    const Tiling tiling(context_, pass, 32, 128);
    const i64 centre = pass.window.top * tiling.pitch() + pass.window.left;
    const i64 channels = pass.in.channels;
    auto taps = tiling.taps(nearness, pass.window.columns);
    for (Tap& tap : taps) tap.offset -= centre;
    tiling.for_each(channels, [&](const Tile& tile, f32* values) {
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
