#include "cpu/filters/rows.h"

#include <xsimd/xsimd.hpp>

#include "backend/filters_median_network.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

using Batch = xsimd::batch<f32>;
constexpr i64 lanes = Batch::size;

// A separate loop for packed pixels lets the compiler vectorise it.
template <class Body>
void strided(i64 stride, i64 count, Body body) {
  if (stride == 1) {
    for (i64 i = 0; i < count; ++i) body(i, i);
  } else {
    for (i64 i = 0; i < count; ++i) body(i, i * stride);
  }
}

template <class T>
void write_integers(const f32* from, f32 gain, T* to, i64 stride, i64 count) {
  constexpr f32 lowest = std::numeric_limits<T>::min();
  constexpr f32 highest = std::numeric_limits<T>::max();
  for (i64 first = 0; first < count; first += row_step) {
    i32 whole[row_step];
    for (i64 i = 0; i < row_step; i += lanes) {
      const Batch value = Batch::load_unaligned(from + first + i) * gain;
      const Batch inside = xsimd::min(xsimd::max(value, Batch(lowest)), Batch(highest));
      xsimd::nearbyint_as_int(xsimd::select(xsimd::isnan(value), Batch(0), inside)).store_unaligned(whole + i);
    }
    T* part = to + first * stride;
    strided(stride, count - first < row_step ? count - first : row_step,
            [&, part](i64 i, i64 at) { part[at] = static_cast<T>(whole[i]); });
  }
}

template <class Add>
void combine_with(f32 identity, Add add, const f32* in, Taps taps, f32* out, i64 count) {
  constexpr i64 batches = row_step / lanes;
  for (i64 x = 0; x < count; x += row_step) {
    Batch totals[batches];
    for (Batch& total : totals) total = identity;
    for (const Tap* tap = taps.at; tap != taps.at + taps.count; ++tap) {
      const f32* values = in + x + tap->offset;
      for (i64 i = 0; i < batches; ++i)
        totals[i] = add(totals[i], Batch::load_unaligned(values + i * lanes), tap->weight);
    }
    for (i64 i = 0; i < batches; ++i) totals[i].store_unaligned(out + x + i * lanes);
  }
}

struct Numbers {
  using Value = Batch;
  static Batch low(Batch a, Batch b) { return xsimd::min(a, b); }
  static Batch high(Batch a, Batch b) { return xsimd::max(a, b); }
};

template <int side>
void network(const f32* in, i64 pitch, f32* out, i64 count) {
  for (i64 first = 0; first < count; first += lanes) {
    Batch medians[network_rows];
    MedianNetwork<Numbers>::column<side>(
        [&](int y, int x) { return Batch::load_unaligned(in + y * pitch + first + x); }, medians);
    for (i64 y = 0; y < network_rows; ++y) medians[y].store_unaligned(out + y * pitch + first);
  }
}

template <int channels>
void bilateral(const BilateralRow& row, Taps taps, i64 count) {
  const Batch negligible(-80);  // smaller powers of two would lead to subnormal numbers, which are slow
  for (i64 x = 0; x < count; x += lanes) {
    const auto value = [&](i64 channel, i64 offset) {
      return Batch::load_unaligned(row.centres + channel * row.plane + x + offset);
    };
    Batch sums[channels];
    for (Batch& sum : sums) sum = 0;
    Batch total(0);
    for (const Tap* tap = taps.at; tap != taps.at + taps.count; ++tap) {
      Batch differences[channels];
      Batch distance(0);
      for (int c = 0; c < channels; ++c) {
        differences[c] = value(c, tap->offset) - value(c, 0);
        distance += xsimd::abs(differences[c]);
      }
      distance *= row.range_scale;
      const Batch power = -distance * distance;
      const Batch weight =
          xsimd::select(power < negligible, Batch(0), xsimd::exp2(xsimd::max(power, negligible))) * tap->weight;
      total += weight;
      for (int c = 0; c < channels; ++c) sums[c] = xsimd::fma(weight, differences[c], sums[c]);
    }
    for (int c = 0; c < channels; ++c) (value(c, 0) + sums[c] / total).store_unaligned(row.out + c * row.plane + x);
  }
}

}  // namespace

void read_pixels(Type type, const std::byte* from, i64 stride, f32 gain, f32* to, i64 count) {
  with_pixel_type(type, [&](auto pixel) {
    const auto* pixels = reinterpret_cast<const decltype(pixel)*>(from);
    strided(stride, count, [=](i64 i, i64 at) { to[i] = static_cast<f32>(pixels[at]) * gain; });
  });
}

void write_pixels(const f32* from, f32 gain, Type type, std::byte* to, i64 stride, i64 count) {
  with_pixel_type(type, [&](auto pixel) {
    auto* pixels = reinterpret_cast<decltype(pixel)*>(to);
    if constexpr (std::is_integral_v<decltype(pixel)>) {
      write_integers(from, gain, pixels, stride, count);
    } else {
      strided(stride, count, [=](i64 i, i64 at) { pixels[at] = from[i] * gain; });
    }
  });
}

void combine_taps(Combine combine, const f32* in, Taps taps, f32* out, i64 count) {
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  const auto sum = [](Batch total, Batch value, f32 weight) { return xsimd::fma(value, Batch(weight), total); };
  // All bits set is a NaN.
  const auto least = [](Batch total, Batch value, f32) {
    return xsimd::min(total, value) | xsimd::bitwise_cast(xsimd::isnan(total) | xsimd::isnan(value));
  };
  if (combine == Combine::sum) {
    combine_with(0, sum, in, taps, out, count);
  } else {
    combine_with(infinity, least, in, taps, out, count);
  }
}

void median_network(i32 side, const f32* in, i64 pitch, f32* out, i64 count) {
  (side == 3 ? network<3> : side == 5 ? network<5> : network<7>)(in, pitch, out, count);
}

// Removes the largest value until the median is the largest left.
void median_selection(const f32* in, Taps taps, f32* out, i64 count) {
  for (i64 x = 0; x < count; x += lanes) {
    Batch values[most_selected];
    for (i64 i = 0; i < taps.count; ++i) values[i] = Batch::load_unaligned(in + x + taps.at[i].offset);
    Batch largest(0);
    for (i64 last = taps.count - 1; last >= taps.count / 2; --last) {
      largest = values[last];
      for (i64 i = 0; i < last; ++i) {
        const Batch value = values[i];
        values[i] = xsimd::min(value, largest);
        largest = xsimd::max(value, largest);
      }
    }
    largest.store_unaligned(out + x);
  }
}

void bilateral_row(const BilateralRow& row, Taps taps, i64 count) {
  constexpr decltype(&bilateral<1>) by_channels[] = {bilateral<1>, bilateral<2>, bilateral<3>, bilateral<4>};
  by_channels[row.channels - 1](row, taps, count);
}

}  // namespace graft::cpu::GRAFT_ISA
