#include "routines/colour.h"

#include "backend/colour.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/pixels.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

i32 channels_of(Colour colour) {
  return colour == Colour::grey ? 1 : colour == Colour::bgr || colour == Colour::rgb ? 3 : 4;
}

i32 red_of(Colour colour) { return colour == Colour::rgb || colour == Colour::rgba ? 0 : 2; }

f32 opaque(Type type) { return type == Type::u8 ? 255 : type == Type::u16 ? 65535 : type == Type::i16 ? 32767 : 1; }

Dims shape_in(Colour colour, const Array& image) {
  const ImageView batch = as_image(image);
  return colour == Colour::grey ? grey_shape_like(image, batch.height(), batch.width())
                                : image_shape_like(image, batch.height(), batch.width(), channels_of(colour));
}

// Calls work(source, recolouring, target) unless the image is empty.
template <class Work>
Array recolour(const Array& image, Colour source, Colour target, const Array* out, Work work) {
  check_sides(as_image(image), "image");
  const Result result(image.context(), out, image.type, shape_in(target, image), {&image}, Result::Layout::packed_rows);
  if (image.empty()) return result.finish();
  const Recolouring how{channels_of(source), channels_of(target), red_of(source), red_of(target), opaque(image.type)};
  const Array rows = with_packed_rows(image);
  work(pixels_of(rows), how, pixels_of(result.target()));
  return result.finish();
}

}  // namespace

Array convert_colour(const Array& image, Colour source, Colour target, const Array* out) {
  const i64 count = checked_image(image, "image").channels();
  if (count != channels_of(source)) {
    fail(Status::shape, "image has {} channels, but source describes {}", count, channels_of(source));
  }
  if (source == target) return convert(array_reshape(image, shape_in(target, image)), image.type, out);
  return recolour(image, source, target, out, [&](const Pixels& from, const Recolouring& how, const Pixels& to) {
    image.context().use<Colours>()->convert(image.type, from, how, to);
  });
}

Array demosaic(const Array& image, Bayer pattern, Colour target, const Array* out) {
  check_one_channel(checked_image(image, "image"), "image");
  const Mosaic mosaic{.red_row = pattern == Bayer::gbrg || pattern == Bayer::bggr,
                      .red_column = pattern == Bayer::grbg || pattern == Bayer::bggr};
  return recolour(image, Colour::grey, target, out, [&](const Pixels& from, const Recolouring& how, const Pixels& to) {
    image.context().use<Colours>()->demosaic(image.type, from, mosaic, how, to);
  });
}

}  // namespace graft::routines
