// The filters' inner loops, on rows of f32.
#pragma once

#include "backend/filters.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Loops over f32 rows work in whole steps of this many values, so each row needs room up to the next multiple.
inline constexpr i64 row_step = 32;

// median_network makes this many rows at a time.
inline constexpr i64 network_rows = 8;

inline constexpr i64 most_selected = 24;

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
    // These two touch exactly `count` pixels. Strides are in elements.
    void read_pixels(Type type, const std::byte* from, i64 stride, f32 gain, f32* to, i64 count);
    void write_pixels(const f32* from, f32 gain, Type type, std::byte* to, i64 stride, i64 count);

    // out[i] combines in[i + offset] over the taps. `out` may lie on values that no later i reads.
    void combine_taps(Combine combine, const f32* in, Taps taps, f32* out, i64 count);

    // Medians of values that are not NaN: of squares of side 3, 5 or 7, and of up to most_selected taps.
    void median_network(i32 side, const f32* in, i64 pitch, f32* out, i64 count);
    void median_selection(const f32* in, Taps taps, f32* out, i64 count);

    void bilateral_row(const BilateralRow& row, Taps taps, i64 count);)

}  // namespace graft::cpu
