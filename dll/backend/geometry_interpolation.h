// The arithmetic of resizing and warping, which both back ends share. `Taps` is 1 for nearest, 2 for linear and 4 for
// cubic interpolation.
#pragma once

#include <cmath>

#include "backend/image.h"
#include "backend/image_border.h"

// Unrolling a short loop only swells a kernel.
#ifdef __CUDA_ARCH__
#define GRAFT_ROLLED _Pragma("unroll 1")
#else
#define GRAFT_ROLLED
#endif

namespace graft {

// The weights of neighbouring pixels along one axis.
template <int Taps>
struct Blend {
  i32 first;
  f32 weights[Taps];

  // `fraction` of the way from pixel `whole` to the next. `a` is that of Keys' cubic.
  GRAFT_ANYWHERE static Blend at(i32 whole, f32 fraction, f32 a) {
    const f32 rest = 1 - fraction;
    if constexpr (Taps == 1) {
      return {whole, {1}};
    } else if constexpr (Taps == 2) {
      return {whole, {rest, fraction}};
    } else {
      const auto inner = [a](f32 t) { return ((a + 2) * t - (a + 3)) * t * t + 1; };
      return {whole - 1, {a * fraction * rest * rest, inner(fraction), inner(rest), a * rest * fraction * fraction}};
    }
  }

  // The sum of weights[k] * value(k). A NaN that has no weight has no effect.
  template <class T, class Value>
  GRAFT_ANYWHERE f32 apply(Value value) const {
    if constexpr (Taps == 1) return value(0);
    const auto term = [&](int k) {
      const f32 product = weights[k] * value(k);
      return std::is_same_v<T, f32> && weights[k] == 0 ? 0 : product;
    };
    f32 sum = term(0);
    for (int k = 1; k < Taps; ++k) sum += term(k);
    return sum;
  }
};

// For pixel `index` of an axis resized from `from` to `to`. It may reach past the ends.
template <int Taps>
GRAFT_ANYWHERE Blend<Taps> resize_blend(i32 index, i32 from, i32 to, f32 keys_a) {
  // In steps of 1 / (2 to), counted from pixel -1 so as to be positive.
  const u64 step = 2 * static_cast<u64>(to);
  const u64 centre = (2 * static_cast<u64>(index) + 1) * from + (Taps == 1 ? step : step / 2);
  const u64 whole = centre / step;
  const auto remainder = static_cast<i32>(centre - whole * step);
  return Blend<Taps>::at(static_cast<i32>(whole) - 1, static_cast<f32>(remainder) / static_cast<f32>(2 * to), keys_a);
}

// The pixels that one pixel of a resized axis covers.
struct Coverage {
  i32 first;
  i32 count;
  f32 head;
  f32 inner;
  f32 tail;

  GRAFT_ANYWHERE static Coverage of(i32 index, i32 from, i32 to) {
    // In steps of 1 / to.
    const i64 begin = i64{index} * from;
    const i64 end = begin + from;
    const i64 first = begin / to;
    const i64 last = (end - 1) / to;
    const auto share = [&](i64 steps) { return static_cast<f32>(static_cast<i32>(steps)) / static_cast<f32>(from); };
    return {static_cast<i32>(first), static_cast<i32>(last - first + 1),
            first == last ? 1 : share((first + 1) * to - begin), share(to), share(end - last * to)};
  }

  GRAFT_ANYWHERE f32 weight(i32 k) const { return k == 0 ? head : k == count - 1 ? tail : inner; }
};

// `origin` is one channel of an image's first pixel.
template <class T>
GRAFT_ANYWHERE f32 area_mean(const Coverage& down, const Coverage& across, const T* origin, i64 row_stride,
                             i32 channels) {
  const T* line = origin + down.first * row_stride + across.first * channels;
  f32 mean = 0;
  GRAFT_ROLLED
  for (i32 y = 0; y < down.count; ++y, line += row_stride) {
    f32 line_mean = 0;
    GRAFT_ROLLED
    for (i32 x = 0; x < across.count; ++x) line_mean += across.weight(x) * static_cast<f32>(line[x * channels]);
    mean += down.weight(y) * line_mean;
  }
  return mean;
}

// A place in an image, with 32 binary places: f32 is too coarse for a large 16-bit image, and f64 slow on most GPUs.
struct Position {
  static constexpr f64 unit = 0x1p32;
  static constexpr f64 farthest = 0x1p30;
  static constexpr i64 wild = i64{1} << 62;

  i64 row;
  i64 column;

