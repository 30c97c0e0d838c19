#include "routines/gauging/planes.h"

#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/images.h"

namespace graft::routines {

Image checked_gauged_image(const Array& image) {
  constexpr i64 longest_side = 1 << 17;
  const Image batch = checked_image(image, "image");
  check_one_channel(batch, "image");
  if (std::max(batch.height, batch.width) > longest_side) {
    fail(Status::limit, "image is {} x {}, but a side is at most {}: pass a slice", batch.height, batch.width,
         longest_side);
  }
  return batch;
}

Array gauged_plane(const Array& image, i64 index) {
  const Array plane = image.with(as_batch(image).selected(3, 0).selected(0, index));
  return is_wide(plane.type) ? convert(plane, Type::f32) : as_pixels(plane);
}

Array checked_poses(Context& context, const Array* pose, i64 images) {
  const Array poses(context, Type::f64, {images, 5});
  if (!pose) return evaluate("poses[n, field] = field == 3", {}, &poses);
  check_real(*pose, "pose");
  if (pose->rank() == 0 || pose->shape.back() != 5 || (pose->size() != 5 && pose->size() != 5 * images)) {
    fail(Status::shape,
         "pose has shape {}, but must be one row of (row, column, angle, scale, score), or one for each image",
         to_text(pose->shape));
  }
  return evaluate("rows", {{"rows", array_reshape(packed(*pose), Dims{pose->size() / 5, 5})}}, &poses);
}

void check_real(const Array& array, std::string_view argument) {
  if (is_complex(array.type)) fail(Status::type, "{} is {}, but must be real", argument, name_of(array.type));
}

}  // namespace graft::routines
