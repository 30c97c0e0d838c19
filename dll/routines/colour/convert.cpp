#include "routines/generated/colour.h"

#include "backend/colour.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/colour/demosaic_wide.graft.h"
#include "routines/formulas/formula.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

i32 channels_of(Colour colour) {
  return colour == Colour::grey ? 1 : colour == Colour::bgr || colour == Colour::rgb ? 3 : 4;
}

i32 red_of(Colour colour) { return colour == Colour::rgb || colour == Colour::rgba ? 0 : 2; }

f64 opaque(Type type) { return is_real(type) ? 1 : pixel_value(type, INFINITY); }

Dims shape_in(Colour colour, const Array& image) {
  const Image batch = image_of(image);
  return colour == Colour::grey ? grey_shape_like(image, batch.height, batch.width)
                                : image_shape_like(image, batch.height, batch.width, channels_of(colour));
}

Array channel(const Array& image, i64 index) { return image.with(as_batch(image).selected(3, index)); }

void convert_wide(const Array& image, const Recolouring& how, const Array& target) {
  const auto from = [&](i64 index) { return channel(image, how.source_channels == 1 ? 0 : index); };
  if (how.target_channels == 1) {
    const Array grey = channel(target, 0);
    evaluate("0.299 * red + 0.587 * green + 0.114 * blue",
             {{"red", from(how.source_red)}, {"green", from(1)}, {"blue", from(2 - how.source_red)}}, &grey);
    return;
  }
  copy(from(how.source_red), channel(target, how.target_red));
  copy(from(1), channel(target, 1));
  copy(from(2 - how.source_red), channel(target, 2 - how.target_red));
  if (how.target_channels < 4) return;
  if (how.source_channels == 4) return copy(from(3), channel(target, 3));
  array_fill(channel(target, 3), opaque(image.type));
}

// Gives RGB.
Array demosaic_wide(const Array& image, Mosaic mosaic) {
  const Array raw = channel(image, 0);
  Array rgb(image.context(), image.type, shape_in(Colour::rgb, image));
  Formula(image.context(), embedded::demosaic_wide,
          {{"raw", raw},
           {"red_row", mosaic.red_row},
           {"red_column", mosaic.red_column},
           {"red", channel(rgb, 0)},
           {"green", channel(rgb, 1)},
           {"blue", channel(rgb, 2)}})
      .run();
  // f64 may have rounded the values that were measured.
  for (i32 row = 0; row < std::min<i64>(2, raw.shape[1]); ++row) {
    for (i32 column = 0; column < std::min<i64>(2, raw.shape[2]); ++column) {
      const auto sites = [&](const Array& plane) {
        return plane.with(plane.sliced(1, row, ceil_div(raw.shape[1] - row, 2), 2)
                              .sliced(2, column, ceil_div(raw.shape[2] - column, 2), 2));
      };
      copy(sites(raw), sites(channel(rgb, (row ^ mosaic.red_row) + (column ^ mosaic.red_column))));
    }
  }
  return rgb;
}

// Calls work(source, recolouring, target) unless the image is empty.
template <class Work>
Array recolour(const Array& image, Colour source, Colour target, const Array* out, Work work) {
  check_sides(image_of(image), "image");
  const Result result(image.context(), out, image.type, shape_in(target, image), {&image}, Result::Layout::packed_rows);
  if (image.empty()) return result.finish();
  const Recolouring how{channels_of(source), channels_of(target), red_of(source), red_of(target),
                        static_cast<f32>(opaque(image.type))};
  in_pixel_type(image, result.target(), [&](const Array& from, const Array& to) { work(from, how, to); });
  return result.finish();
}

}  // namespace

Array convert_colour(const Array& image, Colour source, Colour target, const Array* out) {
  const i64 count = checked_image(image, "image").channels;
  if (count != channels_of(source)) {
    fail(Status::shape, "image has {} channels, but source describes {}", count, channels_of(source));
  }
  if (source == target) return convert(array_reshape(image, shape_in(target, image)), image.type, out);
  return recolour(image, source, target, out, [&](const Array& from, const Recolouring& how, const Array& to) {
    if (is_wide(image.type)) return convert_wide(from, how, to);
    image.context().use<Colours>()->convert(image_of(from), how, image_of(to));
  });
}

Array demosaic(const Array& image, Bayer pattern, Colour target, const Array* out) {
  check_one_channel(checked_image(image, "image"), "image");
  const Mosaic mosaic{.red_row = pattern == Bayer::gbrg || pattern == Bayer::bggr,
                      .red_column = pattern == Bayer::grbg || pattern == Bayer::bggr};
  return recolour(image, Colour::grey, target, out, [&](const Array& from, const Recolouring& how, const Array& to) {
    if (is_wide(image.type)) {
      convert_colour(demosaic_wide(from, mosaic), Colour::rgb, target, &to);
    } else {
      image.context().use<Colours>()->demosaic(image_of(from), mosaic, how, image_of(to));
    }
  });
}

}  // namespace graft::routines
