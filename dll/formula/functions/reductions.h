#pragma once

#include "formula/functions/tensor.h"
#include "formula/graph/graph.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {

struct Reduced {
  Value value;  // more precise than its kind until it is stored
  int stage;
};

// How many stages, one after another, it waits for.
int level_of(const Value& value);

// Over the stage's reduced axes. `count` is the elements in a line, as an f64.
Reduced reduce_domain(Graph& graph, Reduction reduction, const Value& value, const Stage& stage, Term count,
                      Type index_type);

// Over the items of a vector or a matrix.
Tensor reduce_tensor(Reduction reduction, const Tensor& tensor, const std::optional<std::vector<i32>>& axes);

}  // namespace graft::formula
