#include "cpu/filters/tile.h"

#include <cstring>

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

// Columns that step through the image evenly, or are all fill.
struct Stretch {
  i64 from, step, count;
};

std::vector<Stretch> stretches_of(i64 first, i64 count, i64 width, Border border, bool only_forwards) {
  std::vector<Stretch> stretches;
  for (i64 column = first; column < first + count; ++column) {
    if (column >= 0 && column < width) {
      stretches.push_back({column, 1, std::min(width, first + count) - column});
      column += stretches.back().count - 1;
      continue;
    }
    const i64 x = border_index(column, width, border);
    Stretch* last = stretches.empty() || (stretches.back().from < 0) != (x < 0) ? nullptr : &stretches.back();
    if (last != nullptr && last->count == 1 && (x < 0 || !only_forwards)) last->step = x - last->from;
    if (last != nullptr && x == last->from + last->count * last->step) {
      ++last->count;
    } else {
      stretches.push_back({x, 1, 1});
    }
  }
  return stretches;
}

template <class Value>
Value held_fill(const FilterPass& pass) {
  if constexpr (std::is_integral_v<Value>) {
    Value key = 0;
    alignas(Value) const auto pixel = fill_pixel(pass);
    GRAFT_SIMD(read_pixels<Value>)(pass.in.type, pixel.data(), 1, pass.gain_in, &key, 1);
    return key;
  } else {
    return static_cast<f32>(pass.window.fill) * pass.gain_in;
  }
}

}  // namespace

std::array<std::byte, 4> fill_pixel(const FilterPass& pass) {
  std::array<std::byte, 4> bytes{};
  with_pixel_type(pass.in.type, [&]<class T>(T) {
    const T pixel = to_pixel<T>(static_cast<f32>(std::clamp(pass.window.fill, -1e6, 1e6)));
    std::memcpy(bytes.data(), &pixel, sizeof pixel);
  });
  return bytes;
}

template <class Value>
void Tile<Value>::load(i64 plane, Value* values) const {
  const Image& in = pass_.in;
  const FilterWindow& window = pass_.window;
  const auto read_pixels = GRAFT_SIMD(read_pixels<Value>);
  const auto stretches = stretches_of(place_.x - window.left, loaded_columns(), in.width, window.border, channels_ > 1);
  const auto fill = held_fill<Value>(pass_);
  for (i64 row = 0; row < loaded_rows(); ++row) {
    const i64 y = border_index(place_.y - window.top + row, in.height, window.border);
    Value* to = values + row * pitch_;
    for (const auto& [from, step, count] : stretches) {
      if (y < 0 || from < 0) {
        std::fill_n(to, count * channels_, fill);
      } else {
        read_pixels(in.type, address(in, place_.image, y, from, plane), channels_ > 1 ? 1 : step * in.column_stride,
                    pass_.gain_in, to, count * channels_);
      }
      to += count * channels_;
    }
  }
}

template <class Value>
void Tile<Value>::store(i64 plane, const Value* results) const {
  const Image& out = pass_.out;
  const auto write_pixels = GRAFT_SIMD(write_pixels<Value>);
  for (i64 row = 0; row < rows(); ++row) {
    write_pixels(results + row * pitch_, pass_.gain_out, out.type,
                 address(out, place_.image, place_.y + row, place_.x, plane), channels_ > 1 ? 1 : out.column_stride,
                 row_length());
  }
}

template <class Value>
Tiling<Value>::Tiling(Context& context, const FilterPass& pass, i64 rows, i64 columns, Channels channels)
    : context_(context),
      pass_(pass),
      channels_(channels == Channels::together && pass.has_packed_rows() ? pass.in.channels : 1),
      rows_(std::min(rows, pass.in.height)),
      columns_(std::min(columns, pass.in.width)) {
  constexpr i64 cache_line = 64 / sizeof(Value);
  const i64 length = round_up(columns_ * channels_, row_step<Value>) + (pass.window.columns - 1) * channels_;
  pitch_ = round_up(length, cache_line) | cache_line;  // odd, in cache lines
}

template <class Value>
std::vector<Tap> Tiling<Value>::taps(std::span<const f32> weights, i64 columns) const {
  std::vector<Tap> taps;
  for (i64 i = 0; i < std::ssize(weights); ++i) {
    if (weights[i] != 0) taps.push_back({i / columns * pitch_ + i % columns * channels_, weights[i]});
  }
  return taps;
}

template <class Value>
i64 Tiling<Value>::count() const {
  return pass_.in.count * ceil_div(pass_.in.height, rows_) * ceil_div(pass_.in.width, columns_);
}

template <class Value>
Tile<Value> Tiling<Value>::tile(i64 number) const {
  const Image& in = pass_.in;
  const i64 across = ceil_div(in.width, columns_);
  const i64 down = ceil_div(in.height, rows_);
  const i64 y = number / across % down * rows_;
  const i64 x = number % across * columns_;
  return {pass_,
          {number / across / down, y, x, std::min(rows_, in.height - y), std::min(columns_, in.width - x)},
          channels_,
          pitch_};
}

template <class Value>
void Tiling<Value>::for_each(i64 rooms, Body body) const {
  const i64 bytes = rooms * tile(0).room() * i64{sizeof(Value)};
  if (bytes <= most_uncounted_bytes) {
    parallel_for(count(), ceil_div(4096, rows_ * columns_), [&](i64 begin, i64 end) {
      for (i64 number = begin; number < end; ++number) {
        const Tile<Value> next = tile(number);
        body(next, std::vector<Value>(rooms * next.room()).data());
      }
    });
    return;
  }
  parallel_for_with_scratch(context_, count(), 1, bytes, [&](i64 number, i64 /*end*/, std::byte* space) {
    std::fill_n(space, bytes, std::byte{0});
    body(tile(number), reinterpret_cast<Value*>(space));
  });
}

template <class Value>
void Tiling<Value>::filter_planes(Body filter, i64 rooms) const {
  for_each(rooms, [&](const Tile<Value>& tile, Value* values) {
    for (i64 plane = 0; plane < planes(); ++plane) {
      tile.load(plane, values);
      filter(tile, values);
      tile.store(plane, values);
    }
  });
}

template class Tile<u8>;
template class Tile<i16>;
template class Tile<f32>;
template class Tiling<u8>;
template class Tiling<i16>;
template class Tiling<f32>;

}  // namespace graft::cpu
