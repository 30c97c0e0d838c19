// A whole formula as one graph of instructions, between lowering and scheduling.
#pragma once

#include "formula/graph/builder.h"
#include "formula/functions/value.h"
#include "formula/syntax/syntax.h"
#include "formula/types/signature.h"

namespace graft::formula {

// An item's place in a list, to which it is added if it is new.
template <class T>
int number_in(std::vector<T>& list, const T& item) {
  const auto place = static_cast<int>(std::ranges::find(list, item) - list.begin());
  if (place == std::ssize(list)) list.push_back(item);
  return place;
}

// Here an instruction's `source` counts the graph's own streams, gathered arrays and reducers.
struct Graph {
  struct Output {
    Plan::Output description;
    Store store;
    bool is_reduced;
  };

  Builder builder;
  std::vector<Stream> streams;
  std::vector<Gathered> gathered;
  std::vector<Reducer> reducers;
  std::vector<Output> outputs;

  Term load(const Stream& stream, int part, Range range) {
    return builder.source({.op = Op::load,
                           .type = machine_type(stream.type),
                           .detail = part,
                           .source = number_in(streams, stream),
                           .varies = true},
                          range);
  }
};

void lower(const Syntax& syntax, const Signature& signature, Graph& graph);

// Returns the reduction's result, more precise than its kind until it is stored.
Value lower_reduction(Graph& graph, const Signature& signature, Reduction reduction, u32 axes, const Value& argument);

Plan schedule(const Graph& graph, const Signature& signature);

}  // namespace graft::formula
