#include "core/error.h"
#include "core/overlap.h"
#include "routines/generated/rearrange.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {

Array concatenate(std::span<const Array> inputs, i32 axis, const Array* out) {
  if (inputs.empty()) fail(Status::argument, "inputs is empty, but needs at least one array");
  const Array& first = inputs.front();
  const int along = checked_axis(axis, first.rank());
  Dims shape = first.shape.with(along, 0);
  const View* overlapping = nullptr;
  for (const Array& input : inputs) {
    const auto place = &input - &first;
    if (input.type != first.type) {
      fail(Status::type, "inputs[{}] is {}, but inputs[0] is {}: convert one", place, name_of(input.type),
           name_of(first.type));
    }
    if (input.rank() != first.rank() || input.shape.without(along) != shape.without(along)) {
      fail(Status::shape, "inputs[{}] has shape {}, but may differ from {} only on axis {}", place,
           to_text(input.shape), to_text(first.shape), along);
    }
    shape[along] += input.shape[along];
    checked_bytes(first.type, shape);
    if (out && overlaps(input, *out)) overlapping = &input;
  }
  const Result result(first.context(), out, first.type, shape, {overlapping}, Result::Layout::any);
  i64 start = 0;
  for (const Array& input : inputs) {
    copy(input, result.target().with(result.target().sliced(along, start, input.shape[along])));
    start += input.shape[along];
  }
  return result.finish();
}

}  // namespace graft::routines
