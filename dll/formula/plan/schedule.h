#pragma once

#include "formula/graph/graph.h"
#include "formula/types/signature.h"

namespace graft::formula {

// Cuts a graph into the work for the host and the passes over the domain, and drops what no output needs.
Plan schedule(Graph& graph, const Signature& signature);

}  // namespace graft::formula
