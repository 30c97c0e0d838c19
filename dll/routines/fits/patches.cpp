#include "core/error.h"
#include "routines/arrays.h"
#include "routines/fits/cut_patches.graft.h"
#include "routines/fits/fits.h"
#include "routines/formulas/formula.h"
#include "routines/images.h"
#include "routines/result.h"

namespace graft::routines {

Array patches(const Array& image, const Array& centres, i32 rows, i32 columns, Border border, f64 fill,
              const Array* out) {
  if (is_complex(centres.type)) fail(Status::type, "centres is {}, but must be real", name_of(centres.type));
  if (centres.rank() == 0 || centres.shape.back() < 2 || centres.shape.back() > 3) {
    fail(Status::shape, "centres has shape {}, but its last axis must hold row and column, or image, row and column",
         to_text(centres.shape));
  }
  if (rows < 1 || columns < 1) fail(Status::argument, "the size is {} by {}, but must be 1 or more", rows, columns);
  const bool is_numbered = centres.shape.back() == 3, is_by_image = !is_numbered && image.rank() == 4;
  const int plain_rank = is_numbered || is_by_image ? 3 : 2;
  if (image.rank() < plain_rank || image.rank() > plain_rank + 1) {
    fail(Status::shape, "image has shape {}, but with these centres must be {}", to_text(image.shape),
         is_numbered ? "(N, H, W) or (N, H, W, C)" : "(H, W), (H, W, C) or (N, H, W, C)");
  }
  if (is_by_image && (centres.rank() < 2 || centres.shape[0] != image.shape[0])) {
    fail(Status::shape, "centres has shape {}, but for {} images must be ({}, ..., 2), or number them: (..., 3)",
         to_text(centres.shape), image.shape[0], image.shape[0]);
  }
  View images = plain_rank == 2 ? image.expanded(0) : View(image);
  if (images.rank() == 3) images = images.expanded(3);
  Dims shape = centres.shape.with(centres.rank() - 1, rows);
  const i64 count = centres.size() / centres.shape.back();
  shape.push_back(columns);
  if (image.rank() > plain_rank) shape.push_back(image.shape.back());
  const Result result(image.context(), out, image.type, shape, {&image, &centres});
  if (result.target().empty()) return result.finish();
  if (image.empty()) {
    array_fill(result.target(), fill);
    return result.finish();
  }

  const Array windows = array_reshape(result.target(), Dims{count, rows, columns, images.shape[3]});
  const Array outside(image.context(), image.type, {});
  array_fill(outside, fill);
  evaluate(with_border(embedded::cut_patches, border),
           {{"images", image.with(images)},
            {"points", array_reshape(packed(centres), Dims{count, centres.shape.back()})},
            {"each", is_by_image ? count / image.shape[0] : count},
            {"rows", rows},
            {"columns", columns},
            {"fill", outside}},
           &windows);
  return result.finish();
}

}  // namespace graft::routines
