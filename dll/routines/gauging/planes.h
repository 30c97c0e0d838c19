// What the routines that measure in an image share.
#pragma once

#include "backend/image.h"
#include "routines/array.h"

namespace graft::routines {

// Fails unless it has one channel, and sides along which f32 still holds a place to a hundredth of a pixel.
Image checked_gauged_image(const Array& image);

// One image of the batch, as (H, W) of a type that interpolates in f32.
Array gauged_plane(const Array& image, i64 index);

// A row of graft_shape_model_find for each of so many images, as f64 of shape (images, 5). Null gives the pose that
// moves nothing.
Array checked_poses(Context& context, const Array* pose, i64 images);

void check_real(const Array& array, std::string_view argument);

}  // namespace graft::routines
