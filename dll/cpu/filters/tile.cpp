#include "cpu/filters/tile.h"

#include <atomic>

#include "backend/image_border.h"
#include "core/parallel.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

// A thread takes this much from the heap. More, which only large windows need, counts against the budget.
constexpr i64 most_uncounted_bytes = 1 << 20;

std::byte* address(const Image& of, i64 image, i64 y, i64 x, i64 channel) {
  const i64 offset = image * of.image_stride + y * of.row_stride + x * of.column_stride + channel * of.channel_stride;
  return static_cast<std::byte*>(of.data) + offset * size_of(of.type);
}

}  // namespace

Tile::Tile(const FilterPass& pass, i64 image, i64 y, i64 x, i64 rows, i64 columns, i64 pitch)
    : pass_(pass), image_(image), y_(y), x_(x), rows_(rows), columns_(columns), pitch_(pitch) {}

void Tile::load(i64 channel, f32* values) const {
  const Image& in = pass_.in;
  const FilterWindow& window = pass_.window;
  const auto read_pixels = GRAFT_SIMD(read_pixels);

  // A row is made of stretches that step through the image evenly, or are all fill.
  struct Stretch {
    i64 from, step, count;
  };
  std::vector<Stretch> stretches;
  for (i64 column = 0; column < loaded_columns(); ++column) {
    const i64 x = border_index(x_ - window.left + column, in.width, window.border);
    Stretch* last = stretches.empty() || (stretches.back().from < 0) != (x < 0) ? nullptr : &stretches.back();
    if (last != nullptr && last->count == 1) last->step = x - last->from;
    if (last != nullptr && x == last->from + last->count * last->step) {
      ++last->count;
    } else {
      stretches.push_back({x, 0, 1});
    }
  }

  for (i64 row = 0; row < loaded_rows(); ++row) {
    const i64 y = border_index(y_ - window.top + row, in.height, window.border);
    f32* to = values + row * pitch_;
    for (const auto& [from, step, count] : stretches) {
      if (y < 0 || from < 0) {
        std::fill_n(to, count, static_cast<f32>(window.fill) * pass_.gain_in);
      } else {
        read_pixels(in.type, address(in, image_, y, from, channel), step * in.column_stride, pass_.gain_in, to, count);
      }
      to += count;
    }
  }
}

void Tile::store(i64 channel, const f32* results) const {
  const Image& out = pass_.out;
  const auto write_pixels = GRAFT_SIMD(write_pixels);
  for (i64 row = 0; row < rows_; ++row) {
    write_pixels(results + row * pitch_, pass_.gain_out, out.type, address(out, image_, y_ + row, x_, channel),
                 out.column_stride, columns_);
  }
}

Tiling::Tiling(Context& context, const FilterPass& pass, i64 rows, i64 columns)
    : context_(context),
      pass_(pass),
      rows_(std::min(rows, pass.in.height)),
      columns_(std::min(columns, pass.in.width)),
      pitch_(round_up(round_up(columns_, row_step) + pass.window.columns - 1, 16) | 16) {}  // odd, in cache lines

std::vector<Tap> Tiling::taps(std::span<const f32> weights, i64 columns) const {
  std::vector<Tap> taps;
  for (i64 i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] != 0) taps.push_back({i / columns * pitch_ + i % columns, weights[i]});
  }
  return taps;
}

i64 Tiling::count() const {
  return pass_.in.count * ceil_div(pass_.in.height, rows_) * ceil_div(pass_.in.width, columns_);
}

Tile Tiling::tile(i64 number) const {
  const Image& in = pass_.in;
  const i64 across = ceil_div(in.width, columns_);
  const i64 down = ceil_div(in.height, rows_);
  const i64 y = number / across % down * rows_;
  const i64 x = number % across * columns_;
  return {pass_, number / across / down, y, x, std::min(rows_, in.height - y), std::min(columns_, in.width - x),
          pitch_};
}

void Tiling::for_each(i64 rooms, FunctionRef<void(const Tile&, f32*)> body) const {
  const i64 bytes = rooms * tile(0).room() * i64{sizeof(f32)};
  if (bytes <= most_uncounted_bytes) {
    parallel_for(count(), ceil_div(4096, rows_ * columns_), [&](i64 begin, i64 end) {
      for (i64 number = begin; number < end; ++number) {
        const Tile next = tile(number);
        body(next, std::vector<f32>(rooms * next.room()).data());
      }
    });
    return;
  }
  parallel_for_with_scratch(context_, count(), 1, bytes, [&](i64 number, i64 /*end*/, std::byte* space) {
    std::fill_n(space, bytes, std::byte{0});
    body(tile(number), reinterpret_cast<f32*>(space));
  });
}

void Tiling::filter_channels(FunctionRef<void(const Tile&, f32*)> filter, i64 rooms) const {
  for_each(rooms, [&](const Tile& tile, f32* values) {
    for (i64 channel = 0; channel < pass_.in.channels; ++channel) {
      tile.load(channel, values);
      filter(tile, values);
      tile.store(channel, values);
    }
  });
}

}  // namespace graft::cpu
