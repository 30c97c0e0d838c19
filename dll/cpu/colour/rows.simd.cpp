// A piece of a row is taken apart into a plane for each colour, and put together again in the target's order.
#include "cpu/colour/rows.h"

#include <bit>
#include <xsimd/xsimd.hpp>

#include "cpu/pixels.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

constexpr i32 piece = 1024;

template <class T>
struct Planes {
  T at[4][piece];  // red, green, blue and alpha
};

template <int channels, class T>
void take_apart(const T* __restrict pixels, T* __restrict first, T* __restrict second, T* __restrict third,
                T* __restrict fourth, i64 count) {
  for (i64 i = 0; i < count; ++i) {
    first[i] = pixels[channels * i];
    second[i] = pixels[channels * i + 1];
    third[i] = pixels[channels * i + 2];
    if constexpr (channels == 4) fourth[i] = pixels[channels * i + 3];
  }
}

template <int channels, class T>
void interleave(const T* first, const T* second, const T* third, const T* fourth, T* __restrict pixels, i64 count) {
  for (i64 i = 0; i < count; ++i) {
    pixels[channels * i] = first[i];
    pixels[channels * i + 1] = second[i];
    pixels[channels * i + 2] = third[i];
    if constexpr (channels == 4) pixels[channels * i + 3] = fourth[i];
  }
}

template <class T>
void put_together(const Recolouring& how, const T* red, const T* green, const T* blue, const T* alpha,
                  T* __restrict pixels, i64 count) {
  if (how.target_channels == 1) {
    f32 greys[piece];
    for (i64 i = 0; i < count; ++i) greys[i] = grey_of<f32>(red[i], green[i], blue[i]);
    constexpr Type type = sizeof(T) == 4        ? Type::f32
                          : sizeof(T) == 1      ? Type::u8
                          : std::is_signed_v<T> ? Type::i16
                                                : Type::u16;
    return round_pixels(greys, 1, type, pixels, count);
  }
  const bool red_first = how.target_red == 0;
  (how.target_channels == 3 ? interleave<3, T> : interleave<4, T>)(red_first ? red : blue, green,
                                                                   red_first ? blue : red, alpha, pixels, count);
}

// Tells how many of the pixels it has done. Bytes are widened straight from where they lie.
template <class T>
i32 grey_at_once([[maybe_unused]] const Recolouring& how, [[maybe_unused]] const T* pixels, [[maybe_unused]] T* to,
                 [[maybe_unused]] i32 count) {
  i32 done = 0;
#ifdef __AVX2__
  if constexpr (std::is_same_v<T, u8>) {
    using Reals = xsimd::batch<f32>;
    const i64 channels = how.source_channels;
    const auto picker = [&](int channel) {
      const auto at = [&](int pixel) { return static_cast<int>(pixel * channels + channel) | ~0xFF; };
      return _mm256_setr_epi32(at(0), at(1), at(2), at(3), at(0), at(1), at(2), at(3));
    };
    const __m256i red = picker(how.source_red), green = picker(1), blue = picker(2 - how.source_red);
    f32 greys[piece];
    for (; done + 10 <= count; done += 8) {
      const auto four = [&](i64 first) { return reinterpret_cast<const __m128i*>(pixels + first * channels); };
      const __m256i bytes = _mm256_loadu2_m128i(four(done + 4), four(done));
      const auto plane = [bytes](__m256i order) {
        return Reals(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, order)));
      };
      grey_of(plane(red), plane(green), plane(blue)).store_unaligned(greys + done);
    }
    round_pixels(greys, 1, Type::u8, to, done);
  }
#endif
  return done;
}

// Calls body(planes, first column, count), with the plane of alpha opaque.
template <class T, class Body>
void in_pieces(const Recolouring& how, i32 columns, Body body) {
  Planes<T> planes;
  for (i32 i = 0; how.target_channels == 4 && i < piece; ++i) planes.at[3][i] = static_cast<T>(how.opaque);
  for (i32 first = 0; first < columns; first += piece)
    body(planes.at, first, columns - first < piece ? columns - first : piece);
}

// A mean of two or four pixels, as demosaic_pixel rounds it. Integers never widen, so that more fit a vector.
template <class T>
struct Mean {
  T floor;
  T halves;  // what that leaves over

