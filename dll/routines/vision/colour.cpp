#include "routines/vision/colour.h"

#include "backend/resampling.h"
#include "core/error.h"
#include "routines/formula.h"
#include "routines/result.h"
#include "routines/transfers.h"
#include "routines/vision/pixels.h"

namespace graft::routines {
namespace {

constexpr int channel_axis = 3;

i64 channels_of(Colour colour) {
  return colour == Colour::grey ? 1 : colour == Colour::bgr || colour == Colour::rgb ? 3 : 4;
}

bool starts_with_red(Colour colour) { return colour == Colour::rgb || colour == Colour::rgba; }

f32 opaque(Type type) { return type == Type::u8 ? 255 : type == Type::u16 ? 65535 : type == Type::i16 ? 32767 : 1; }

Dims shape_in(Colour colour, const Array& image) {
  const ImageView batch = as_image(image);
  return colour == Colour::grey ? grey_shape_like(image, batch.height(), batch.width())
                                : image_shape_like(image, batch.height(), batch.width(), channels_of(colour));
}

Array channels(const Array& batch, i64 first, i64 count = 1, i64 step = 1) {
  return batch.with(batch.sliced(channel_axis, first, count, step));
}

void to_grey(const Array& from, Colour source, const Array& to) {
  const i64 red = starts_with_red(source) ? 0 : 2;
  evaluate("0.299 * red + 0.587 * green + 0.114 * blue",
           {{"red", channels(from, red)}, {"green", channels(from, 1)}, {"blue", channels(from, 2 - red)}}, &to);
}

void to_colour(const Array& from, Colour source, const Array& to, Colour target) {
  const bool reversed = starts_with_red(source) != starts_with_red(target);
  copy(source == Colour::grey ? from : reversed ? channels(from, 2, 3, -1) : channels(from, 0, 3), channels(to, 0, 3));
  if (channels_of(target) < 4) return;
  if (channels_of(source) == 4) {
    copy(channels(from, 3), channels(to, 3));
  } else {
    array_fill(channels(to, 3), opaque(to.type));
  }
}

}  // namespace

Array convert_colour(const Array& image, Colour source, Colour target, const Array* out) {
  const i64 count = checked_image(image, "image").channels();
  if (count != channels_of(source)) {
    fail(Status::shape, "image has {} channels, but source describes {}", count, channels_of(source));
  }
  const Result result(image.context(), out, image.type, shape_in(target, image), {&image}, Result::Layout::any);
  const Array from = as_batch(image);
  const Array to = as_batch(result.target());
  if (source == target) {
    copy(from, to);
  } else if (target == Colour::grey) {
    to_grey(from, source, to);
  } else {
    to_colour(from, source, to, target);
  }
  return result.finish();
}

Array demosaic(const Array& image, Bayer pattern, Colour target, const Array* out) {
  const ImageView batch = checked_image(image, "image");
  check_one_channel(batch, "image");
  check_sides(batch, "image");
  if (target == Colour::grey) return convert_colour(demosaic(image, pattern, Colour::bgr), Colour::bgr, target, out);
  const Result result(image.context(), out, image.type, shape_in(target, image), {&image}, Result::Layout::packed_rows);
  if (image.empty()) return result.finish();
  const Mosaic mosaic{.red_row = pattern == Bayer::gbrg || pattern == Bayer::bggr,
                      .red_column = pattern == Bayer::grbg || pattern == Bayer::bggr,
                      .red_channel = starts_with_red(target) ? 0 : 2,
                      .opaque = opaque(image.type)};
  const Array source = with_packed_rows(image);
  image.context().use<Resampling>()->demosaic(image.type, pixels_of(source), mosaic, pixels_of(result.target()));
  return result.finish();
}

}  // namespace graft::routines
