// The vectorised parts of resizing and warping: where pixels lie, and what they add up to once they are picked.
#pragma once

#include "backend/geometry_interpolation.h"
#include "cpu/simd.h"

namespace graft::cpu {

inline constexpr i32 most_picked = 128;

// The footprints of some neighbouring results of a warp.
struct Footprints {
  i32 count, taps;
  i32 overread;              // columns past a footprint that must be inside too
  i32 corners[most_picked];  // in elements from the image's first; 0 if the footprint is not inside
  i32 is_outside[most_picked];
  f32 down[most_picked], across[most_picked];  // the fractions of each position
  struct Multiples {                           // of an affine step along a row, in fixed point
    i64 step = 0;
    u32 wholes[most_picked]{}, fractions[most_picked]{};
  } of_rows, of_columns;
  // For each row of the footprints, each result's pixels in turn.
  alignas(32) std::byte pixels[4][sizeof(f32) * most_picked * 4 * 4];
};

GRAFT_DECLARE_SIMD(
    // For the results from this row and column on. Gives how many are outside. Offsets must fit 32 bits.
    i32 locate_footprints(const Image& source, const Mapping& mapping, i32 row, i32 first, Footprints& footprints);
    void blend_footprints(const Surface& source, const Footprints& footprints, void* out);

    // The same for two taps of one channel, straight from the image. It reads 4 bytes at a time.
    void blend_in_place(const Image& source, const void* origin, const Footprints& footprints, void* out);

    // out[i] is the sum over the taps of weights[k * count + i] * pixels[k * count + i].
    void blend_across(Type type, i32 taps, const void* pixels, const f32* weights, f32* out, i64 count);
    // out[i] is the sum over the taps of weights[k] * rows[k][i].
    void blend_down(Type type, i32 taps, const f32* const* rows, const f32* weights, f32* out, i64 count);

    // sums[i] += weight * pixels[i]
    void add_weighted(Type type, const void* pixels, f32 weight, f32* sums, i64 count);)

}  // namespace graft::cpu
