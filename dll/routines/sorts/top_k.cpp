// The best k of a row are among the best k of its pieces. Sorting a piece at a time bounds the scratch space.
#include "core/error.h"
#include "core/overlap.h"
#include "routines/formulas/formula.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// An argsort of this part of the input needs no more than twice the whole.
constexpr i64 pieces = 16;
constexpr i64 smallest_piece = 1 << 20;

// (rows, k) values and their positions.
struct Best {
  Array values, indices;

  static Best make(const Array& like, const Dims& shape) {
    return {{like.context(), like.type, shape}, {like.context(), Type::i64, shape}};
  }
  Best sliced(int axis, i64 start, i64 count) const {
    return {values.with(values.sliced(axis, start, count)), indices.with(indices.sliced(axis, start, count))};
  }
};

void gather(const Array& from, const Array& order, const Array& to) {
  evaluate("out[r, i] = a[r, order[r, i]]", {{"a", from}, {"order", order}}, &to);
}

void select_at_once(const Array& rows, bool largest, i64 first_index, const Best& best) {
  const Array order = argsort(rows, 1, largest);
  gather(rows, order, best.values);
  evaluate("order + first", {{"order", order.with(order.sliced(1, 0, best.values.shape[1]))}, {"first", first_index}},
           &best.indices);
}

void select_by_pieces(const Array& rows, bool largest, i64 piece, const Best& best) {
  const i64 k = best.values.shape[1], length = rows.shape[1], count = length / piece;
  const Best candidates = Best::make(rows, {rows.shape[0], count * k});
  for (i64 i = 0; i < count; ++i) {
    const i64 start = i * length / count, end = (i + 1) * length / count;
    select_at_once(rows.with(rows.sliced(1, start, end - start)), largest, start, candidates.sliced(1, i * k, k));
  }
  const Array order = argsort(candidates.values, 1, largest);
  gather(candidates.values, order, best.values);
  gather(candidates.indices, order, best.indices);
}

void select(const Array& rows, bool largest, const Best& best) {
  const i64 piece = std::max({rows.size() / pieces, smallest_piece, pieces * best.values.shape[1]});
  const i64 rows_at_once = std::max<i64>(piece / rows.shape[1], 1);
  for (i64 first = 0; first < rows.shape[0]; first += rows_at_once) {
    const i64 count = std::min(rows_at_once, rows.shape[0] - first);
    const Array some = rows.with(rows.sliced(0, first, count));
    if (rows.shape[1] < 2 * piece) {
      select_at_once(some, largest, 0, best.sliced(0, first, count));
    } else {
      select_by_pieces(some, largest, piece, best.sliced(0, first, count));
    }
  }
}

}  // namespace

Array top_k(const Array& input, i64 k, i32 axis, bool largest, const Array* indices, const Array* out) {
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  if (k < 0 || k > input.shape[axis]) {
    fail(Status::argument, "k is {}, but must be from 0 to the size of the axis, {}", k, input.shape[axis]);
  }
  const Dims shape = input.shape.with(axis, k);
  check_out(out, input.type, shape);
  check_out(indices, Type::i64, shape, "indices");
  if (out && indices && overlaps(*out, *indices)) fail(Status::argument, "indices overlaps out: use separate arrays");
  Array values = out ? *out : Array(input.context(), input.type, shape);
  if (values.empty()) return values;

  const Best best = Best::make(input, {values.size() / k, k});
  select(as_rows(input, axis, input.type), largest, best);
  const auto deliver = [&](const Array& rows, const Array& to) {
    const Array lines = to.with(to.moved(axis, to.rank() - 1));
    copy(reshaped(rows, lines.shape), lines);
  };
  deliver(best.values, values);
  if (indices) deliver(best.indices, *indices);
  return values;
}

}  // namespace graft::routines
