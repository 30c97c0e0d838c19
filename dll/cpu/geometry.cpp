#include "backend/geometry.h"

#include <algorithm>
#include <vector>

#include "cpu/device.h"
#include "cpu/pixel_rows.h"

namespace graft::cpu {
namespace {

// Calls body(T{}, taps) with the taps as a constant.
template <class Body>
void with_type_and_taps(Type type, Interpolation method, Body body) {
  with_pixel_type(type, [&](auto pixel) {
    switch (taps_of(method)) {
      case 1: return body(pixel, std::integral_constant<int, 1>());
      case 4: return body(pixel, std::integral_constant<int, 4>());
      default: return body(pixel, std::integral_constant<int, 2>());
    }
  });
}

// Some columns of a resized image. What each column reads is kept in a table, which this bounds.
struct Band {
  static constexpr i32 widest = 1 << 14;

  i32 first;
  Image target;
};

template <class T, int Taps>
void resize_by_taps(const Image& source, i32 width, const Band& band, f32 a) {
  struct Column {
    Blend<Taps> blend;
    std::array<i32, Taps> offsets;
  };
  const Image& target = band.target;
  const i32 channels = source.channels;
  std::vector<Column> columns(target.columns());
  for (i32 x = band.first; Column & column : columns) {
    column.blend = resize_blend<Taps>(x++, source.columns(), width, a);
    for (int k = 0; k < Taps; ++k)
      column.offsets[k] = std::clamp(column.blend.first + k, 0, source.columns() - 1) * channels;
  }
  for_each_pixel_row(target, [&](i64 image, i32 row) {
    const auto down = resize_blend<Taps>(row, source.rows(), target.rows(), a);
    for (i32 channel = 0; channel < channels; ++channel) {
      std::array<const T*, Taps> lines;
      for (int k = 0; k < Taps; ++k)
        lines[k] = source.row<T>(image, std::clamp(down.first + k, 0, source.rows() - 1)) + channel;
      T* out = target.row<T>(image, row) + channel;
      for (const Column& column : columns) {
        *out = to_pixel<T>(down.template apply<T>([&](int y) {
          return column.blend.template apply<T>([&](int x) { return static_cast<f32>(lines[y][column.offsets[x]]); });
        }));
        out += channels;
      }
    }
  });
}

template <class T>
void resize_by_area(const Image& source, i32 width, const Band& band) {
  const Image& target = band.target;
  const i32 channels = source.channels;
  std::vector<Coverage> columns(target.columns());
  for (i32 x = 0; x < target.columns(); ++x) columns[x] = Coverage::of(band.first + x, source.columns(), width);
  for_each_pixel_row(target, [&](i64 image, i32 row) {
    const Coverage down = Coverage::of(row, source.rows(), target.rows());
    for (i32 at = 0; const Coverage& across : columns) {
      for (i32 channel = 0; channel < channels; ++channel, ++at) {
        const f32 mean = area_mean(down, across, source.row<T>(image, 0) + channel, source.row_stride, channels);
        if (target.type == Type::f32) {
          target.row<f32>(image, row)[at] = mean;
        } else {
          target.row<T>(image, row)[at] = to_pixel<T>(mean);
        }
      }
    }
  });
}

// The arguments are copies, so that stores to u8 pixels cannot alias them.
template <class T, int Taps>
void warp_row(Surface source, Mapping mapping, const T* origin, i32 row, i32 columns, T* out) {
  const Image pixels = source.pixels;
  const bool is_simple = mapping.kind == Mapping::Kind::affine && pixels.channels == 1;
  for (i32 column = 0; column < columns; ++column, out += pixels.channels) {
    if (is_simple) {
      const Footprint<T, Taps> footprint(mapping.affine_at(row, column), source.keys_a);
      if (footprint.is_inside(pixels)) {
        *out = footprint.read_inside(origin, pixels.row_stride, 1);
        continue;
      }
    }
    sample<T, Taps>(source, origin, mapping.at(row, column), out);
  }
}

class CpuGeometry final : public Geometry {
 public:
  void resize(const Image& source, const Image& target, Interpolation method) override {
    for (Band band{0, target}; band.first < target.columns(); band.first += Band::widest) {
      band.target.data = static_cast<std::byte*>(target.data) + size_of(target.type) * band.first * target.channels;
      band.target.width = std::min(Band::widest, target.columns() - band.first);
      if (method == Interpolation::area) {
        with_pixel_type(source.type, [&]<class T>(T) { resize_by_area<T>(source, target.columns(), band); });
      } else {
        with_type_and_taps(source.type, method, [&]<class T, class Taps>(T, Taps) {
          resize_by_taps<T, Taps::value>(source, target.columns(), band, keys_a(method));
        });
      }
    }
  }

  void warp(const Surface& source, const Mapping& mapping, const Image& target, Interpolation method) override {
    warp_each(source, {&mapping, 1}, target, method);
  }

  void warp_by(const Surface& source, const WarpMatrices& matrices, const Image& target,
               Interpolation method) override {
    std::vector<Mapping> mappings(matrices.count);
    for (i64 index = 0; index < matrices.count; ++index) mappings[index] = matrices.mapping(index, target);
    warp_each(source, mappings, target, method);
  }

 private:
  static void warp_each(const Surface& source, std::span<const Mapping> mappings, const Image& target,
                        Interpolation method) {
    with_type_and_taps(target.type, method, [&]<class T, class Taps>(T, Taps) {
      for_each_pixel_row(target, [&](i64 image, i32 row) {
        warp_row<T, Taps::value>(source, mappings[mappings.size() > 1 ? image : 0], source.pixels.row<T>(image, 0), row,
                                 target.columns(), target.row<T>(image, row));
      });
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_geometry(Device& /*device*/) { return std::make_unique<CpuGeometry>(); }

}  // namespace graft::cpu
