// A fit's model: which of a formula's names are parameters, and what the others stand for.
#pragma once

#include <string>
#include <vector>

#include "routines/formulas/formula.h"

namespace graft::routines {

struct ModelInput {
  std::string name;
  Value value;  // of a parameter, its start
  int symbol = -1;
  bool is_table = false;  // the model subscripts or samples it, so it does not broadcast against the data
  Type type = Type::f32;  // in which the model reads it, if it is an array
};

struct FitModel {
  // Fails on a missing or unused name, and on any error in the model's text or types.
  FitModel(const Snapshot& formula, std::string_view parameter_names, Type real);

  const formula::Source& source;
  std::vector<ModelInput> parameters, knowns;
};

}  // namespace graft::routines
