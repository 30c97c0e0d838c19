// Turns what is assigned to outputs into stores.
#pragma once

#include "formula/lower/expressions.h"
#include "formula/lower/scatter.h"

namespace graft::formula {

class Outputs {
 public:
  Outputs(const Workshop& work, const Types& types, Locals& locals, Expressions& expressions)
      : work_(work), types_(types), locals_(locals), expressions_(expressions) {}

  void assign(const Statement& statement);

  // After the last statement.
  void finish();

 private:
  void write_by_subscripts(const Statement& statement);
  void store(Plan::Output output, const Value& value, const Stage& stage);
  void warn_if_saturated(int symbol, const Tensor& value) const;

  const Workshop& work_;
  const Types& types_;
  Locals& locals_;
  Expressions& expressions_;
  std::map<int, Scatter> scatters_;
  std::set<int> reduced_;
};

}  // namespace graft::formula
