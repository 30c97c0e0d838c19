// What the image routines share.
//
// Back ends have code for four pixel types, u8, u16, i16 and f32, and compute in f32. The other narrow types are
// converted to one of those. Wide types, which f32 does not hold, are served by formulas that compute in f64.
#pragma once

#include <bit>
#include <string>

#include "backend/image.h"
#include "core/function_ref.h"
#include "routines/array.h"

namespace graft::routines {

// (H, W), (H, W, C) or (N, H, W, C) as (N, H, W, C).
Array as_batch(const Array& image);
Image image_of(const View& image);

// The same, but fails on another rank, a complex type, or other than 1 to 4 channels.
Image checked_image(const View& image, std::string_view argument);

// Fails unless the sides are within longest_image_side.
void check_sides(const Image& image, std::string_view argument);

void check_one_channel(const Image& image, std::string_view argument);

// The shape of a result with the image's batch. It has the image's rank too, if it has as many channels.
Dims image_shape_like(const View& image, i64 rows, i64 columns, i64 channels);

// (H, W), or (N, H, W, 1) for a batch.
Dims grey_shape_like(const View& image, i64 rows, i64 columns);

// Whether each row's pixels and channels lie side by side.
bool has_packed_rows(const View& image);

// The image itself if its rows are packed, at any offset and pitch; otherwise a packed copy.
Array with_packed_rows(const Array& image);

constexpr bool is_wide(Type type) { return floating_of(type) == Type::f64; }

// The image itself, or a copy in the pixel type that holds its values. A wide image stays as it is.
Array as_pixels(const Array& image);

// Calls work(source, target) with packed rows and the type that as_pixels gives, and leaves the result in `target`,
// which has packed rows and the image's type.
void in_pixel_type(const Array& image, const Array& target, FunctionRef<void(const Array&, const Array&)> work);

// The value that a pixel of this type takes for `value`.
f64 pixel_value(Type type, f64 value);

// The formula, with its every `border=constant` changed to this border.
std::string with_border(std::string_view formula, Border border);

inline Array part(const Array& array, int axis, i64 start, i64 count) {
  return array.with(array.sliced(axis, start, count));
}

// From what is known of each single element of a line to the same for each run of `length`, in at most twice its
// logarithm of calls to join(first, its length, second, its length). Nothing is subtracted, so no element has an effect
// outside its own runs.
template <class Runs, class Join>
Runs by_doubling(const Runs& single, i64 length, Join join) {
  Runs runs = single;
  for (int bit = static_cast<int>(std::bit_width<u64>(length)) - 2; bit >= 0; --bit) {
    const i64 half = length >> (bit + 1);
    runs = join(runs, half, runs, half);
    if ((length >> bit & 1) != 0) runs = join(runs, 2 * half, single, 1);
  }
  return runs;
}

}  // namespace graft::routines
