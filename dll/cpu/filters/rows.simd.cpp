#include "cpu/filters/rows.h"

#include <xsimd/xsimd.hpp>

#include "backend/filters_median_network.h"
#include "cpu/pixels.h"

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

// The bits that differ between a pixel and its key.
template <class Key>
Key key_flips(Type type, f32 gain) {
  return static_cast<Key>((type == Type::u16 ? 0x8000 : 0) ^ (gain < 0 ? 0xFFFF : 0));
}

template <class Value, class Add>
void combine_with(Value identity, Add add, const Value* in, Taps taps, Value* out, i64 count) {
  using Values = xsimd::batch<Value>;
  constexpr i64 width = Values::size;
  constexpr i64 batches = row_step<Value> / width;
  for (i64 x = 0; x < count; x += row_step<Value>) {
    Values totals[batches];
    for (Values& total : totals) total = identity;
    for (const Tap* tap = taps.at; tap != taps.at + taps.count; ++tap) {
      const Value* values = in + x + tap->offset;
      for (i64 i = 0; i < batches; ++i)
        totals[i] = add(totals[i], Values::load_unaligned(values + i * width), tap->weight);
    }
    for (i64 i = 0; i < batches; ++i) totals[i].store_unaligned(out + x + i * width);
  }
}

// Bare registers: a compiler copies a class of them through memory, in halves.
template <class Number>
struct Numbers {
  using Values = xsimd::batch<Number>;
  using Value = typename Values::register_type;
  static Value low(Values a, Values b) { return xsimd::min(a, b); }
  static Value high(Values a, Values b) { return xsimd::max(a, b); }
};

template <int side, class Value>
void network(const Value* in, i64 pitch, i64 channels, Value* out) {
  using Values = xsimd::batch<Value>;
  typename Values::register_type medians[network_rows];
  MedianNetwork<Numbers<Value>>::template column<side>(
      [&](int y, int x) { return Values::load_unaligned(in + y * pitch + x * channels); }, medians);
  for (i64 y = 0; y < network_rows; ++y) Values(medians[y]).store_unaligned(out + y * pitch);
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

template <class Value>
void read_pixels(Type type, const std::byte* from, i64 stride, f32 gain, Value* to, i64 count) {
  if constexpr (std::is_integral_v<Value>) {
    const auto* pixels = reinterpret_cast<const Value*>(from);
    const auto flips = key_flips<Value>(type, gain);
    strided(stride, count, [=](i64 i, i64 at) { to[i] = static_cast<Value>(pixels[at] ^ flips); });
  } else {
    with_pixel_type(type, [&](auto pixel) {
      const auto* pixels = reinterpret_cast<const decltype(pixel)*>(from);
      strided(stride, count, [=](i64 i, i64 at) { to[i] = static_cast<f32>(pixels[at]) * gain; });
    });
  }
}

template <class Value>
void write_pixels(const Value* from, f32 gain, Type type, std::byte* to, i64 stride, i64 count) {
  if constexpr (std::is_integral_v<Value>) {
    auto* pixels = reinterpret_cast<Value*>(to);
    const auto flips = key_flips<Value>(type, gain);
    strided(stride, count, [=](i64 i, i64 at) { pixels[at] = static_cast<Value>(from[i] ^ flips); });
  } else {
    if (stride == 1) return round_pixels(from, gain, type, to, count);
    with_pixel_type(type, [&]<class T>(T) {
      constexpr i64 piece = 256;
      T packed[piece];
      for (i64 first = 0; first < count; first += piece) {
        const i64 length = count - first < piece ? count - first : piece;
        round_pixels(from + first, gain, type, packed, length);
        for (i64 i = 0; i < length; ++i) reinterpret_cast<T*>(to)[(first + i) * stride] = packed[i];
      }
    });
  }
}

template <class Value>
void combine_taps([[maybe_unused]] Combine combine, const Value* in, Taps taps, Value* out, i64 count) {
  if constexpr (std::is_integral_v<Value>) {
    constexpr Value highest = std::numeric_limits<Value>::max();
    combine_with(
        highest, [](auto total, auto value, f32) { return xsimd::min(total, value); }, in, taps, out, count);
  } else {
    constexpr f32 infinity = std::numeric_limits<f32>::infinity();
    const auto sum = [](Batch total, Batch value, f32 weight) { return xsimd::fma(value, Batch(weight), total); };
    if (combine == Combine::sum) return combine_with(0.0F, sum, in, taps, out, count);
    // All bits set is a NaN.
    const auto least = [](Batch total, Batch value, f32) {
      return xsimd::min(total, value) | xsimd::bitwise_cast(xsimd::isnan(total) | xsimd::isnan(value));
    };
    combine_with(infinity, least, in, taps, out, count);
  }
}

template <class Value>
void median_network(i32 side, const Value* in, i64 pitch, i64 channels, Value* out, i64 count) {
  // Not inlined, or the loop keeps an address for each value that it reads.
  static constexpr decltype(&network<3, Value>) networks[] = {network<3, Value>, network<5, Value>, network<7, Value>};
  const auto make = networks[side / 2 - 1];
  for (i64 x = 0; x < count; x += xsimd::batch<Value>::size) make(in + x, pitch, channels, out + x);
}

// Removes the largest value until the median is the largest left.
template <class Value>
void median_selection(const Value* in, Taps taps, Value* out, i64 count) {
  using Values = xsimd::batch<Value>;
  for (i64 x = 0; x < count; x += Values::size) {
    Values values[most_selected];
    for (i64 i = 0; i < taps.count; ++i) values[i] = Values::load_unaligned(in + x + taps.at[i].offset);
    Values largest(Value{});
    for (i64 last = taps.count - 1; last >= taps.count / 2; --last) {
      largest = values[last];
      for (i64 i = 0; i < last; ++i) {
        const Values value = values[i];
        values[i] = xsimd::min(value, largest);
        largest = xsimd::max(value, largest);
      }
    }
    largest.store_unaligned(out + x);
  }
}

#define GRAFT_ROW_LOOPS(Value)                                               \
  template void read_pixels(Type, const std::byte*, i64, f32, Value*, i64);  \
  template void write_pixels(const Value*, f32, Type, std::byte*, i64, i64); \
  template void combine_taps(Combine, const Value*, Taps, Value*, i64);      \
  template void median_network(i32, const Value*, i64, i64, Value*, i64);    \
  template void median_selection(const Value*, Taps, Value*, i64);
GRAFT_ROW_LOOPS(u8)
GRAFT_ROW_LOOPS(i16)
GRAFT_ROW_LOOPS(f32)

bool holds_nan(const f32* values, i64 count) {
  i32 found = 0;
  for (i64 i = 0; i < count; ++i) found |= values[i] != values[i] ? -1 : 0;
  return found != 0;
}

void least_of_numbers(Combine /*minimum*/, const f32* in, Taps taps, f32* out, i64 count) {
  constexpr f32 infinity = std::numeric_limits<f32>::infinity();
  combine_with(
      infinity, [](Batch total, Batch value, f32) { return xsimd::min(total, value); }, in, taps, out, count);
}

void slide_down(Type type, const std::byte* entering, const std::byte* leaving, i32* sums, i64 count) {
  with_pixel_type(type, [=]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto* added = reinterpret_cast<const T*>(entering);
      const auto* taken = reinterpret_cast<const T*>(leaving);
      for (i64 i = 0; i < count; ++i) sums[i] += added[i] - taken[i];
    }
  });
}

