#include "routines/images.h"

#include "core/error.h"
#include "core/f16.h"
#include "routines/arrays.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

View with_four_axes(const View& image) {
  return image.rank() == 4 ? image : (image.rank() == 2 ? image.expanded(2) : image).expanded(0);
}

Type pixel_type(Type type) {
  if (type == Type::boolean) return Type::u8;
  if (type == Type::i8) return Type::i16;
  return is_real(type) ? floating_of(type) : type;
}

}  // namespace

Array as_batch(const Array& image) { return image.with(with_four_axes(image)); }

Image image_of(const View& image) {
  const auto [type, data, shape, strides] = with_four_axes(image);
  return {.data = data,
          .type = type,
          .channels = static_cast<i32>(shape[3]),
          .count = shape[0],
          .height = shape[1],
          .width = shape[2],
          .image_stride = strides[0],
          .row_stride = strides[1],
          .column_stride = strides[2],
          .channel_stride = strides[3]};
}

Image checked_image(const View& image, std::string_view argument) {
  if (image.rank() < 2 || image.rank() > 4) {
    fail(Status::shape, "{} has shape {}, but an image is (H, W), (H, W, C) or (N, H, W, C)", argument,
         to_text(image.shape));
  }
  if (is_complex(image.type)) fail(Status::type, "{} is {}, but must be of a real type", argument, name_of(image.type));
  if (const i64 channels = with_four_axes(image).shape[3]; channels < 1 || channels > 4) {
    fail(Status::shape, "{} has shape {}, so {} channels, but an image has 1 to 4; a grey batch is (N, H, W, 1)",
         argument, to_text(image.shape), channels);
  }
  return image_of(image);
}

void check_sides(const Image& image, std::string_view argument) {
  if (std::max(image.height, image.width) > longest_image_side) {
    fail(Status::limit, "{} is {} x {}, but a side is at most {}", argument, image.height, image.width,
         longest_image_side);
  }
}

void check_one_channel(const Image& image, std::string_view argument) {
  if (image.channels != 1) {
    fail(Status::shape, "{} has {} channels, but must have one: (H, W), or (N, H, W, 1) for a batch", argument,
         image.channels);
  }
}

Dims image_shape_like(const View& image, i64 rows, i64 columns, i64 channels) {
  if (image.rank() == 4) return {image.shape[0], rows, columns, channels};
  return image.rank() == 2 && channels == 1 ? Dims{rows, columns} : Dims{rows, columns, channels};
}

Dims grey_shape_like(const View& image, i64 rows, i64 columns) {
  return image.rank() == 4 ? Dims{image.shape[0], rows, columns, 1} : Dims{rows, columns};
}

bool has_packed_rows(const View& image) { return with_four_axes(image).selected(0, 0).selected(0, 0).is_packed(); }

Array with_packed_rows(const Array& image) { return has_packed_rows(image) ? image : packed(image); }

Array as_pixels(const Array& image) {
  return pixel_type(image.type) == image.type ? image : convert(image, pixel_type(image.type));
}

void in_pixel_type(const Array& image, const Array& target, FunctionRef<void(const Array&, const Array&)> work) {
  const Array source = with_packed_rows(as_pixels(image));
  if (source.type == target.type) return work(source, target);
  const Array made(image.context(), source.type, target.shape);
  work(source, made);
  copy(made, target);
}

f64 pixel_value(Type type, f64 value) {
  if (type == Type::boolean) return value != 0 ? 1 : 0;
  if (type == Type::f16) return static_cast<f64>(f16(value));
  return with_scalar(type, [&]<class T>(T) { return static_cast<f64>(saturate<T>(value)); });
}

std::string with_border(std::string_view formula, Border border) {
  constexpr std::array names{"mirror", "reflect", "nearest", "wrap", "constant"};
  return replaced(std::string(formula), "border=constant", text("border={}", names[static_cast<int>(border)]));
}

}  // namespace graft::routines
