#pragma once

#include <complex>
#include <vector>

#include "backend/context.h"
#include "backend/fft_pass.h"
#include "core/function_ref.h"
#include "core/view.h"

namespace graft {

// The prime factors, largest first.
std::vector<i64> prime_factors(i64 number);

using TableEntry = FunctionRef<std::complex<f64>(i64)>;

// A table of entry(0), entry(1)... in the context's memory, as c128 if `wide` and otherwise as c64.
Buffer make_table(Context& context, i64 count, bool wide, TableEntry entry);

// The largest radices that suit a back end.
struct FftLimits {
  i64 single;  // if one pass does all
  i64 part;    // if several are needed

  auto operator<=>(const FftLimits&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The passes that transform one length, without their arrays, and the tables that they read.
class FftPlan {
 public:
  struct Key {
    i64 length;
    bool wide;
    FftLimits limits;

    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  // Runs the passes that a plan has so far on one packed line, in place.
  using Runner = FunctionRef<void(const FftPlan&, const View&)>;

  FftPlan(Context& context, const Key& key, Runner run);

  const std::vector<FftPass>& passes() const { return passes_; }

  // The length of the lines between passes.
  i64 span() const { return span_; }

 private:
  void add_passes(Context& context, const Key& key);
  void add_chirps(Context& context, const Key& key, Runner run);

  i64 span_;
  std::vector<FftPass> passes_;
  Buffer roots_, chirp_, filter_;
};

}  // namespace graft
