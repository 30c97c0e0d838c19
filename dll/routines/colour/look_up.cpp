#include "core/error.h"
#include "routines/colour.h"
#include "routines/formulas/formula.h"
#include "routines/pixels.h"
#include "routines/result.h"

namespace graft::routines {

Array look_up(const Array& image, const Array& table, i32 first, const Array* out) {
  const ImageView batch = checked_image(image, "image");
  const i64 channels = table.rank() == 2 ? table.shape[1] : batch.channels();
  if (table.rank() < 1 || table.rank() > 2 || table.empty() || channels > 4 ||
      (batch.channels() != 1 && channels != batch.channels())) {
    fail(Status::shape, "table has shape {}, but must be (entries) or (entries, {}), with one entry or more",
         to_text(table.shape), batch.channels() == 1 ? "1 to 4" : text("{}", batch.channels()));
  }
  const Result result(image.context(), out, table.type,
                      image_shape_like(image, batch.height(), batch.width(), channels), {&image, &table},
                      Result::Layout::any);
  const auto look = [&](const View& from, const View& entries, const View& to) {
    const Array part = result.target().with(to);
    evaluate(
        "table[clamp(i32(image) - first, 0, last)]",
        {{"table", table.with(entries)}, {"image", image.with(from)}, {"first", first}, {"last", table.shape[0] - 1}},
        &part);
  };
  const ImageView target = as_image(result.target());
  if (table.rank() == 1) look(batch, table, target);
  for (i64 channel = 0; table.rank() == 2 && channel < channels; ++channel) {
    look(batch.broadcast(target.shape).selected(3, channel), table.selected(1, channel), target.selected(3, channel));
  }
  return result.finish();
}

}  // namespace graft::routines
