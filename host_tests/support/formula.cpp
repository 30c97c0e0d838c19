#include "support/formula.h"

graft_status make_formula(const Rig& rig, const std::string& text, const Bindings& bindings, graft_formula* formula) {
  graft_status status = graft_formula_create(rig.context(), text.c_str(), formula);
  for (const auto& [name, value] : bindings) {
    if (status != GRAFT_OK) break;
    if (const auto* array = std::get_if<graft_array>(&value)) status = graft_formula_set_array(*formula, name, *array);
    if (const auto* number = std::get_if<f64>(&value)) status = graft_formula_set_number(*formula, name, *number);
    if (const auto* integer = std::get_if<i64>(&value)) status = graft_formula_set_integer(*formula, name, *integer);
  }
  return status;
}

graft_status try_formula(const Rig& rig, const std::string& text, const Bindings& bindings) {
  graft_formula formula = nullptr;
  const graft_status status = make_formula(rig, text, bindings, &formula);
  return status == GRAFT_OK ? graft_formula_run(formula) : status;
}

graft_formula run(const Rig& rig, const std::string& text, const Bindings& bindings) {
  graft_formula formula = nullptr;
  OK(make_formula(rig, text, bindings, &formula));
  OK(graft_formula_run(formula));
  return formula;
}

graft_array output(graft_formula formula, const char* name) {
  graft_array array = nullptr;
  OK(graft_formula_get_array(formula, name, &array));
  return array;
}
