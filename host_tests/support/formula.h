#pragma once

#include <variant>

#include "support/rig.h"

struct Binding {
  Binding(const char* name, graft_array array) : name(name), value(array) {}
  Binding(const char* name, f64 number) : name(name), value(number) {}
  Binding(const char* name, int integer) : name(name), value(i64{integer}) {}
  Binding(const char* name, i64 integer) : name(name), value(integer) {}

  const char* name;
  std::variant<graft_array, f64, i64> value;
};
using Bindings = std::vector<Binding>;

// Creates and binds a formula. The first failure is returned.
graft_status make_formula(const Rig& rig, const std::string& text, const Bindings& bindings, graft_formula* formula);
graft_status try_formula(const Rig& rig, const std::string& text, const Bindings& bindings);

// These must succeed.
graft_formula run(const Rig& rig, const std::string& text, const Bindings& bindings);
graft_array output(graft_formula formula, const char* name = "out");

template <class T>
std::vector<T> evaluate(const Rig& rig, const std::string& text, const Bindings& bindings = {}) {
  INFO(text);
  return values_of<T>(output(run(rig, text, bindings)));
}

// 0, 1, 2, ...
template <class T>
std::vector<T> ramp(i64 count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<T>(at);
  return values;
}
