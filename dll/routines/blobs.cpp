#include "routines/generated/blobs.h"

#include "backend/blobs.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

void check_plane(const Array& array, std::string_view argument) {
  const Image image = checked_image(array, argument);
  check_one_channel(image, argument);
  check_sides(image, argument);
  if (!array.empty() && image.count * image.height * round_up(image.width, 32) >= Blobs::pixel_limit) {
    fail(Status::limit,
         "{} has shape {}, but must have fewer than 2^32 pixels, with its width rounded up to a multiple of 32",
         argument, to_text(array.shape));
  }
}

void check_grey(const Array& grey, const Array& labels) {
  checked_image(grey, "grey");
  if (as_batch(grey).shape != as_batch(labels).shape) {
    fail(Status::shape, "grey has shape {}, but must have that of labels, {}", to_text(grey.shape),
         to_text(labels.shape));
  }
}

}  // namespace

Array label_fixed(const Array& mask, const Array& count, i32 connectivity, const Array* out) {
  check_plane(mask, "mask");
  if (connectivity != 4 && connectivity != 8)
    fail(Status::argument, "connectivity is {}, but must be 4 or 8", connectivity);
  Context& context = mask.context();
  const Result result(context, out, Type::i32, mask.shape, {&mask}, Result::Layout::packed_rows);
  check_out(&count, Type::u32, {}, "count");
  if (mask.empty()) {
    array_fill(count, 0);
    return result.finish();
  }
  const Array bytes = with_packed_rows(size_of(mask.type) == 1 ? mask : evaluate("mask != 0", {{"mask", mask}}));
  const Result counted(context, &count, Type::u32, {}, {&mask, &result.target()});
  context.use<Blobs>()->label(image_of(bytes), {connectivity / 4}, image_of(result.target()),
                              counted.target().as<u32>());
  counted.finish();
  return result.finish();
}

std::tuple<i64, Array> label(const Array& mask, i32 connectivity, const Array* out) {
  const Array count(mask.context(), Type::u32, {});
  Array labels = label_fixed(mask, count, connectivity, out);
  return {download_values<u32>(count)[0], std::move(labels)};
}

Array blobs(const Array& labels, i64 count, const Array* grey, const Array* out) {
  check_plane(labels, "labels");
  if (!is_integer(labels.type)) {
    fail(Status::type, "labels is {}, but must be of an integer type, such as the result of labelling",
         name_of(labels.type));
  }
  if (grey) check_grey(*grey, labels);
  constexpr i64 highest = std::numeric_limits<i32>::max() - 1;  // Wider labels saturate to one above this.
  if (count < 0 || count > highest) fail(Status::argument, "count is {}, but must be from 0 to {}", count, highest);
  const Result result(labels.context(), out, Type::f64, {count, blob_columns}, {&labels, grey});
  if (count == 0) return result.finish();

  const Array numbers = labels.type == Type::i32 ? with_packed_rows(labels) : packed(labels, Type::i32);
  std::optional<Array> greys;
  if (grey) greys = with_packed_rows(is_wide(grey->type) ? packed(*grey, Type::f64) : as_pixels(*grey));
  labels.context().use<Blobs>()->measure(labels.empty() ? Image{} : image_of(numbers),
                                         greys ? image_of(*greys) : Image{}, count, result.target().as<f64>());
  return result.finish();
}

}  // namespace graft::routines
