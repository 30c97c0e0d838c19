// Reading an array elsewhere than at the element's own place.
#pragma once

#include <span>

#include "formula/functions/value.h"
#include "formula/graph/graph.h"
#include "formula/syntax/syntax.h"
#include "formula/types/signature.h"

namespace graft::formula {

Term size_of_axis(Builder& builder, const Signature& signature, int symbol, int axis);

// `fill` is null for the default, 0.
Value sample(Graph& graph, const Signature& signature, const Node& node, std::span<const Value> coordinates,
             const Value* fill, bool is_single);

struct Location {
  Term offset, valid;
};

// In an array or, if `is_dense`, in a packed one of its shape.
Location locate(Builder& builder, const Signature& signature, int symbol, std::span<const Value> subscripts,
                bool is_dense);

}  // namespace graft::formula
