#pragma once

#include "backend/context.h"
#include "backend/fft_plan.h"
#include "core/lru_cache.h"
#include "core/view.h"

namespace graft {

inline constexpr i64 longest_fft = i64{1} << 30;

// A transform of every line along one axis. The views have one precision, and differ in size only on that axis: the
// input is cut or padded with zeros, and the output takes the first results. A real output makes the input a half
// spectrum. They are the same elements or do not overlap.
struct FftJob {
  View in;
  View out;
  int axis = 0;
  i64 length = 1;
  bool inverse = false;
  f64 scale = 1;
};

// Plans transforms for either back end, which has only to run its passes.
class Fft : public Family {
 public:
  explicit Fft(Context& context) : context_(context) {}

  void transform(const FftJob& job);
  void trim() override;

  // Takes all the memory that the transform will need, and writes nothing.
  void rehearse(const FftJob& job);

 protected:
  // For a transform of so many lines. `across` says that they lie nearer to each other than the values of one line do.
  virtual FftLimits limits(bool wide, bool across, i64 lines) const = 0;
  virtual void prepare(const FftPass& /*pass*/) {}
  virtual void run(const FftPass& pass) = 0;

 private:
  using Action = void (Fft::*)(const FftPass&);

  void perform(const FftJob& job, Action action);
  std::shared_ptr<FftPlan> plan_for(const FftPlan::Key& key);
  void run_in_pieces(const FftPlan& plan, const FftJob& job, Action action);
  void run_plan(const FftPlan& plan, const FftJob& job, Action action);

  Context& context_;
  LruCache<FftPlan::Key, FftPlan> plans_{64};
  LruCache<FftPlan::Key, FftPlan> large_plans_{4};
};

}  // namespace graft