  template <class Real>
  GRAFT_ANYWHERE static Position at(Real row, Real column) {
    constexpr auto limit = static_cast<Real>(farthest);
    constexpr auto scale = static_cast<Real>(unit);
    if (!(row > -limit && row < limit && column > -limit && column < limit)) return {wild, wild};
    return {static_cast<i64>(row * scale), static_cast<i64>(column * scale)};
  }

  template <int Taps>
  GRAFT_ANYWHERE static Blend<Taps> blend(i64 coordinate, f32 keys_a) {
    if constexpr (Taps == 1) coordinate += i64{1} << 31;
    return Blend<Taps>::at(static_cast<i32>(coordinate >> 32),
                           static_cast<f32>(static_cast<u32>(coordinate)) * 0x1p-32F, keys_a);
  }
};

// A perspective matrix scaled up to integers, so that a pixel's position needs no f64.
struct WholeMatrix {
  i64 entries[9];
  f32 least_divisor;  // for each pixel of distance, if the entries' rounding is to move no position by 2^-18
  i32 unused;

  GRAFT_ANYWHERE static WholeMatrix of(const f64* m, i64 rows, i64 columns) {
    WholeMatrix whole{{}, static_cast<f32>(rows + columns + 1024) * 0x1p17F, 0};
    f64 largest = 0;
    for (int first = 0; first < 9; first += 3) {
      const f64 reach = fabs(m[first]) * rows + fabs(m[first + 1]) * columns + fabs(m[first + 2]);
      if (!(reach < 0x1p1000)) return whole;
      largest = fmax(largest, reach);
    }
    int exponent = 0;
    frexp(largest, &exponent);
    for (int k = 0; k < 9; ++k) whole.entries[k] = llround(ldexp(m[k], 62 - exponent));
    return whole;
  }

  // Gives false where it is too coarse: near the horizon, or far outside any image.
  GRAFT_ANYWHERE bool locate(i32 row, i32 column, Position& position) const {
    const auto line = [&](int first) {
      return entries[first] * row + entries[first + 1] * column + entries[first + 2];
    };
    const i64 down = line(0), across = line(3), divisor = line(6);
    const f32 inverse = 1 / roughly(divisor), rough_row = roughly(down) * inverse,
              rough_column = roughly(across) * inverse;
    const f32 distance = 1 + fabsf(rough_row) + fabsf(rough_column);
    if (!(distance < 0x1p20F && distance * least_divisor * fabsf(inverse) < 1)) return false;
    const auto refined = [&](i64 dividend, f32 rough) {
      const i64 whole = static_cast<i32>(rough);
      const f32 rest = roughly(dividend - whole * divisor) * inverse;
      return whole * (i64{1} << 32) + static_cast<i32>(rintf(rest * 0x1p30F)) * i64{4};
    };
    position = {refined(down, rough_row), refined(across, rough_column)};
    return true;
  }

 private:
  // A GeForce converts 64 bits as slowly as it computes in f64.
  GRAFT_ANYWHERE static f32 roughly(i64 value) {
    return static_cast<f32>(static_cast<i32>(value >> 32)) * 0x1p32F + static_cast<f32>(static_cast<u32>(value));
  }
};

// Where each pixel of a warp's result reads.
struct Mapping {
  enum class Kind : i32 { affine, projective, f32_maps, f64_maps };

  Kind kind;
  i32 unused;
  Position origin;  // These three are for `affine`, whose every position is within range.
  Position down;
  Position across;
  f64 matrix[9];
  WholeMatrix whole_matrix;
  Image row_map;
  Image column_map;

  // Of a matrix of 6 or 9 values, for a result of this size.
  GRAFT_ANYWHERE static Mapping of(const f64* values, i32 count, i64 rows, i64 columns) {
    Mapping mapping{};
    f64* const m = mapping.matrix;
    for (i32 k = 0; k < 9; ++k) m[k] = k < count ? values[k] : k == 8 ? 1 : 0;
    const auto in_range = [&](int first) {
      return fabs(m[first]) * rows + fabs(m[first + 1]) * columns + fabs(m[first + 2]) < Position::farthest;
    };
    // Fixed point must hold every position, with a rounding error that stays below 2^-18 pixel as it adds up.
    if (!(m[6] == 0 && m[7] == 0 && m[8] == 1 && in_range(0) && in_range(3) && rows + columns <= 1 << 15)) {
      mapping.kind = Kind::projective;
      mapping.whole_matrix = WholeMatrix::of(m, rows, columns);
      return mapping;
    }
    const auto column = [&](int index) {
      return Position{llround(m[index] * Position::unit), llround(m[index + 3] * Position::unit)};
    };
    mapping.down = column(0);
    mapping.across = column(1);
    mapping.origin = column(2);
    return mapping;
  }

