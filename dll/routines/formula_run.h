// One run of a formula: its domain, its plan, its outputs and its passes.
#pragma once

#include <variant>
#include <vector>

#include "backend/formulas.h"
#include "formula/signature.h"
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

// Whether one value can take the other's place in an arranged run.
bool are_like_numbers(const Value& first, const Value& second);

// A formula keeps one between runs. While only its numbers change, and it needs no new array, a run skips the
// arranging.
class FormulaRun {
 public:
  enum class Mode { run, prepare };

  // `bound` and `made` are by symbol. `made` receives the arrays for outputs that are not bound.
  void execute(Context& context, const formula::Source& source, std::span<const Value> bound, std::span<Value> made,
               Mode mode);

  // Call this when any other binding changes.
  void forget_arrangement() { is_arranged_ = false; }

 private:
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
  std::vector<Array> temporaries_;             // copies of inputs, and then new outputs
  std::size_t first_made_ = 0;
  formula::Signature signature_;
  std::shared_ptr<const formula::Plan> plan_;
  std::vector<u64> setup_;
  std::vector<Sweep> sweeps_;
  bool is_arranged_ = false;
};

}  // namespace graft::routines
