// Reading an array elsewhere than at the element's own place.
#pragma once

#include <span>

#include "formula/graph/graph.h"

namespace graft::formula {

Term size_of_axis(Builder& builder, const Signature& signature, int symbol, int axis);

// `fill` is null for the default, 0.
Value sample(Graph& graph, const Signature& signature, const Node& node, std::span<const Value> coordinates,
             const Value* fill);

}  // namespace graft::formula