  Mean(T a, T b) : floor(static_cast<T>((a & b) + static_cast<T>(static_cast<T>(a ^ b) >> 1))), halves((a ^ b) & 1) {}

  T rounded() const { return static_cast<T>(floor + (floor & halves)); }

  T with(Mean other) const {
    const Mean both(floor, other.floor);
    const auto quarters = static_cast<T>(both.halves + both.halves + halves + other.halves + (both.floor & 1));
    return static_cast<T>(both.floor + static_cast<T>(static_cast<T>(quarters + 1) >> 2));
  }
};

template <>
struct Mean<f32> {
  f32 value;

  Mean(f32 a, f32 b) : value(0.5F * a + 0.5F * b) {}
  f32 rounded() const { return value; }
  f32 with(Mean other) const { return Mean(value, other.value).value; }
};

// `own` takes the colour that this row has besides green. The rows are read one pixel past both ends.
template <class T>
void interpolate(const T (&rows)[3][piece + 2], bool starts_green, T* __restrict own, T* __restrict green,
                 T* __restrict other, i64 count) {
  using Mask = std::conditional_t<sizeof(T) == 1, u8, std::conditional_t<sizeof(T) == 2, u16, u32>>;
  const auto& [above, level, below] = rows;
  Mask parity = starts_green ? 1 : 0;
  for (i64 i = 0; i < count; ++i, ++parity) {
    // By bits, since a compiler makes branches of the choices, and then no vectors.
    const auto is_green = static_cast<Mask>(0 - (parity & 1));
    const auto choose = [is_green](T at_green, T elsewhere) {
      return std::bit_cast<T>(
          static_cast<Mask>((std::bit_cast<Mask>(at_green) & is_green) | (std::bit_cast<Mask>(elsewhere) & ~is_green)));
    };
    const T centre = level[i + 1];
    const Mean<T> across(level[i], level[i + 2]);
    const Mean<T> down(above[i + 1], below[i + 1]);
    own[i] = choose(across.rounded(), centre);
    green[i] = choose(centre, down.with(across));
    other[i] = choose(down.rounded(), Mean<T>(above[i], above[i + 2]).with({below[i], below[i + 2]}));
  }
}

}  // namespace

void recolour_row(const Image& source, const Recolouring& how, const Image& target, i64 image, i32 row) {
  with_pixel_type(source.type, [&]<class T>(T) {
    in_pieces<T>(how, source.columns(), [&](auto& planes, i32 first, i32 count) {
      const T* from = source.row<T>(image, row) + first * how.source_channels;
      T* to = target.row<T>(image, row) + first * how.target_channels;
      if (how.source_channels == 1) return put_together<T>(how, from, from, from, planes[3], to, count);
      const i32 done = how.target_channels == 1 ? grey_at_once(how, from, to, count) : 0;
      from += done * how.source_channels, to += done, count -= done;
      (how.source_channels == 3 ? take_apart<3, T> : take_apart<4, T>)(from, planes[how.source_red], planes[1],
                                                                       planes[2 - how.source_red], planes[3], count);
      put_together<T>(how, planes[0], planes[1], planes[2], planes[3], to, count);
    });
  });
}

void demosaic_row(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target, i64 image, i32 row) {
  with_pixel_type(source.type, [&]<class T>(T) {
    const i32 columns = source.columns();
    const bool on_red_row = (row & 1) == mosaic.red_row;
    const bool starts_green = on_red_row == (mosaic.red_column == 1);
    in_pieces<T>(how, columns, [&](auto& planes, i32 first, i32 count) {
      T rows[3][piece + 2];
      for (i32 k = 0; k < 3; ++k) {
        const T* from = source.row<T>(image, BayerTriple::mirrored(row + k - 1, source.rows()));
        rows[k][0] = from[BayerTriple::mirrored(first - 1, columns)];
        for (i64 i = 0; i < count; ++i) rows[k][i + 1] = from[first + i];
        rows[k][count + 1] = from[BayerTriple::mirrored(first + count, columns)];
      }
      interpolate<T>(rows, starts_green, planes[on_red_row ? 0 : 2], planes[1], planes[on_red_row ? 2 : 0], count);
      put_together<T>(how, planes[0], planes[1], planes[2], planes[3],
                      target.row<T>(image, row) + first * how.target_channels, count);
    });
  });
}

}  // namespace graft::cpu::GRAFT_ISA