void slide_across(const i32* sums, i64 length, i64 channels, i32* changes, f32* out, i64 count) {
  using Sums = xsimd::batch<i32>;
  constexpr i64 longest_added_afresh = 9;
  if (length <= longest_added_afresh) {
    for (i64 x = 0; x < count; x += lanes) {
      Sums total(0);
      for (i64 k = 0; k < length; ++k) total += Sums::load_unaligned(sums + x + k * channels);
      xsimd::to_float(total).store_unaligned(out + x);
    }
    return;
  }
  // A window takes the place of the one that is a vector of pixels before it, so the lanes never meet.
  const i64 stride = lanes * channels;
  const i32* ahead = sums + length * channels;
  for (i64 x = 0; x < count + stride; x += lanes) {
    const auto change = [=](i64 at) { return Sums::load_unaligned(ahead + at) - Sums::load_unaligned(sums + at); };
    (change(x) + change(x + channels)).store_unaligned(changes + x);
  }
  for (i64 first = 0; first < stride; first += lanes) {
    Sums total(0);
    for (i64 k = 0; k < length; ++k) total += Sums::load_unaligned(sums + first + k * channels);
    for (i64 x = first; x < count; x += stride) {
      xsimd::to_float(total).store_unaligned(out + x);
      for (i64 k = 0; k < lanes; k += 2) total += Sums::load_unaligned(changes + x + k * channels);
    }
  }
}

void bilateral_row(const BilateralRow& row, Taps taps, i64 count) {
  constexpr decltype(&bilateral<1>) by_channels[] = {bilateral<1>, bilateral<2>, bilateral<3>, bilateral<4>};
  by_channels[row.channels - 1](row, taps, count);
}

}  // namespace graft::cpu::GRAFT_ISA
