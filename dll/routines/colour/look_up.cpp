#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/colour.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {

Array look_up(const Array& image, const Array& table, i32 first, const Array* out) {
  const Image batch = checked_image(image, "image");
  const i64 channels = table.rank() == 2 ? table.shape[1] : batch.channels;
  if (table.rank() < 1 || table.rank() > 2 || table.empty() || channels > 4 ||
      (batch.channels != 1 && channels != batch.channels)) {
    fail(Status::shape, "table has shape {}, but must be (entries) or (entries, {}), with one entry or more",
         to_text(table.shape), batch.channels == 1 ? "1 to 4" : text("{}", batch.channels));
  }
  const Result result(image.context(), out, table.type, image_shape_like(image, batch.height, batch.width, channels),
                      {&image, &table}, Result::Layout::any);
  // Rounding to i32 is quicker, and serves unless the table reaches past its end.
  const i64 last = table.shape[0] - 1;
  const std::string_view formula = first + last <= std::numeric_limits<i32>::max()
                                       ? "table[clamp(i32(image) - first, 0, last)]"
                                       : "table[clamp(i64(image), first, first + last) - first]";
  const auto look = [&](const View& from, const View& entries, const View& to) {
    const Array some = result.target().with(to);
    evaluate(formula, {{"table", table.with(entries)}, {"image", image.with(from)}, {"first", first}, {"last", last}},
             &some);
  };
  const View source = as_batch(image);
  const View target = as_batch(result.target());
  if (table.rank() == 1) look(source, table, target);
  for (i64 channel = 0; table.rank() == 2 && channel < channels; ++channel) {
    look(source.broadcast(target.shape).selected(3, channel), table.selected(1, channel), target.selected(3, channel));
  }
  return result.finish();
}

}  // namespace graft::routines
