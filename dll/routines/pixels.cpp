#include "routines/pixels.h"

#include "core/error.h"

namespace graft::routines {

Pixels pixels_of(const View& image) {
  const ImageView batch = as_image(image);
  return {.data = batch.data,
          .images = batch.count(),
          .image_stride = batch.image_stride(),
          .row_stride = batch.pitch(),
          .rows = static_cast<i32>(batch.height()),
          .columns = static_cast<i32>(batch.width()),
          .channels = static_cast<i32>(batch.channels())};
}

void check_sides(const ImageView& image, std::string_view argument) {
  if (std::max(image.height(), image.width()) > longest_image_side) {
    fail(Status::limit, "{} is {} x {}, but a side is at most {}", argument, image.height(), image.width(),
         longest_image_side);
  }
}

void check_one_channel(const ImageView& image, std::string_view argument) {
  if (image.channels() != 1) {
    fail(Status::shape, "{} has {} channels, but must have one: (H, W), or (N, H, W, 1) for a batch", argument,
         image.channels());
  }
}

Dims image_shape_like(const View& image, i64 rows, i64 columns, i64 channels) {
  if (image.rank() == 4) return {image.shape[0], rows, columns, channels};
  return image.rank() == 2 && channels == 1 ? Dims{rows, columns} : Dims{rows, columns, channels};
}

Dims grey_shape_like(const View& image, i64 rows, i64 columns) {
  return image.rank() == 4 ? Dims{image.shape[0], rows, columns, 1} : Dims{rows, columns};
}

}  // namespace graft::routines
