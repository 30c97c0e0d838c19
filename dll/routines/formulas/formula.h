#pragma once

#include <initializer_list>
#include <mutex>

#include "routines/formulas/run.h"
#include "routines/formulas/snapshot.h"

namespace graft::routines {

struct Binding {
  Binding(std::string_view name, const Array& array) : name(name), value(array) {}
  Binding(std::string_view name, f64 number) : name(name), value(number) {}
  Binding(std::string_view name, std::integral auto integer) : name(name), value(static_cast<i64>(integer)) {}

  std::string_view name;
  Value value;
};

namespace pipelines {
class Recording;
struct Step;
}  // namespace pipelines

class Formula {
 public:
  Formula(Context& context, std::string_view text, std::initializer_list<Binding> bindings = {});

  Context& context() const { return *context_; }
  Snapshot snapshot() const;
  std::string input_names() const;
  std::string output_names() const;

  void set(std::string_view name, Value value);
  void set_array(std::string_view name, const Array* array) { set(name, array ? Value(*array) : Value()); }
  void set_integer(std::string_view name, i64 value) { set(name, value); }
  void set_number(std::string_view name, f64 value) { set(name, value); }
  void set_complex(std::string_view name, f64 real, f64 imaginary) { set(name, ComplexNumber{real, imaginary}); }
  void set_parameter(std::string_view name, i32 index, f64 value);

  void prepare();
  void run();
  std::string warnings() const;
  std::string explain();
  Array get_array(std::string_view name) const;
  Array apply(std::span<const Array> inputs, const Array* out);

 private:
  int find(std::string_view name) const;
  void run_locked();
  pipelines::Step as_step(pipelines::Recording& recording) const;

  std::shared_ptr<Context> context_;
  std::shared_ptr<const formula::Source> source_;
  mutable std::mutex mutex_;  // so that a host which shares a formula between threads gets no crash
  std::vector<Value> bound_;  // by name
  std::vector<Value> made_;   // by the last run, for outputs that are not bound
  FormulaRun run_;

  struct Varied {
    int symbol, index;
    u64 recording;
  };
  std::vector<Varied> parameters_;
};

inline std::shared_ptr<Formula> formula_create(Context& context, std::string_view text) {
  return std::make_shared<Formula>(context, text);
}

// Runs a formula of one output, into `out` or a new array, on the context of its arrays. Parsing and compiling are
// cached by the text, so pass numbers as bindings: evaluate("a * gain", {{"a", a}, {"gain", 1.5}}, out).
// For several outputs, use a Formula.
Array evaluate(std::string_view text, std::initializer_list<Binding> bindings, const Array* out = nullptr);

}  // namespace graft::routines
