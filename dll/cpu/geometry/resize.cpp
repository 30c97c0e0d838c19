// Each source row is resized across once, and kept while the rows of the result need it.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "core/type.h"
#include "cpu/geometry/blends.h"
#include "cpu/geometry/resampling.h"
#include "cpu/pixels.h"

namespace graft::cpu {
namespace {

// Some columns of a resized image. What each column reads is kept in a table, which this bounds.
struct Band {
  static constexpr i32 widest = 1 << 11;

  i32 first;
  i32 whole_width;
  Image target;

  i64 length() const { return target.width * target.channels; }

  // Calls body(image, first row, end row) on several threads.
  void for_each_strip(FunctionRef<void(i64, i32, i32)> body) const {
    const i64 rows = std::min(target.height, std::max<i64>(32, ceil_div(1 << 15, length())));
    const i64 strips = ceil_div(target.height, rows);
    parallel_for(target.count * strips, ceil_div(1 << 15, rows * length()), [&](i64 begin, i64 end) {
      for (i64 strip = begin; strip < end; ++strip) {
        const i64 top = strip % strips * rows;
        body(strip / strips, static_cast<i32>(top), static_cast<i32>(std::min(top + rows, target.height)));
      }
    });
  }
};

template <class T, int Taps>
void resize_by_taps(const Image& source, const Band& band, f32 a) {
  const Image& target = band.target;
  const i32 channels = source.channels;
  const i64 length = band.length();
  std::vector<i32> offsets(Taps * length);
  std::vector<f32> weights(Taps * length);
  for (i32 x = 0; x < target.columns(); ++x) {
    const auto across = resize_blend<Taps>(band.first + x, source.columns(), band.whole_width, a);
    for (i32 at = 0; at < Taps * channels; ++at) {
      const i32 k = at / channels;
      const i64 place = k * length + i64{x} * channels + at % channels;
      offsets[place] = std::clamp(across.first + k, 0, source.columns() - 1) * channels + at % channels;
      weights[place] = across.weights[k];
    }
  }
  const Picker picker(std::move(offsets), sizeof(T), source.width * channels);
  band.for_each_strip([&](i64 image, i32 top, i32 bottom) {
    std::vector<T> picked(Taps * length + Picker::overrun);
    std::vector<f32> kept((Taps + 1) * length);  // and a row of results
    std::array<i32, Taps> kept_rows;
    kept_rows.fill(-1);
    for (i32 row = top; row < bottom; ++row) {
      const auto down = resize_blend<Taps>(row, source.rows(), target.rows(), a);
      std::array<const f32*, Taps> lines;
      for (int k = 0; k < Taps; ++k) {
        const i32 y = std::clamp(down.first + k, 0, source.rows() - 1);
        f32* line = kept.data() + y % Taps * length;
        lines[k] = line;
        if (std::exchange(kept_rows[y % Taps], y) == y) continue;
        picker.pick(source.row<T>(image, y), picked.data());
        if constexpr (Taps > 1)
          GRAFT_SIMD(blend_across)(source.type, Taps, picked.data(), weights.data(), line, length);
      }
      if constexpr (Taps == 1) {
        std::copy_n(picked.data(), length, target.row<T>(image, row));
      } else {
        f32* results = &kept[Taps * length];
        GRAFT_SIMD(blend_down)(source.type, Taps, lines.data(), down.weights, results, length);
        GRAFT_SIMD(round_pixels)(results, 1, source.type, target.row<T>(image, row), length);
      }
    }
  });
}

// Down first, where a whole row has one weight: most of the pixels are then added as vectors.
template <class T>
void resize_by_area(const Image& source, const Band& band) {
  const Image& target = band.target;
  const i32 channels = source.channels;
  std::vector<Coverage> columns(target.columns());
  for (i32 x = 0; x < target.columns(); ++x)
    columns[x] = Coverage::of(band.first + x, source.columns(), band.whole_width);
  const i32 left = columns.front().first;
  const i64 covered = i64{columns.back().first + columns.back().count - left} * channels;
  // Each result reads as many pixels as the widest, in fours, which keeps the loops straight.
  const i32 most = std::ranges::max(columns, {}, &Coverage::count).count;
  const i32 group = most <= 2 ? 2 : 4;
  const i64 taps = round_up(most, group);
  const i64 length = band.length();
  std::vector<i32> offsets(taps * length);
  std::vector<f32> weights(taps * length);
  for (i64 at = 0; at < length; ++at) {
    const Coverage& across = columns[at / channels];
    for (i32 k = 0; k < taps; ++k) {
      offsets[k * length + at] =
          (across.first - left + std::min(k, across.count - 1)) * channels + static_cast<i32>(at % channels);
      weights[k * length + at] = k < across.count ? across.weight(k) : 0;
    }
  }
  const Picker picker(std::move(offsets), sizeof(f32), covered);
  band.for_each_strip([&](i64 image, i32 top, i32 bottom) {
    std::vector<f32> line(covered);
    std::vector<f32> picked(taps * length + Picker::overrun);
    std::vector<f32> means(length);
    std::vector<f32> more(length);
    for (i32 row = top; row < bottom; ++row) {
      const Coverage down = Coverage::of(row, source.rows(), target.rows());
      std::ranges::fill(line, 0.0F);
      for (i32 k = 0; k < down.count; ++k) {
        GRAFT_SIMD(add_weighted)
        (source.type, source.row<T>(image, down.first + k) + i64{left} * channels, down.weight(k), line.data(),
         covered);
      }
      picker.pick(line.data(), picked.data());
      for (i64 k = 0; k < taps; k += group) {
        GRAFT_SIMD(blend_across)
        (Type::f32, group, &picked[k * length], &weights[k * length], (k == 0 ? means : more).data(), length);
        if (k > 0) GRAFT_SIMD(add_weighted)(Type::f32, more.data(), 1, means.data(), length);
      }
      void* out =
          target.type == Type::f32 ? static_cast<void*>(target.row<f32>(image, row)) : target.row<T>(image, row);
      GRAFT_SIMD(round_pixels)(means.data(), 1, target.type, out, length);
    }
  });
}

}  // namespace

void resize_image(const Image& source, const Image& target, Interpolation method) {
  for (Band band{0, target.columns(), target}; band.first < target.columns(); band.first += Band::widest) {
    band.target.data = static_cast<std::byte*>(target.data) + size_of(target.type) * band.first * target.channels;
    band.target.width = std::min(Band::widest, target.columns() - band.first);
    if (method == Interpolation::area) {
      with_pixel_type(source.type, [&]<class T>(T) { resize_by_area<T>(source, band); });
    } else {
      with_pixel_type_and_taps(source.type, method, [&]<class T, class Taps>(T, Taps) {
        resize_by_taps<T, Taps::value>(source, band, keys_a(method));
      });
    }
  }
}

}  // namespace graft::cpu
