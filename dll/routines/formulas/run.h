// One run of a formula: its domain, its plan, its outputs and its passes.
#pragma once

#include <variant>
#include <vector>

#include "backend/formulas.h"
#include "formula/types/signature.h"
#include "routines/array.h"

namespace graft::formula {
class Source;
}  // namespace graft::formula

namespace graft::routines {

struct ComplexNumber {
  f64 real, imaginary;
};

// What a formula's name stands for.
using Value = std::variant<std::monostate, Array, i64, f64, ComplexNumber>;

// A formula keeps one between runs. Most runs differ from the last only in their numbers and addresses, and skip the
// arranging.
class FormulaRun {
 public:
  enum class Mode { run, prepare };

  // `bound` and `made` are by symbol. `made` receives the arrays for outputs that are not bound.
  void execute(Context& context, const formula::Source& source, std::span<const Value> bound, std::span<Value> made,
               Mode mode);

 private:
  // All of a binding that an arrangement depends on.
  struct Likeness {
    formula::BindingClass kind;
    View view;
  };

  bool is_still_arranged() const;
  void arrange(Context& context);
  void collect();
  void find_domain();
  void copy_overlapping_inputs();
  void choose_plan();
  void check_results() const;
  void compute_setup();
  void count_effort();

  const formula::Source* source_ = nullptr;
  std::span<const Value> bound_;
  Dims domain_;
  std::vector<const View*> inputs_, outputs_;  // by symbol
  std::vector<Array> copies_;                  // of inputs that overlap an output
  std::vector<Array> fresh_;                   // the outputs that are not bound
  formula::Signature signature_;
  std::shared_ptr<const formula::Plan> plan_;
  std::vector<u64> setup_;
  std::vector<Sweep> sweeps_;
  std::vector<Likeness> arranged_for_;  // by symbol; empty if the next run must arrange
};

}  // namespace graft::routines
