#include "cpu/filters/tile.h"

#include "backend/image_border.h"
#include "core/parallel.h"

namespace graft::cpu {
namespace {

std::byte* address(const ImageView& view, i64 image, i64 y, i64 x, i64 channel) {
  const Dims& strides = view.strides;
  return view.data + (image * strides[0] + y * strides[1] + x * strides[2] + channel * strides[3]) * size_of(view.type);
}

}  // namespace

Tile::Tile(const FilterPass& pass, i64 image, i64 y, i64 x, i64 rows, i64 columns, i64 pitch)
    : pass_(pass), image_(image), y_(y), x_(x), rows_(rows), columns_(columns), pitch_(pitch) {}

void Tile::load(i64 channel, f32* values) const {
  const ImageView& in = pass_.in;
  const FilterWindow& window = pass_.window;
  const auto read_pixels = GRAFT_SIMD(read_pixels);

  // A row is made of stretches that step through the image evenly, or are all fill.
  struct Stretch {
    i64 from, step, count;
  };
  std::vector<Stretch> stretches;
  for (i64 column = 0; column < loaded_columns(); ++column) {
    const i64 x = border_index(x_ - window.left + column, in.width(), window.border);
    Stretch* last = stretches.empty() || (stretches.back().from < 0) != (x < 0) ? nullptr : &stretches.back();
    if (last != nullptr && last->count == 1) last->step = x - last->from;
    if (last != nullptr && x == last->from + last->count * last->step) {
      ++last->count;
    } else {
      stretches.push_back({x, 0, 1});
    }
  }

  for (i64 row = 0; row < loaded_rows(); ++row) {
    const i64 y = border_index(y_ - window.top + row, in.height(), window.border);
    f32* to = values + row * pitch_;
    for (const auto& [from, step, count] : stretches) {
      if (y < 0 || from < 0) {
        std::fill_n(to, count, window.fill * pass_.gain_in);
      } else {
        read_pixels(in.type, address(in, image_, y, from, channel), step * in.strides[2], pass_.gain_in, to, count);
      }
      to += count;
    }
  }
}

void Tile::store(i64 channel, const f32* results) const {
  const ImageView& out = pass_.out;
  const auto write_pixels = GRAFT_SIMD(write_pixels);
  for (i64 row = 0; row < rows_; ++row) {
    write_pixels(results + row * pitch_, pass_.gain_out, out.type, address(out, image_, y_ + row, x_, channel),
                 out.strides[2], columns_);
  }
}

Tiling::Tiling(const FilterPass& pass, i64 rows, i64 columns)
    : pass_(pass),
      rows_(std::min(rows, pass.in.height())),
      columns_(std::min(columns, pass.in.width())),
      pitch_(round_up(round_up(columns_, row_step) + pass.window.columns - 1, 16) | 16) {}  // odd, in cache lines

std::vector<Tap> Tiling::taps(std::span<const f32> weights, i64 columns) const {
  std::vector<Tap> taps;
  for (i64 i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] != 0) taps.push_back({i / columns * pitch_ + i % columns, weights[i]});
  }
  return taps;
}

void Tiling::for_each(FunctionRef<void(const Tile&)> body) const {
  const ImageView& in = pass_.in;
  const i64 across = ceil_div(in.width(), columns_);
  const i64 down = ceil_div(in.height(), rows_);
  const i64 grain = ceil_div(4096, rows_ * columns_);
  parallel_for(in.count() * down * across, grain, [&](i64 begin, i64 end) {
    for (i64 i = begin; i < end; ++i) {
      const i64 y = i / across % down * rows_;
      const i64 x = i % across * columns_;
      body({pass_, i / across / down, y, x, std::min(rows_, in.height() - y), std::min(columns_, in.width() - x),
            pitch_});
    }
  });
}

void Tiling::filter_channels(FunctionRef<void(const Tile&, f32*)> filter) const {
  for_each([&](const Tile& tile) {
    std::vector<f32> values(tile.room());
    for (i64 channel = 0; channel < pass_.in.channels(); ++channel) {
      tile.load(channel, values.data());
      filter(tile, values.data());
      tile.store(channel, values.data());
    }
  });
}

}  // namespace graft::cpu
