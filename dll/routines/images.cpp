#include "routines/images.h"

#include "core/error.h"
#include "routines/arrays.h"

namespace graft::routines {

ImageView as_image(const View& view, std::string_view argument) {
  if (view.rank() == 2) return {view.expanded(2).expanded(0)};
  if (view.rank() == 3) return {view.expanded(0)};
  if (view.rank() == 4) return {view};
  fail(Status::shape, "{} has shape {}, but an image is (H, W), (H, W, C) or (N, H, W, C)", argument,
       to_text(view.shape));
}

ImageView checked_image(const View& view, std::string_view argument) {
  const ImageView image = as_image(view, argument);
  if (view.type != Type::u8 && view.type != Type::u16 && view.type != Type::i16 && view.type != Type::f32) {
    fail(Status::type, "{} is {}, but an image is u8, u16, i16 or f32", argument, name_of(view.type));
  }
  if (image.channels() < 1 || image.channels() > 4) {
    fail(Status::shape, "{} has shape {}, so {} channels, but an image has 1 to 4; a grey batch is (N, H, W, 1)",
         argument, to_text(view.shape), image.channels());
  }
  return image;
}

Array with_packed_rows(const Array& image) { return as_image(image).has_packed_rows() ? image : packed(image); }

}  // namespace graft::routines
