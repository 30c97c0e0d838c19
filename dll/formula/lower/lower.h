#pragma once

#include "formula/graph/graph.h"
#include "formula/types/inference.h"

namespace graft::formula {

// Fills in the graph, and its code.
void lower(const Syntax& syntax, const Signature& signature, const Types& types, Graph& graph);

}  // namespace graft::formula
