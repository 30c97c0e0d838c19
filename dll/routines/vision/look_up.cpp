#include "core/error.h"
#include "routines/formula.h"
#include "routines/result.h"
#include "routines/vision/levels.h"
#include "routines/vision/pixels.h"

namespace graft::routines {

Array look_up(const Array& image, const Array& table, i32 first, const Array* out) {
  const ImageView batch = checked_image(image, "image");
  const i64 channels = table.rank() == 2 ? table.shape[1] : batch.channels();
  if (table.rank() < 1 || table.rank() > 2 || table.empty() ||
      (batch.channels() != 1 && channels != batch.channels())) {
    fail(Status::shape, "table has shape {}, but must be (entries) or (entries, {}), with one entry or more",
         to_text(table.shape), batch.channels() == 1 ? "channels" : text("{}", batch.channels()));
  }
  const Result result(image.context(), out, table.type,
                      image_shape_like(image, batch.height(), batch.width(), channels), {&image, &table},
                      Result::Layout::any);
  const Array target = as_batch(result.target());
  const bool shared = table.rank() == 1;
  evaluate(shared ? "table[clamp(i32(image) - first, 0, last)]"
                  : "out[n, y, x, c] = table[clamp(i32(image[n, y, x, c]) - first, 0, last), c]",
           {{"table", table},
            {"image", image.with(batch.broadcast(target.shape))},
            {"first", first},
            {"last", table.shape[0] - 1}},
           &target);
  return result.finish();
}

}  // namespace graft::routines
