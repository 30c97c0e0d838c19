#include "cpu/geometry/blends.h"

#include <bit>
#include <cstring>
#include <xsimd/xsimd.hpp>

#include "cpu/pixels.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

// A position along one axis, in 32-bit parts, which vectors handle well.
struct Place {
  u32 whole, is_past_half;
  f32 fraction;

  // What is negative, far away or NaN lies outside.
  template <class Real>
  static Place at(Real place) {
    const bool is_near = (place >= 0) & (place < static_cast<Real>(Position::farthest));
    const Real inside = is_near ? place : -2;
    const auto whole = static_cast<i32>(inside);
    const Real fraction = inside - static_cast<Real>(whole);
    return {static_cast<u32>(whole), fraction >= Real{0.5} ? 1U : 0U, static_cast<f32>(fraction)};
  }

  // Of first + i * step in fixed point.
  static Place along(i64 first, const Footprints::Multiples& steps, i32 i) {
    const u32 fraction = static_cast<u32>(first) + steps.fractions[i],
              carry = fraction < static_cast<u32>(first) ? 1 : 0;
    return {static_cast<u32>(first >> 32) + steps.wholes[i] + carry, fraction >> 31,
            static_cast<f32>(static_cast<i32>(fraction >> 1)) * 0x1p-31F};
  }
};

void multiply_out(Footprints::Multiples& multiples, i64 step) {
  if (multiples.step == step) return;
  multiples.step = step;
  for (u64 i = 0; i < most_picked; ++i) {
    multiples.wholes[i] = static_cast<u32>(i * step >> 32);
    multiples.fractions[i] = static_cast<u32>(i * step);
  }
}

template <class Down, class Across>
i32 locate(const Image& source, Footprints& __restrict footprints, Down row_of, Across column_of) {
  const i32 taps = footprints.taps;
  const auto first_tap = [taps](Place place) { return place.whole + (place.is_past_half & taps) - taps / 4; };
  const auto last_row = static_cast<u32>(source.rows() - taps);
  const auto last_column = static_cast<u32>(source.columns() - taps - footprints.overread);
  const auto row_stride = static_cast<u32>(source.row_stride);
  const auto channels = static_cast<u32>(source.channels);
  i32 outside = 0;
  for (i32 i = 0, count = footprints.count; i < count; ++i) {
    const Place down = row_of(i);
    const Place across = column_of(i);
    const u32 y = first_tap(down);
    const u32 x = first_tap(across);
    const i32 is_outside = (y > last_row ? 1 : 0) | (x > last_column ? 1 : 0);
    footprints.corners[i] = static_cast<i32>(y * row_stride + x * channels) & (is_outside - 1);
    footprints.is_outside[i] = is_outside;
    footprints.down[i] = down.fraction;
    footprints.across[i] = across.fraction;
    outside += is_outside;
  }
  return outside;
}

template <class Real>
i32 locate_by_lists(const Image& source, Footprints& footprints, const Real* rows, const Real* columns) {
  return locate(
      source, footprints, [=](i32 i) { return Place::at(rows[i]); }, [=](i32 i) { return Place::at(columns[i]); });
}

template <class Real>
i32 locate_by_maps(const Image& source, const Mapping& mapping, i32 row, i32 first, Footprints& footprints) {
  return locate_by_lists<Real>(source, footprints, mapping.row_map.row<Real>(0, row) + first,
                               mapping.column_map.row<Real>(0, row) + first);
}

template <class Body>
void with_type_and_taps(Type type, i32 taps, Body body) {
  with_pixel_type(type, [&](auto pixel) {
    return taps == 2 ? body(pixel, std::integral_constant<int, 2>()) : body(pixel, std::integral_constant<int, 4>());
  });
}

// All integers are blended by one rule.
template <class T>
using Rule = std::conditional_t<std::is_same_v<T, f32>, f32, u8>;

template <class T, int Taps, class Value>
f32 mix(const Blend<Taps>& down, const Blend<Taps>& across, Value value) {
  return down.template apply<T>([&](int y) { return across.template apply<T>([&](int x) { return value(y, x); }); });
}

template <int Taps>
using Converted = f32[Taps][most_picked * Taps * 4 + 4];

// With several channels, a vector holds one result and what follows it.
template <class T, int Taps>
void mix_converted(const Footprints& footprints, const Converted<Taps>& values, i64 channels, f32 keys_a,
                   f32* __restrict sums) {
  const i64 count = footprints.count;
  const auto blend = [keys_a](f32 fraction) { return Blend<Taps>::at(0, fraction, keys_a); };
  if (channels == 1) {
    for (i64 i = 0; i < count; ++i) {
      sums[i] = mix<T>(blend(footprints.down[i]), blend(footprints.across[i]),
                       [&](int y, int x) { return values[y][i * Taps + x]; });
    }
    return;
  }
  Blend<Taps> blends[2][most_picked];
  for (i64 i = 0; i < count; ++i) {
    blends[0][i] = blend(footprints.down[i]);
    blends[1][i] = blend(footprints.across[i]);
  }
  for (i64 i = 0; i < count; ++i) {
#ifdef __GNUC__
#pragma GCC unroll 1  // or it is unrolled before it can be vectorised
#endif
    for (i64 c = 0; c < 4; ++c) {
      sums[i * channels + c] =
          mix<T>(blends[0][i], blends[1][i], [&](int y, int x) { return values[y][(i * Taps + x) * channels + c]; });
    }
  }
}

