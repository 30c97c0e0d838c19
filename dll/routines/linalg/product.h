// The shapes of a product of stacks. A solution is like the product of the matrices and the sides.
#pragma once

#include "routines/linalg/stacks.h"

namespace graft::routines {

// An argument as a stack of matrices. A vector gains an axis, which the result then lacks.
struct MatrixOperand {
  std::string_view name;
  const Array& given;
  Array stack;

  MatrixOperand(std::string_view name, const Array& array, int vector_axis);

  bool is_vector() const { return given.rank() == 1; }

  // Converts only if the type differs.
  Array prepared(Type type, const Dims& leading) const;
};

struct MatrixProduct {
  Dims leading, stack_shape, shape;

  MatrixProduct(const MatrixOperand& left, const MatrixOperand& right);
};

}  // namespace graft::routines
