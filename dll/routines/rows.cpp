#include "routines/rows.h"

#include "core/error.h"
#include "routines/arrays.h"
#include "routines/result.h"

namespace graft::routines {

void check_ordered(const Array& input) {
  if (is_complex(input.type)) {
    fail(Status::type, "input is {}, but complex values have no order: take real() or abs() first",
         name_of(input.type));
  }
}

Array reshaped(const Array& array, const Dims& shape) {
  if (const auto view = array.reshaped(shape)) return array.with(*view);
  const Array copy = packed(array);
  return copy.with(View::packed(copy.type, copy.data, shape));
}

Array as_rows(const Array& array, int axis, Type type) {
  return reshaped(packed(array.with(array.moved(axis, array.rank() - 1)), type),
                  {array.shape.without(axis).product(), array.shape[axis]});
}

Array transform_rows(const Array& input, int axis, Type row_type, Type result_type, const Array* out,
                     FunctionRef<void(const View&, const View&)> work) {
  check_out(out, result_type, input.shape);
  Array whole = out ? *out : Array(input.context(), result_type, input.shape);
  if (whole.empty()) return whole;
  const Array rows = as_rows(input, axis, row_type);
  const Array lines = whole.with(whole.moved(axis, whole.rank() - 1));
  const Result result(input.context(), &lines, result_type, lines.shape, {&rows});
  work(rows, View::packed(result_type, result.target().data, rows.shape));
  result.finish();
  return whole;
}

}  // namespace graft::routines
