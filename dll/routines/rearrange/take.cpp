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

std::string position_for(Indexing indexing) {
  switch (indexing) {
    case Indexing::wrap: return "indices[i] % size(input, 1)";
    case Indexing::clip: return "clamp(i64(indices[i]), 0, size(input, 1) - 1)";
    default: return "where(indices[i] < 0, i64(indices[i]) + size(input, 1), i64(indices[i]))";
  }
}

void gather(const Array& input, const Array& indices, Indexing indexing, const Array& target) {
  constexpr i64 long_row = 8, many = 1 << 16;
  if (input.shape[2] < long_row || target.size() < many || input.shape[1] > std::numeric_limits<i32>::max()) {
    evaluate("out[a, i, b] = input[a, " + position_for(indexing) + ", b]", {{"input", input}, {"indices", indices}},
             &target);
    return;
  }
  // A row shares one position, which then needs no arithmetic in 64 bits.
  const Array positions(input.context(), Type::i32, indices.shape);
  evaluate("out[i] = " + position_for(indexing), {{"input", input}, {"indices", indices}}, &positions);
  evaluate("out[a, i, b] = input[a, positions[i], b]", {{"input", input}, {"positions", positions}}, &target);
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
  gather(as_three_axes(input, along, along + 1), reshaped(indices, {indices.size()}), indexing, target);
  return result.finish();
}

}  // namespace graft::routines
