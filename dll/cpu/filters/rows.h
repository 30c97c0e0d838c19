// The filters' inner loops, on rows of f32. A filter that only compares integers holds them as keys instead: u8 or i16
// in the same order, of which more fit a vector.
#pragma once

#include "backend/filters.h"
#include "cpu/simd.h"

namespace graft::cpu {

// The loops work in whole steps of this many values, so each row needs room up to the next multiple.
template <class Value>
inline constexpr i64 row_step = 128 / sizeof(Value);

// median_network makes this many rows at a time.
inline constexpr i64 network_rows = 8;

inline constexpr i64 most_selected = 24;

inline constexpr i64 widest_byte_medians = 256;
inline constexpr i64 counts_per_column = 17 * i64{16};

struct Tap {
  i64 offset;
  f32 weight;
};

struct Taps {
  const Tap* at;
  i64 count;
};

// A row of each channel, `plane` values apart.
struct BilateralRow {
  const f32* centres;
  f32* out;
  i64 channels, plane;
  f32 range_scale;
};

GRAFT_DECLARE_SIMD(
    // These two touch exactly `count` pixels. Strides are in elements. A gain on keys is 1 or -1.
    template <class Value>
    void read_pixels(Type type, const std::byte* from, i64 stride, f32 gain, Value* to, i64 count);
    template <class Value>
    void write_pixels(const Value* from, f32 gain, Type type, std::byte* to, i64 stride, i64 count);

    // out[i] combines in[i + offset] over the taps. `out` may lie on values that no later i reads.
    template <class Value> void combine_taps(Combine combine, const Value* in, Taps taps, Value* out, i64 count);

    // Medians of values that are not NaN: of squares of side 3, 5 or 7, and of up to most_selected taps.
    template <class Value>
    void median_network(i32 side, const Value* in, i64 pitch, i64 channels, Value* out, i64 count);
    template <class Value> void median_selection(const Value* in, Taps taps, Value* out, i64 count);

    // Of a window of under 2^16 pixels, in place. `counts` is zeros, for each column that the windows cover.
    void byte_medians(const FilterWindow& window, u8* values, i64 pitch, i64 rows, i64 count, u16* counts);

    bool holds_nan(const f32* values, i64 count);
    // A minimum of values that are not NaN.
    void least_of_numbers(Combine minimum, const f32* in, Taps taps, f32* out, i64 count);

    void bilateral_row(const BilateralRow& row, Taps taps, i64 count);

    // sums[i] += entering[i] - leaving[i], of integer pixels.
    void slide_down(Type type, const std::byte* entering, const std::byte* leaving, i32* sums, i64 count);
    // out[i] is the sum of `length` of the sums, `channels` apart, from the i-th. Each row, and the scratch
    // space `changes`, needs room for two steps of pixels more.
    void slide_across(const i32* sums, i64 length, i64 channels, i32* changes, f32* out, i64 count);)

}  // namespace graft::cpu
