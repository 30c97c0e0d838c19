// Runs the fits, once their arguments are checked. Many short fits each take one element of a formula, which keeps all
// its sums in registers. A long fit's samples are shared out, and each step takes three passes.
#pragma once

#include <optional>

#include "core/generated/fits.h"
#include "routines/fits/model.h"

namespace graft::routines {

struct FitProblem {
  FitModel model;
  Type real;
  Estimator estimator;
  Array data;
  int axes;
  std::optional<Array> weights;  // 1 / sigma
  std::vector<f64> bounds;       // two for each parameter
  i64 most_iterations;
  f64 tolerance, threshold;

  Dims fits_shape() const { return data.shape.range(0, data.rank() - axes); }
};

// `results` is (columns, fits), and `covariance` is (parameters, parameters, fits). There is at least one fit.
void solve_fits(const FitProblem& problem, const Array& results, const Array* covariance);

}  // namespace graft::routines
