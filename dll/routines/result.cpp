#include "routines/result.h"

#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/images.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

Array choose_target(Context& context, const Array* out, Type type, const Dims& shape,
                    std::initializer_list<const View*> inputs, Result::Layout layout) {
  check_out(out, type, shape);
  if (!out || out->type != type) return {context, type, shape};
  const bool laid_out = layout == Result::Layout::any || out->is_packed() ||
                        (layout == Result::Layout::packed_rows && has_packed_rows(*out));
  const bool overlapping =
      std::ranges::any_of(inputs, [&](const View* input) { return input && overlaps(*input, *out); });
  return laid_out && !overlapping ? *out : Array(context, type, shape);
}

}  // namespace

void check_out(const Array* out, Type type, const Dims& shape, std::string_view argument) {
  if (!out) return;
  if (out->shape != shape) {
    fail(Status::shape, "{} has shape {}, but the result has shape {}", argument, to_text(out->shape), to_text(shape));
  }
  if (is_complex(type) && !is_complex(out->type)) {
    fail(Status::type, "{} is {}, but the values are complex: use c64 or c128, or take real() or abs() first", argument,
         name_of(out->type));
  }
  if (!out->is_packed() && overlaps_itself(out->shape, out->strides, 1)) {
    fail(Status::shape, "{} cannot be written, since its strides make its elements overlap", argument);
  }
}

Result::Result(Context& context, const Array* out, Type type, const Dims& shape,
               std::initializer_list<const View*> inputs, Layout layout)
    : out_(out), target_(choose_target(context, out, type, shape, inputs, layout)) {}

Array Result::finish() const {
  if (!out_) return target_;
  if (target_.data != out_->data) copy(target_, *out_);
  return *out_;
}

Array Result::finish_as(Type type) const { return out_ || target_.type == type ? finish() : convert(target_, type); }

}  // namespace graft::routines
