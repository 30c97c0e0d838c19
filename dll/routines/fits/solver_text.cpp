#include "routines/fits/solver_text.h"

#include <algorithm>

#include "core/text.h"
#include "routines/fits/parts/fit_algebra.graft.h"
#include "routines/fits/parts/fit_ending.graft.h"
#include "routines/fits/parts/fit_huber.graft.h"
#include "routines/fits/parts/fit_judge.graft.h"
#include "routines/fits/parts/fit_keep.graft.h"
#include "routines/fits/parts/fit_large_inverse.graft.h"
#include "routines/fits/parts/fit_large_search.graft.h"
#include "routines/fits/parts/fit_least_squares.graft.h"
#include "routines/fits/parts/fit_parts.graft.h"
#include "routines/fits/parts/fit_poisson.graft.h"
#include "routines/fits/parts/fit_rounds.graft.h"
#include "routines/fits/parts/fit_search.graft.h"
#include "routines/fits/parts/fit_step.graft.h"
#include "routines/fits/parts/fit_sums.graft.h"

namespace graft::routines {
namespace {

using Gap = std::pair<std::string_view, std::string_view>;

std::string filled_in(std::string_view part, std::initializer_list<Gap> gaps) {
  std::string whole(part);
  for (const auto& [gap, filling] : gaps) whole = replaced(std::move(whole), gap, filling);
  return whole;
}

int packed_place(int order, int i, int j) {
  const int row = std::min(i, j);
  return row * order - row * (row + 1) / 2 + std::max(i, j);
}

// Between vectors, whole matrices, and upper triangles that are packed row by row.
std::string matrix_functions(const SolverText& solver) {
  const int order = solver.parameters;
  const auto products = [=](int i) { return listed(order - i, [=](int j) { return text("a[{}]*b[{}]", i, i + j); }); };
  const std::string lines = text("fn products(a, b) {{ return [{}] }}\n", listed(order, products));
  if (solver.is_large()) return lines + "fn diagonal_of(a) { return a }\n";
  const auto packed_at = [=](int i, int j) { return text("a[{}]", packed_place(order, i, j)); };
  const auto row = [=](int i) {
    return text("[{}]", listed(order, [=](int j) { return i == j ? text("b[{}]", i) : packed_at(i, j); }));
  };
  return text("{}fn diagonal_of(a) {{ return [{}] }}\nfn with_diagonal(a, b) {{ return [{}] }}\n{}", lines,
              listed(order, [=](int i) { return packed_at(i, i); }), listed(order, row),
              filled_in(embedded::fit_algebra, {{"$size", text("{}", order)}, {"$last", text("{}", order - 1)}}));
}

std::string preamble_of(const SolverText& solver) {
  std::string lines = text("precision {}\n", name_of(solver.real));
  const auto define = [&](std::string_view name, auto value) {
    lines += text("let {} = {}\n", name, static_cast<int>(value));
  };
  define("parameters", solver.parameters);
  define("pairs", solver.pairs());
  define("is_large", solver.is_large());
  define("is_hopeful", solver.is_hopeful);
  define("kept_pairs", solver.kept_pairs());
  for (int row = 0; const char* name : fit_findings) define(text("{}_row", name), row++);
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
  return lines + matrix_functions(solver) + text("fn model({}) {{ return 0 }}\n", solver.model_inputs);
}

std::string sums_of(const SolverText& solver, std::initializer_list<Gap> walk) {
  const std::string parameters = listed(solver.parameters, [](int at) { return text("at[{}]", at); });
  return filled_in(filled_in(embedded::fit_sums, walk),
                   {{"$data", solver.data},
                    {"$weighted", solver.weight.empty() ? "" : " * " + solver.weight},
                    {"$model", text("{}(model({}{}))", name_of(solver.real), parameters, solver.knowns)}});
}

// A stated `max` keeps the loops over a large matrix's rows rolled.
std::string ending_of(const SolverText& solver) {
  constexpr std::string_view covariance = "covariance[k, :, fit] = deviations[k] * deviations * inverse[k, :$own]";
  constexpr std::string_view invert =
      "let inverse = inverted(with_diagonal(best_curvature * products(unit, unit), 1 + zeros(parameters)))";
  const bool is_large = solver.is_large();
  return filled_in(embedded::fit_ending, {{"$covariance", solver.has_covariance ? covariance : ""},
                                          {"$invert", is_large ? "" : invert},
                                          {"$own", is_large ? ", fit" : ""},
                                          {"$order", is_large ? "parameters max parameters" : "parameters"}});
}

std::string small_step() {
  return text("{}{}{}", embedded::fit_judge, embedded::fit_search,
              filled_in(embedded::fit_step,
                        {{"$curvature_times_taken", "(with_diagonal(best_curvature, best_squares) @ taken)"}}));
}

std::string kept_or_ended(const SolverText& solver) {
  return filled_in(embedded::fit_keep, {{"$ending", solver.is_large() ? "" : ending_of(solver)}});
}

std::string around_steps(const SolverText& solver, std::string_view steps) {
  const auto bounds = [&](std::string_view side) {
    return text("let {} = [{}]\n", side, listed(solver.parameters, [&](int at) { return text("{}{}", side, at); }));
  };
  return preamble_of(solver) + bounds("lower") + bounds("upper") + filled_in(embedded::fit_rounds, {{"$steps", steps}});
}

}  // namespace

std::string SolverText::whole_fits() const {
  const std::string offsets = listed(unrolled, [](int at) { return text("{}", at); });
  // With constant columns, the loop over runs must be unrolled too, or all the work would move out of it.
  const std::string column = spans_row ? "offsets[run + k]" : text("i16(run) * {} + offsets[k]", unrolled);
  // There are few samples, and i16 says so: their places then take 32 bits.
  const std::string sums = sums_of(*this, {{"$row", "i16(band)"},
                                           {"$columns", "i16(columns)"},
                                           {"$runs", spans_row ? "1" : "runs"},
                                           {"$column", column},
                                           {"$offsets", offsets},
                                           {"$and_inside", overshoots ? " and column < columns" : ""}});
  const std::string_view check =
      is_hopeful ? "if not isfinite(tally[0] + sum(diagonal_of(curvature))) { break }\n" : "";
  return around_steps(*this, text("for round in 0..rounds {{\n{}{}{}if status != running {{ break }}\n}}\n{}", sums,
                                  check, small_step(), kept_or_ended(*this)));
}

std::string SolverText::partial_sums() const {
  const std::string sums = sums_of(*this, {{"$row", "part // column_parts + band * row_parts"},
                                           {"$columns", "columns"},
                                           {"$column", "part % column_parts + run * column_parts + offsets[k]"},
                                           {"$runs", "runs"},
                                           {"$offsets", "0"},
                                           {"$and_inside", " and row < rows and column < columns"}});
  return preamble_of(*this) + filled_in(embedded::fit_parts, {{"$sums", sums}});
}

// A large fit is judged twice: first only to set up the search, and then with its results.
std::vector<std::string> SolverText::step_from_totals() const {
  const std::string totals = "let tally = total_tally[:, fit]\nlet gradient = total_gradient[:, fit]\nlet curvature = ";
  if (!is_large())
    return {around_steps(*this, totals + "total_curvature[:, fit]\n" + small_step() + kept_or_ended(*this))};
  const auto diagonal = [&](int i) { return text("total_curvature[{}, fit]", packed_place(parameters, i, i)); };
  const std::string judged = text("{}[{}]\n{}", totals, listed(parameters, diagonal), embedded::fit_judge);
  const std::string system =
      "units[:, fit] = unit; sides[:, fit] = side; metrics[:, fit] = metric\n"
      "findings[is_better_row, fit] = is_better; findings[radius_row, fit] = radius\n";
  const std::string found =
      "let step = steps[:, fit]; let length = findings[length_row, fit]\n"
      "let decrement = findings[decrement_row, fit]; let damping = findings[damping_row, fit]\n";
  const std::string product =
      "fn times(a, v, fit) { let all = 0 * v; for k in 0..size(v, 0) max size(v, 0) { all += a[k, :, fit] * v[k] }; "
      "return all }\n";
  const std::string step = filled_in(embedded::fit_step, {{"$curvature_times_taken", "times(matrix, taken, fit)"}});
  return {around_steps(*this, judged + system), preamble_of(*this) + std::string(embedded::fit_large_search),
          product + around_steps(*this, judged + found + step + kept_or_ended(*this))};
}

std::vector<std::string> SolverText::ending() const {
  if (!is_large()) return {};
  const std::string kept =
      "over fit in 0..size(results, 1)\n"
      "let status = i32(results[status_column, fit]); let iterations = i32(results[iterations_column, fit])\n"
      "let best = kept_best[:, fit]; let best_tally = kept_tally[:, fit]; let best_curvature = kept_curvature[:, "
      "fit]\n";
  return {preamble_of(*this) + std::string(embedded::fit_large_inverse),
          preamble_of(*this) + kept + ending_of(*this) + "results[status_column, fit] = status"};
}

}  // namespace graft::routines
