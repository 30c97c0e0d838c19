#include "routines/generated/sorts.h"

#include "backend/sorts.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/rows.h"

namespace graft::routines {

// Converting bool to u8 makes every true value the same byte.
static Type sorted_type(const Array& input) {
  return input.type == Type::boolean ? Type::u8 : computed_type(input.type);
}

Array sort(const Array& input, i32 axis, bool descending, const Array* out) {
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  const auto sort_rows = [&](const View& rows, const View& values) {
    input.context().use<Sorts>()->sort(rows, descending, values);
  };
  const Array sorted = transform_rows(input, axis, sorted_type(input), computed_type(input.type), out, sort_rows);
  return out ? sorted : packed(sorted, input.type);
}

Array argsort(const Array& input, i32 axis, bool descending, const Array* out) {
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  if (input.shape[axis] > Sorts::max_argsort_length) {
    fail(Status::limit, "axis {} has {} elements, but the limit is {}", axis, input.shape[axis],
         Sorts::max_argsort_length);
  }
  return transform_rows(input, axis, sorted_type(input), Type::i64, out, [&](const View& rows, const View& indices) {
    input.context().use<Sorts>()->argsort(rows, descending, indices);
  });
}

}  // namespace graft::routines
