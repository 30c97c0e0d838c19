// What the vision routines share.
#pragma once

#include "backend/image_pixels.h"
#include "routines/images.h"

namespace graft::routines {

// The array as (N, H, W, C).
inline Array as_batch(const Array& image) { return image.with(as_image(image)); }

// Of an image whose rows are packed.
Pixels pixels_of(const View& image);

// Fails unless the sides are short enough for Pixels.
void check_sides(const ImageView& image, std::string_view argument);

void check_one_channel(const ImageView& image, std::string_view argument);

// The shape of a result with the image's batch. It has the image's rank too, if it has as many channels.
Dims image_shape_like(const View& image, i64 rows, i64 columns, i64 channels);

// (H, W), or (N, H, W, 1) for a batch.
Dims grey_shape_like(const View& image, i64 rows, i64 columns);

}  // namespace graft::routines
