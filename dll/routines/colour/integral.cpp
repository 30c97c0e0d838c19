#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/generated/colour.h"
#include "routines/generated/scans.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {

Array integral(const Array& image, const Array* out) {
  const Image batch = checked_image(image, "image");
  const Type type = is_real(image.type) ? Type::f64 : image.type == Type::u64 ? Type::u64 : Type::i64;
  const Result result(image.context(), out, type,
                      image_shape_like(image, batch.height + 1, batch.width + 1, batch.channels), {&image});
  const Array table = as_batch(result.target());
  evaluate("table[n, y, x, c] = image[n, y - 1, x - 1, c]", {{"image", as_batch(image)}}, &table);
  cumulative_sum(table, 1, &table);
  cumulative_sum(table, 2, &table);
  return result.finish();
}

}  // namespace graft::routines
