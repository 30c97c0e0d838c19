// Robust fits, after P. Rousseeuw: the curve through a few points with the least median distance, and then least
// squares over the points that lie near it. A curve's formula defines four functions:
//
//   through(points)        the curve through the fewest points that fix it, or one that is not finite
//   terms(curve, point)    the signed distance, 1, and whatever else `improved` needs
//   improved(curve, sums)  a better curve, from the sums of the products of the kept points' terms
//   described(curve, rms)  the row of the result
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/formulas/formula.h"
#include "routines/gauging/curve_circle.graft.h"
#include "routines/gauging/curve_distances.graft.h"
#include "routines/gauging/curve_ellipse.graft.h"
#include "routines/gauging/curve_line.graft.h"
#include "routines/gauging/curve_trials.graft.h"
#include "routines/gauging/planes.h"
#include "routines/generated/gauging.h"
#include "routines/generated/linalg.h"
#include "routines/generated/scans.h"
#include "routines/generated/sorts.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"

namespace graft::routines {
namespace {

struct Curve {
  std::string_view functions;
  i64 needed;  // points that fix it
  i64 parameters, terms, columns;
  i64 trials;  // so that with 40% of outliers, all fail less than once in 10,000 fits
  int steps;   // of least squares, for each choice of the points to keep
};

constexpr Curve line_curve{embedded::curve_line, 2, 4, 4, 4, 32, 1};
constexpr Curve circle_curve{embedded::curve_circle, 3, 3, 4, 4, 64, 2};
constexpr Curve ellipse_curve{embedded::curve_ellipse, 5, 5, 7, 6, 160, 4};

constexpr i64 sampled_points = 256;
constexpr i64 distances_at_once = 1 << 21;

class CurveFit {
 public:
  // The points are (fits, points, 2 or 3).
  CurveFit(const Curve& curve, const Array& points)
      : curve_(curve), points_(points.context(), Type::f64, points.shape.with(2, 2)), counts_(points) {
    const auto column = [&](i64 index) { return points.with(points.selected(2, index)); };
    const Array valid = evaluate("isfinite(y) && isfinite(x)", {{"y", column(0)}, {"x", column(1)}});
    const Array ranks = cumulative_sum(valid, 1);
    counts_ = ranks.with(ranks.selected(1, ranks.shape[1] - 1));
    array_fill(points_, NAN);
    evaluate(
        "over b in 0..size(given, 0), n in 0..size(given, 1), k in 0..2\n"
        "if valid[b, n] { points[b, ranks[b, n] - 1, k] = given[b, n, k] }",
        {{"given", points}, {"valid", valid}, {"ranks", ranks}}, &points_);
  }

  void fit(const Array& rows) const {
    const Binding unknown{"unknown", f64{NAN}};
    const Array trials = make({curve_.trials, curve_.parameters});
    run(embedded::curve_trials, {{"points", points_}, {"counts", counts_}, {"needed", curve_.needed}, unknown}, trials);
    Array curves = make({1, curve_.parameters});
    evaluate("curves[b, t, k] = trials[b, best[b], k]",
             {{"trials", trials},
              {"best", evaluate("argmin(fmin(limits, 1e300), axis=1)", {{"limits", limits_of(trials)}})}},
             &curves);
    for (int round = 0;; ++round) {
      const Array limits = limits_of(curves);
      for (int step = 0; step < curve_.steps; ++step) {
        const Binding sums{"sums", sums_of(curves, limits)}, old{"old", curves};
        curves =
            run("curves[b, t, :] = improved(old[b, t, :], sums[b, :, :])", {old, sums}, make({1, curve_.parameters}));
      }
      if (round < 2) continue;
      run("let row = described(curves[b, 0, :], sqrt(sums[b, 0, 0] / sums[b, 1, 1]))\n"
          "rows[b, :] = where(isfinite(sum(row)) && sums[b, 1, 1] >= needed, row, unknown)",
          {{"curves", curves}, {"sums", sums_of(curves, limits)}, {"needed", curve_.needed}, unknown}, rows);
      return;
    }
  }

 private:
  Array make(const Dims& each) const { return {points_.context(), Type::f64, {points_.shape[0], each[0], each[1]}}; }

  Array run(std::string_view statements, std::initializer_list<Binding> bindings, const Array& out) const {
    return evaluate(std::string(curve_.functions).append(statements), bindings, &out);
  }

  // For each curve, the distance past which a point is an outlier: 3.5 deviations by the median, more where the points
  // are few, and never less than rounding.
  Array limits_of(const Array& curves) const {
    const Array distances = make({curves.shape[1], std::min(points_.shape[1], sampled_points)});
    run(embedded::curve_distances,
        {{"points", points_}, {"counts", counts_}, {"curves", curves}, {"unknown", f64{NAN}}}, distances);
    const Array limits(points_.context(), Type::f64, curves.shape.without(2));
    return evaluate(
        "let taken = min(counts[b], size(sorted, 2))\n"
        "let median = sorted[b, t, (taken + needed + 1) // 2 - 1]\n"
        "limits[b, t] = 5.2 * (1 + 5 / max(taken - needed, 1)) * median + 1e-11 * sum(abs(curves[b, t, :]))",
        {{"sorted", sort(distances, 2, false)}, {"counts", counts_}, {"needed", curve_.needed}, {"curves", curves}},
        &limits);
  }

  Array sums_of(const Array& curves, const Array& limits) const {
    const Array kept =
        run("let own = terms(curves[b, 0, :], points[b, n, :])\n"
            "kept[b, n, :] = where(abs(own[0]) <= limits[b, 0], own, 0)",
            {{"curves", curves}, {"points", points_}, {"limits", limits}}, make({points_.shape[1], curve_.terms}));
    return matmul(kept.with(kept.moved(1, 2)), kept);
  }

  Curve curve_;
  Array points_;  // with the finite ones first
  Array counts_;  // of those
};

Array fit_curves(const Curve& curve, const Array& given, const Array* out) {
  if (given.rank() < 2 || (given.shape.back() != 2 && given.shape.back() != 3)) {
    fail(Status::shape, "points has shape {}, but must be (..., points, 2), or rows of edges with 3 columns",
         to_text(given.shape));
  }
  check_real(given, "points");
  const int last = given.rank() - 1;
  const Array points = last > 1 && given.shape[last - 1] == 1 ? given.with(given.selected(last - 1, 0)) : given;
  const Dims leading = points.shape.range(0, points.rank() - 2);
  Dims shape = leading;
  shape.push_back(curve.columns);
  const Result result(given.context(), out, Type::f64, shape, {&given});
  const i64 fits = leading.product(), count = points.shape[points.rank() - 2];
  if (fits == 0 || count < curve.needed) {
    array_fill(result.target(), NAN);
    return result.finish();
  }
  const Array all = reshaped(points, {fits, count, points.shape.back()});
  const Array rows = reshaped(result.target(), {fits, curve.columns});
  const i64 step = ceil_div(distances_at_once, curve.trials * std::min(count, sampled_points) + count);
  for (i64 first = 0; first < fits; first += step) {
    const i64 some = std::min(step, fits - first);
    CurveFit(curve, part(all, 0, first, some)).fit(part(rows, 0, first, some));
  }
  return result.finish();
}

}  // namespace

Array fit_line(const Array& points, const Array* out) { return fit_curves(line_curve, points, out); }
Array fit_circle(const Array& points, const Array* out) { return fit_curves(circle_curve, points, out); }
Array fit_ellipse(const Array& points, const Array* out) { return fit_curves(ellipse_curve, points, out); }

}  // namespace graft::routines
