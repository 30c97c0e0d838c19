// Arguments with a value for each axis, and formulas for arrays of any rank.
#pragma once

#include <vector>

#include "core/error.h"
#include "core/function_ref.h"
#include "routines/array.h"

namespace graft::routines {

// From a list with one value for each axis, or one for all, or none for the usual value.
template <class T>
std::vector<T> for_each_axis(std::span<const T> values, int rank, std::string_view argument, T usual) {
  if (std::ssize(values) == rank) return {values.begin(), values.end()};
  if (values.size() > 1) {
    fail(Status::argument, "{} holds {} numbers, but must hold one, or one for each of {} axes", argument,
         values.size(), rank);
  }
  return std::vector<T>(rank, values.empty() ? usual : values[0]);
}

// What term(axis) gives, with commas between.
inline std::string subscripts(int rank, FunctionRef<std::string(int)> term) {
  std::string list;
  for (int axis = 0; axis < rank; ++axis) list += (axis > 0 ? ", " : "") + term(axis);
  return list;
}

// "i0, i1, i2"
inline std::string own_subscripts(int rank) {
  return subscripts(rank, [](int axis) { return text("i{}", axis); });
}

}  // namespace graft::routines
