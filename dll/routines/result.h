#pragma once

#include <initializer_list>

#include "routines/array.h"

namespace graft::routines {

// Fails unless `out` is null, or can be written and has this shape and a type that values of `type` convert to.
void check_out(const Array* out, Type type, const Dims& shape, std::string_view argument = "out");

// Where a routine's back end writes. That is the caller's `out` itself if it has the right type and layout and
// overlaps no input; otherwise it is a new array, which finish() converts into `out`.
//
//   Result result(input.context(), out, type, shape, {&input});
//   input.context().use<Family>()->compute(input, result.target());
//   return result.finish();
class Result {
 public:
  enum class Layout { packed, packed_rows, any };  // packed_rows: of an image, as in has_packed_rows

  Result(Context& context, const Array* out, Type type, const Dims& shape, std::initializer_list<const View*> inputs,
         Layout layout = Layout::packed);

  const Array& target() const { return target_; }
  Array finish() const;

  // For a result that was computed in computed_type(type). A new one takes `type`; `out` gets the unrounded values.
  Array finish_as(Type type) const;

 private:
  const Array* out_;
  Array target_;
};

}  // namespace graft::routines
