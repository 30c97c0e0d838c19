// Turns a statement's expressions into instructions.
#pragma once

#include "formula/functions/reductions.h"
#include "formula/lower/locals.h"

namespace graft::formula {

class Expressions {
 public:
  Expressions(const Workshop& work, Locals& locals) : work_(work), locals_(locals), values_(work.syntax.nodes.size()) {}

  void evaluate(const Statement& statement);
  const Tensor& value(int node) const { return values_[node]; }
  std::vector<Subscript> subscripts(const std::vector<int>& nodes) const;

  // What an assignment leaves in its target, with `+=` and its like carried out. Not for a scatter.
  Tensor assigned_by(const Statement& statement);

  // Of a reduction over the domain; else null.
  const Reduced* reduced(int node) const { return reduced_.contains(node) ? &reduced_.at(node) : nullptr; }

 private:
  Tensor value_of(const Statement& statement, int at);
  Tensor part_of_name(int symbol, const std::vector<int>& subscripts);
  Tensor sampled(const Node& node);
  Tensor fetched(int symbol, const std::vector<int>& subscripts);
  Tensor stored(const Node& node) const;
  Tensor size(const Node& node) const;
  Tensor reduction(const Statement& statement, int at);
  Value kept(const Value& value, int stage) const;
  Tensor derivative(const Node& node);

  const Workshop& work_;
  Locals& locals_;
  std::vector<Tensor> values_;  // by node
  std::map<int, Reduced> reduced_;
  i64 items_ = 0;
};

}  // namespace graft::formula
