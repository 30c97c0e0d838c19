// Joins the formulas in parts/ into those that solve one kind of fit.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/generated/fits.h"
#include "core/type.h"

namespace graft::routines {

// The status of a fit that has not ended.
inline constexpr int fit_is_running = -1;

inline constexpr int most_parameters_in_registers = 10;

// Between the formulas of a large fit's step.
inline constexpr std::array fit_findings{"is_better", "radius", "length", "decrement", "damping"};

struct SolverText {
  // Both of these call `model`. With the first, each element takes `rounds` steps of one fit.
  std::string whole_fits() const;
  std::string partial_sums() const;

  // The formulas that take one step of each fit, from the totals of its partial sums.
  std::vector<std::string> step_from_totals() const;

  // The formulas that give the results, after the last step, if the steps themselves do not.
  std::vector<std::string> ending() const;

  // If so, each fit's matrices lie in memory.
  bool is_large() const { return parameters > most_parameters_in_registers; }
  int tallies() const { return estimator == Estimator::huber ? 6 : 3; }
  int pairs() const { return parameters * (parameters + 1) / 2; }
  int kept_pairs() const { return is_large() ? parameters : pairs(); }

  Type real;
  Estimator estimator;
  int parameters;
  bool has_covariance;

  // The columns that a whole fit takes in one round of its loop; whether that is all of a row; and whether the last
  // round goes past the row's end.
  int unrolled = 1;
  bool spans_row = false, overshoots = false;

  // If so, the sums look for no missing sample and no overflow, and a fit that meets one waits for the next launch.
  bool is_hopeful = false;

  std::string data = {};          // its name
  std::string model_inputs = {};  // the parameters' names, and then the known ones

  // Expressions of `fit`, `row` and `column`. Each known one follows a comma; with no sigma there is no weight.
  std::string weight = {}, knowns = {};
};

// "f(0), f(1), ..."
template <class Item>
std::string listed(int count, Item item) {
  std::string list;
  for (int at = 0; at < count; ++at) list += (at == 0 ? "" : ", ") + item(at);
  return list;
}

}  // namespace graft::routines
