// One run of a formula: its domain, its plan, its outputs and its passes.
#pragma once

#include <vector>

#include "routines/formulas/bindings.h"
#include "routines/formulas/temporaries.h"

namespace graft::formula {
class Source;
}  // namespace graft::formula

namespace graft::routines {

// A formula keeps one between runs. Most runs differ from the last only in their numbers and addresses, and skip the
// arranging.
class FormulaRun {
 public:
  // To replay is to run into the arrays that `made` holds. From one replay to the next, arrays overlap in the same way.
  enum class Mode { run, prepare, plan, replay };

  // `bound` and `made` are by symbol. `made` receives the arrays for outputs that are not bound.
  void execute(Context& context, const formula::Source& source, std::span<const Value> bound, std::span<Value> made,
               Mode mode);

  // Of the last call; null before the first.
  const std::shared_ptr<const formula::Plan>& plan() const { return plan_; }
  const Dims& domain() const { return domain_; }
  std::span<const BoundPass> passes() const { return passes_; }

 private:
  // All of a binding that an arrangement depends on.
  struct ArrangedFor {
    formula::BindingClass number;
    std::optional<View> array;
  };

  bool is_still_arranged() const;
  bool renew(Context& context);
  void arrange(Context& context);
  void collect();
  Dims named_domain() const;
  void copy_overlapping_inputs();
  void choose_plan(bool long_loops);
  void compute_setup();
  bool has_long_loops() const;
  void bind_passes(Context& context);
  void count_work();
  void run_passes(Context& context);

  const formula::Source* source_ = nullptr;
  std::span<const Value> bound_, placed_;
  Dims domain_;
  std::vector<const View*> arrays_;            // by symbol: as they are bound
  std::vector<const View*> inputs_, outputs_;  // by symbol, and then the temporaries
  std::vector<Array> copies_;                  // of inputs that overlap an output
  std::vector<int> fresh_symbols_;
  std::vector<Array> fresh_;  // the outputs that are not bound
  Temporaries temporaries_;
  formula::Signature signature_;
  std::shared_ptr<const formula::Plan> plan_;
  std::vector<u64> setup_;
  i64 limb_bits_ = 62;
  std::vector<BoundPass> passes_;
  std::vector<ArrangedFor> arranged_for_;  // by symbol; empty if the next run must arrange
};

}  // namespace graft::routines
