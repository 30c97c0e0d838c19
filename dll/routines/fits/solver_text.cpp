#include "routines/fits/solver_text.h"

#include <algorithm>

#include "core/text.h"
#include "routines/fits/parts/fit_algebra.graft.h"
#include "routines/fits/parts/fit_ending.graft.h"
#include "routines/fits/parts/fit_huber.graft.h"
#include "routines/fits/parts/fit_least_squares.graft.h"
#include "routines/fits/parts/fit_parts.graft.h"
#include "routines/fits/parts/fit_poisson.graft.h"
#include "routines/fits/parts/fit_rounds.graft.h"
#include "routines/fits/parts/fit_step.graft.h"
#include "routines/fits/parts/fit_sums.graft.h"

namespace graft::routines {
namespace {

using Gap = std::pair<std::string_view, std::string_view>;

std::string filled_in(std::string_view part, std::initializer_list<Gap> gaps) {
  std::string whole(part);
  for (const auto& [gap, filling] : gaps) {
    for (std::size_t at = 0; (at = whole.find(gap, at)) != std::string::npos; at += filling.size())
      whole.replace(at, gap.size(), filling);
  }
  return whole;
}

// Between vectors, whole matrices, and upper triangles that are packed row by row.
std::string triangle_functions(int order) {
  const auto packed_at = [=](int i, int j) {
    const int row = std::min(i, j);
    return text("a[{}]", row * order - row * (row + 1) / 2 + std::max(i, j));
  };
  const auto products = [=](int i) { return listed(order - i, [=](int j) { return text("a[{}]*b[{}]", i, i + j); }); };
  const auto row = [=](int i) {
    return text("[{}]", listed(order, [=](int j) { return i == j ? text("b[{}]", i) : packed_at(i, j); }));
  };
  return text(
      "fn products(a, b) {{ return [{}] }}\nfn diagonal_of(a) {{ return [{}] }}\n"
      "fn with_diagonal(a, b) {{ return [{}] }}\n",
      listed(order, products), listed(order, [=](int i) { return packed_at(i, i); }), listed(order, row));
}

std::string preamble_of(const SolverText& solver) {
  std::string lines = text("precision {}\n", name_of(solver.real));
  const auto define = [&](std::string_view name, auto value) {
    lines += text("let {} = {}\n", name, static_cast<int>(value));
  };
  define("parameters", solver.parameters);
  define("pairs", solver.pairs());
  define("tallies", solver.tallies());
  define("has_sigma", !solver.weight.empty());
  define("running", fit_is_running);
  define("converged", FitStatus::converged);
  define("unfinished", FitStatus::iterations);
  define("singular", FitStatus::singular);
  define("not_finite", FitStatus::not_finite);
  define("too_few_samples", FitStatus::too_few_samples);
  define("status_column", FitColumn::status);
  define("iterations_column", FitColumn::iterations);
  define("cost_column", FitColumn::cost);
  define("first_parameter", FitColumn::parameters);
  lines += solver.real == Type::f32 ? "let epsilon = 2.0**-23; let tiny = 1e-36\n"
                                    : "let epsilon = 2.0**-52; let tiny = 1e-300\n";
  lines += "let infinity = 1.0 / 0.0; let unknown = 0.0 / 0.0\n";
  lines += solver.estimator == Estimator::poisson ? embedded::fit_poisson
           : solver.estimator == Estimator::huber ? embedded::fit_huber
                                                  : embedded::fit_least_squares;
  const int order = solver.parameters;
  lines += filled_in(embedded::fit_algebra,
                     {{"$order", order > most_parameters_in_registers ? text("{0} max {0}", order) : text("{}", order)},
                      {"$last", text("{}", order - 1)}});
  return lines + triangle_functions(order) + text("fn model({}) {{ return 0 }}\n", solver.model_inputs);
}

std::string sums_of(const SolverText& solver, std::initializer_list<Gap> walk) {
  const std::string parameters = listed(solver.parameters, [](int at) { return text("at[{}]", at); });
  return filled_in(filled_in(embedded::fit_sums, walk),
                   {{"$weighted", solver.weight.empty() ? "" : " * " + solver.weight},
                    {"$model", text("{}(model({}{}))", name_of(solver.real), parameters, solver.knowns)}});
}

std::string around_steps(const SolverText& solver, std::string_view steps) {
  const auto bounds = [&](std::string_view side) {
    return text("let {} = [{}]\n", side, listed(solver.parameters, [&](int at) { return text("{}{}", side, at); }));
  };
  constexpr std::string_view covariance = "covariance[k, :, fit] = deviations[k] * deviations * inverse[k, :]";
  return preamble_of(solver) + bounds("lower") + bounds("upper") +
         filled_in(embedded::fit_rounds, {{"$steps", steps},
                                          {"$ending", embedded::fit_ending},
                                          {"$covariance", solver.has_covariance ? covariance : ""}});
}

}  // namespace

std::string SolverText::whole_fits() const {
  const std::string offsets = listed(unrolled, [](int at) { return text("{}", at); });
  // With constant columns, the loop over runs must be unrolled too, or all the work would move out of it.
  const std::string column = spans_row ? "offsets[run + k]" : text("run * {} + offsets[k]", unrolled);
  const std::string sums = sums_of(*this, {{"$row", "band"},
                                           {"$runs", spans_row ? "1" : "runs"},
                                           {"$column", column},
                                           {"$offsets", offsets},
                                           {"$and_inside", overshoots ? " and column < columns" : ""}});
  return around_steps(
      *this, text("for round in 0..rounds {{\n{}{}if status != running {{ break }}\n}}", sums, embedded::fit_step));
}

std::string SolverText::partial_sums() const {
  const std::string sums = sums_of(*this, {{"$row", "part // column_parts + band * row_parts"},
                                           {"$column", "part % column_parts + run * column_parts + offsets[k]"},
                                           {"$runs", "runs"},
                                           {"$offsets", "0"},
                                           {"$and_inside", " and row < rows and column < columns"}});
  return preamble_of(*this) + filled_in(embedded::fit_parts, {{"$sums", sums}});
}

std::string SolverText::step_from_totals() const {
  return around_steps(*this, text("let tally = total_tally[:, fit]\nlet gradient = total_gradient[:, fit]\n"
                                  "let curvature = total_curvature[:, fit]\n{}",
                                  embedded::fit_step));
}

}  // namespace graft::routines