// The 4 bytes at each corner. There may be more, up to a multiple of 8.
template <class T>
void gather_words(const T* origin, const Footprints& footprints, u32* words) {
#ifdef __AVX2__
  for (i32 i = 0; i < footprints.count; i += 8) {
    const __m256i corners = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(footprints.corners + i));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(words + i),
                        _mm256_i32gather_epi32(reinterpret_cast<const int*>(origin), corners, sizeof(T)));
  }
#else
  for (i32 i = 0; i < footprints.count; ++i) std::memcpy(words + i, origin + footprints.corners[i], sizeof(u32));
#endif
}

}  // namespace

void blend_in_place(const Image& source, const void* origin, const Footprints& footprints, void* out) {
  f32 sums[most_picked];
  with_pixel_type(source.type, [&]<class T>(T) {
    constexpr int parts = sizeof(T) == 4 ? 2 : 1;
    u32 words[2][parts][most_picked];
    for (int y = 0; y < 2; ++y) {
      for (int x = 0; x < parts; ++x)
        gather_words(static_cast<const T*>(origin) + y * source.row_stride + x, footprints, words[y][x]);
    }
    for (i32 i = 0, count = footprints.count; i < count; ++i) {
      sums[i] = mix<Rule<T>>(
          Blend<2>::at(0, footprints.down[i], 0), Blend<2>::at(0, footprints.across[i], 0), [&](int y, int x) {
            if constexpr (parts == 2) {
              return std::bit_cast<f32>(words[y][x][i]);
            } else {
              // Shifted up and down again, so that it stays 32 bits wide.
              constexpr int bits = 8 * sizeof(T);
              using Word = std::conditional_t<std::is_signed_v<T>, i32, u32>;
              return static_cast<f32>(
                  static_cast<i32>(static_cast<Word>(words[y][0][i] << (32 - bits * (x + 1))) >> (32 - bits)));
            }
          });
    }
  });
  round_pixels(sums, 1, source.type, out, footprints.count);
}

i32 locate_footprints(const Image& source, const Mapping& mapping, i32 row, i32 first, Footprints& footprints) {
  if (mapping.kind == Mapping::Kind::f32_maps) return locate_by_maps<f32>(source, mapping, row, first, footprints);
  if (mapping.kind == Mapping::Kind::f64_maps) return locate_by_maps<f64>(source, mapping, row, first, footprints);
  if (mapping.kind == Mapping::Kind::affine) {
    const Position at = mapping.affine_at(row, first);
    multiply_out(footprints.of_rows, mapping.across.row);
    multiply_out(footprints.of_columns, mapping.across.column);
    return locate(
        source, footprints, [at, &footprints](i32 i) { return Place::along(at.row, footprints.of_rows, i); },
        [at, &footprints](i32 i) { return Place::along(at.column, footprints.of_columns, i); });
  }
  const f64* const m = mapping.matrix;
  f64 rows[most_picked];
  f64 columns[most_picked];
  for (i32 i = 0; i < footprints.count; ++i) {
    const auto line = [&](int k) { return m[k] * row + (m[k + 1] * (first + i) + m[k + 2]); };
    const f64 scale = 1 / line(6);
    rows[i] = line(0) * scale;
    columns[i] = line(3) * scale;
  }
  return locate_by_lists<f64>(source, footprints, rows, columns);
}

void blend_footprints(const Surface& source, const Footprints& footprints, void* out) {
  const i64 channels = source.pixels.channels;
  f32 sums[4 * most_picked];
  with_type_and_taps(source.pixels.type, footprints.taps, [&]<class T, class Taps>(T, Taps) {
    Converted<Taps::value> values;
    const i64 length = footprints.count * channels * Taps::value;
    for (int y = 0; y < Taps::value; ++y) {
      const auto* pixels = reinterpret_cast<const T*>(footprints.pixels[y]);
      for (i64 i = 0; i < length; ++i) values[y][i] = static_cast<f32>(pixels[i]);
      for (i64 i = 0; i < 4; ++i) values[y][length + i] = 0;
    }
    mix_converted<Rule<T>, Taps::value>(footprints, values, channels, source.keys_a, sums);
  });
  round_pixels(sums, 1, source.pixels.type, out, footprints.count * channels);
}

void blend_across(Type type, i32 taps, const void* pixels, const f32* weights, f32* out, i64 count) {
  with_type_and_taps(type, taps, [=]<class T, class Taps>(T, Taps) {
    const auto* picked = static_cast<const T*>(pixels);
    f32* __restrict sums = out;
    for (i64 i = 0; i < count; ++i) {
      Blend<Taps::value> blend{};
      for (int k = 0; k < Taps::value; ++k) blend.weights[k] = weights[k * count + i];
      sums[i] = blend.template apply<T>([&](int k) { return static_cast<f32>(picked[k * count + i]); });
    }
  });
}

void blend_down(Type type, i32 taps, const f32* const* rows, const f32* weights, f32* out, i64 count) {
  with_type_and_taps(type == Type::f32 ? type : Type::u8, taps, [=]<class T, class Taps>(T, Taps) {
    Blend<Taps::value> blend{};
    for (int k = 0; k < Taps::value; ++k) blend.weights[k] = weights[k];
    for (i64 i = 0; i < count; ++i) out[i] = blend.template apply<T>([&](int k) { return rows[k][i]; });
  });
}

void add_weighted(Type type, const void* pixels, f32 weight, f32* sums, i64 count) {
  with_pixel_type(type, [=]<class T>(T) {
    const f32 factor = weight;
    for (i64 i = 0; i < count; ++i) sums[i] += factor * static_cast<f32>(static_cast<const T*>(pixels)[i]);
  });
}

}  // namespace graft::cpu::GRAFT_ISA
