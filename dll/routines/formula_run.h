// One run of a formula: its domain, its plan, its outputs and its passes.
#pragma once

#include <variant>
#include <vector>

#include "formula/signature.h"
#include "routines/array.h"

namespace graft::formula {
class Source;
struct Plan;
}  // namespace graft::formula

namespace graft::routines {

struct ComplexNumber {
  f64 real, imaginary;
};

// What a formula's name stands for.
using Value = std::variant<std::monostate, Array, i64, f64, ComplexNumber>;

// A formula keeps one between runs, so that a small run allocates little.
class FormulaRun {
 public:
  enum class Mode { run, prepare };

  // `bound` and `made` are by symbol. `made` receives the arrays for outputs that are not bound.
  void execute(Context& context, const formula::Source& source, std::span<const Value> bound, std::span<Value> made,
               Mode mode);

 private:
  void collect();
  void find_domain();
  void copy_overlapping_inputs();
  void choose_plan();
  void check_results() const;
  void compute_setup();

  const formula::Source* source_ = nullptr;
  std::span<const Value> bound_;
  Dims domain_;
  std::vector<const View*> inputs_, outputs_;  // by symbol
  std::vector<Array> temporaries_;
  formula::Signature signature_, planned_;
  std::shared_ptr<const formula::Plan> plan_;
  std::vector<u64> setup_;
};

}  // namespace graft::routines
