#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/rearrange.h"
#include "routines/pipelines/recording.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

void check_range(const Array& indices, int axis, i64 size) {
  if (indices.empty()) return;
  pipelines::refuse_if_recording(indices.context(), "take with the wrap or the clip mode, which checks nothing");
  const Array ends(indices.context(), Type::i64, {2});
  Formula(indices.context(), "low = amin(indices); high = amax(indices)",
          {{"indices", indices}, {"low", ends.with(ends.selected(0, 0))}, {"high", ends.with(ends.selected(0, 1))}})
      .run();
  for (const i64 index : download_values<i64>(ends)) {
    if (index < -size || index >= size) {
      fail(Status::argument, "indices holds {}, but axis {} has positions {} to {}", index, axis, -size, size - 1);
    }
  }
}

std::string_view formula_for(Indexing indexing) {
  switch (indexing) {
    case Indexing::wrap: return "out[a, i, b] = input[a, indices[i] % size(input, 1), b]";
    case Indexing::clip: return "out[a, i, b] = input[a, clamp(i64(indices[i]), 0, size(input, 1) - 1), b]";
    default: return "let at = i64(indices[i]); out[a, i, b] = input[a, where(at < 0, at + size(input, 1), at), b]";
  }
}

}  // namespace

Array take(const Array& input, const Array& indices, i32 axis, Indexing indexing, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  if (!is_integer(indices.type))
    fail(Status::type, "indices is {}, but must be an integer type", name_of(indices.type));
  if (input.shape[along] == 0 && !indices.empty()) fail(Status::shape, "input has nothing on axis {} to take", along);
  Dims shape = input.shape.without(along);
  for (int place = 0; place < indices.rank(); ++place) shape.insert(along + place, indices.shape[place]);
  const Result result(input.context(), out, input.type, shape, {&input, &indices});
  if (indexing == Indexing::checked) check_range(indices, along, input.shape[along]);
  if (result.target().empty()) return result.finish();
  const Array target = as_three_axes(result.target(), along, along + indices.rank());
  evaluate(formula_for(indexing),
           {{"input", as_three_axes(input, along, along + 1)}, {"indices", reshaped(indices, {indices.size()})}},
           &target);
  return result.finish();
}

}  // namespace graft::routines