  GRAFT_ANYWHERE Position affine_at(i32 row, i32 column) const {
    return {origin.row + row * down.row + column * across.row,
            origin.column + row * down.column + column * across.column};
  }

  GRAFT_ANYWHERE Position at(i32 row, i32 column) const {
    if (kind == Kind::affine) return affine_at(row, column);
    if (kind == Kind::f32_maps)
      return Position::at(row_map.row<f32>(0, row)[column], column_map.row<f32>(0, row)[column]);
    if (kind == Kind::f64_maps)
      return Position::at(row_map.row<f64>(0, row)[column], column_map.row<f64>(0, row)[column]);
    if (Position position{}; whole_matrix.locate(row, column, position)) return position;
    const auto line = [&](int first) { return matrix[first] * row + (matrix[first + 1] * column + matrix[first + 2]); };
    const f64 scale = 1 / line(6);
    return Position::at(line(0) * scale, line(3) * scale);
  }
};

// A warp's matrices in device memory, packed: one, or one for each image.
struct WarpMatrices {
  const f64* values;
  i64 count;
  i32 length;  // 6 or 9
  i32 unused;

  GRAFT_ANYWHERE Mapping mapping(i64 index, const Image& target) const {
    return Mapping::of(values + index * length, length, target.height, target.width);
  }
};

// An image that is not empty, what surrounds it, and what lies between its pixels.
struct Surface {
  Image pixels;
  Border border;
  f32 fill;  // A value of the pixels' type.
  f32 keys_a;
  i32 unused;
};

// The pixels around one position.
template <class T, int Taps>
struct Footprint {
  Blend<Taps> down;
  Blend<Taps> across;

  GRAFT_ANYWHERE Footprint(Position position, f32 keys_a)
      : down(Position::blend<Taps>(position.row, keys_a)), across(Position::blend<Taps>(position.column, keys_a)) {}

  GRAFT_ANYWHERE bool is_inside(const Image& pixels) const {
    return down.first >= 0 && down.first <= pixels.rows() - Taps && across.first >= 0 &&
           across.first <= pixels.columns() - Taps;
  }

  // `origin` is one channel of an image's first pixel.
  template <class Offset>
  GRAFT_ANYWHERE T read_inside(const T* origin, Offset row_stride, i32 channels) const {
    const T* corner = origin + (down.first * row_stride + across.first * channels);
    return mix([&](int y, int x) { return static_cast<f32>((corner + y * row_stride)[x * channels]); });
  }

  GRAFT_ANYWHERE void read_bordered(const Surface& surface, const T* origin, T* pixel) const {
    const Image& pixels = surface.pixels;
    i32 rows[Taps];
    i32 columns[Taps];
    for (int k = 0; k < Taps; ++k) {
      rows[k] = border_index(down.first + k, pixels.rows(), surface.border);
      columns[k] = border_index(across.first + k, pixels.columns(), surface.border);
    }
    GRAFT_ROLLED
    for (i32 channel = 0; channel < pixels.channels; ++channel) {
      pixel[channel] = mix([&](int y, int x) {
        if (rows[y] < 0 || columns[x] < 0) return surface.fill;
        return static_cast<f32>(origin[rows[y] * pixels.row_stride + (columns[x] * pixels.channels + channel)]);
      });
    }
  }

 private:
  template <class Value>
  GRAFT_ANYWHERE T mix(Value value) const {
    return to_pixel<T>(
        down.template apply<T>([&](int y) { return across.template apply<T>([&](int x) { return value(y, x); }); }));
  }
};

// Writes every channel of the image that starts at `origin`, read at any position.
template <class T, int Taps>
GRAFT_ANYWHERE void sample(const Surface& surface, const T* origin, Position position, T* pixel) {
  const Image& pixels = surface.pixels;
  const Footprint<T, Taps> footprint(position, surface.keys_a);
  if (footprint.is_inside(pixels)) {
    GRAFT_ROLLED
    for (i32 c = 0; c < pixels.channels; ++c)
      pixel[c] = footprint.read_inside(origin + c, pixels.row_stride, pixels.channels);
  } else if (position.row == Position::wild) {
    GRAFT_ROLLED
    for (i32 c = 0; c < pixels.channels; ++c) pixel[c] = static_cast<T>(surface.fill);
  } else {
    footprint.read_bordered(surface, origin, pixel);
  }
}

}  // namespace graft
