// What every part of lowering works with.
#pragma once

#include "formula/functions/tensor.h"
#include "formula/graph/graph.h"
#include "formula/syntax/syntax.h"
#include "formula/types/inference.h"

namespace graft::formula {

// A subscript; nothing stands for `:`.
using Subscript = std::optional<Tensor>;

// The places that some subscripts name, item by item.
struct Places {
  Dims shape;
  std::vector<std::vector<Value>> coordinates;
  Origin origin = 0;
};

struct Workshop {
  Builder& builder() const { return graph.builder; }
  Type index_type() const { return signature.wide ? Type::i64 : Type::i32; }
  u32 all_axes() const { return (1U << signature.rank) - 1; }
  Term extent(int axis) const;

  Value whole_number(Term term) const;

  // With the formula's precision.
  Value adopted(Value value) const;

  // An index, a bound number, or the element of a bound array; 0 for an output that is not bound.
  Tensor from_outside(int symbol) const;

  // Of an output with one element for each of the domain's.
  Stream stream_of(int symbol, Stream::Role role, Type type) const;

  Symbol::Writing writing_of(int symbol) const;

  // Whether an output that a block assigns can be read before that, and then gives what is bound.
  bool starts_as_bound(int symbol) const;

  bool assigns_part(const Statement& statement) const {
    return !statement.subscripts.empty() && !syntax.symbols[statement.symbol].is_output;
  }

  // `sizes` are those of what is subscripted, where they are known, and else negative.
  Places places(std::span<const Subscript> subscripts, const Dims& sizes, std::string_view name) const;
  Places places_in_array(std::span<const Subscript> subscripts, int symbol) const;

  const Syntax& syntax;
  const Signature& signature;
  Graph& graph;
  mutable bool is_single = syntax.is_single;  // in the statement at hand
};

// With the kind and the shape of what it is assigned to.
Tensor as_inferred(const Tensor& value, const Inferred& type);

}  // namespace graft::formula
