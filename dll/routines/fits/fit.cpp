#include "core/error.h"
#include "core/overlap.h"
#include "routines/arrays.h"
#include "routines/fits/fits.h"
#include "routines/fits/solver.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i32 iteration_limit = 100'000;
constexpr f64 unbounded = std::numeric_limits<f64>::infinity();

void check_broadcast(const Array& array, std::string_view name, const Dims& shape, std::string_view other) {
  if (broadcast_shapes(array.shape, shape) == shape) return;
  fail(Status::shape, "{} has shape {}, which does not broadcast to {}, the shape of {}", name, to_text(array.shape),
       to_text(shape), other);
}

std::vector<f64> checked_bounds(const FitModel& model, std::span<const f64> bounds) {
  if (!bounds.empty() && bounds.size() != 2 * model.parameters.size()) {
    fail(Status::argument, "bounds has {} values, but must have none, or two for each of the {} parameters",
         bounds.size(), model.parameters.size());
  }
  std::vector<f64> all;
  for (const ModelInput& parameter : model.parameters) {
    const f64 low = bounds.empty() ? -unbounded : bounds[all.size()];
    const f64 high = bounds.empty() ? unbounded : bounds[all.size() + 1];
    if (!(low < high)) {
      fail(Status::argument,
           "the bounds of {} are {} and {}, but the first must be the lower; to fix it, make it known", parameter.name,
           low, high);
    }
    all.insert(all.end(), {low, high});
  }
  return all;
}

std::optional<Array> weights_of(const Array* sigma, const FitProblem& problem) {
  if (!sigma) return std::nullopt;
  if (problem.estimator == Estimator::poisson)
    fail(Status::argument, "sigma is given, but a Poisson fit takes each sample's variance from the model");
  if (is_complex(sigma->type)) fail(Status::type, "sigma is {}, but must be real", name_of(sigma->type));
  check_broadcast(*sigma, "sigma", problem.data.shape, "data");
  const Array weights(sigma->context(), problem.real, sigma->shape);
  return evaluate(text("1 / where(sigma > 0, {}(sigma), 0)", name_of(problem.real)), {{"sigma", *sigma}}, &weights);
}

// An output with its fits along one last axis: a view of the caller's array where that is safe, or else a new one.
class FitOutput {
 public:
  FitOutput(const Array& wanted, Dims each, const FitProblem& problem, const std::vector<Array>& inputs)
      : wanted_(wanted), target_(wanted) {
    each.insert(0, problem.fits_shape().product());
    const std::optional<View> flat = wanted.reshaped(each);
    is_direct_ = flat && wanted.type == problem.real &&
                 std::ranges::none_of(inputs, [&](const Array& input) { return overlaps(input, wanted); });
    target_ = is_direct_ ? wanted.with(*flat) : Array(wanted.context(), problem.real, each);
  }

  Array target() const { return target_.with(target_.moved(0, target_.rank() - 1)); }

  void finish() const {
    if (!is_direct_) copy(array_reshape(target_, wanted_.shape), wanted_);
  }

 private:
  Array wanted_, target_;
  bool is_direct_ = false;
};

// Returns all the arrays that the fits read.
std::vector<Array> checked_inputs(const FitProblem& problem) {
  std::vector<Array> inputs{problem.data};
  for (const ModelInput& parameter : problem.model.parameters) {
    if (const Array* start = std::get_if<Array>(&parameter.value))
      check_broadcast(inputs.emplace_back(*start), "the start of " + parameter.name, problem.fits_shape(), "the fits");
  }
  for (const ModelInput& known : problem.model.knowns) {
    const Array* array = std::get_if<Array>(&known.value);
    if (array) inputs.push_back(*array);
    if (array && !known.is_table) check_broadcast(*array, known.name, problem.data.shape, "data");
  }
  return inputs;
}

}  // namespace

Array fit(const Snapshot& model, const Array& data, std::string_view parameters, i32 axes, Estimator estimator,
          const Array* sigma, std::span<const f64> bounds, i32 max_iterations, f64 tolerance, f64 threshold,
          const Array* covariance, const Array* out) {
  if (is_complex(data.type))
    fail(Status::type, "data is {}, but must be real: fit its parts as one more axis", name_of(data.type));
  if (axes < 1 || axes > data.rank())
    fail(Status::shape, "axes is {}, but must be from 1 to the rank of data, which is {}", axes, data.rank());
  if (max_iterations < 0 || max_iterations > iteration_limit)
    fail(Status::argument, "max_iterations is {}, but must be from 1 to {}", max_iterations, iteration_limit);
  if (!(tolerance >= 0 && tolerance <= 1))
    fail(Status::argument, "tolerance is {}, but must be a share of a standard error, at most 1", tolerance);
  if (estimator == Estimator::huber && !(threshold > 0 && threshold < unbounded))
    fail(Status::argument, "threshold is {}, but must be positive and finite", threshold);

  const bool is_double = data.type == Type::f64;
  const Type real = is_double ? Type::f64 : Type::f32;
  FitProblem problem{
      {model, parameters, real}, real, estimator, data, axes, {}, {}, max_iterations, tolerance, threshold};
  if (max_iterations == 0) problem.most_iterations = is_double ? 2000 : 200;
  if (tolerance == 0) problem.tolerance = is_double ? 1e-8 : 3e-3;
  problem.bounds = checked_bounds(problem.model, bounds);
  const std::vector<Array> inputs = checked_inputs(problem);

  const i64 count = std::ssize(problem.model.parameters), columns = static_cast<i64>(FitColumn::parameters) + 2 * count;
  Dims shape = problem.fits_shape();
  shape.push_back(columns);
  check_out(out, real, shape);
  if (covariance) {
    Dims matrices = shape.with(shape.size() - 1, count);
    matrices.push_back(count);
    check_out(covariance, real, matrices, "covariance");
    if (out && overlaps(*out, *covariance)) fail(Status::argument, "out and covariance overlap");
  }
  problem.weights = weights_of(sigma, problem);
  Array table = out ? *out : Array(data.context(), real, shape);
  if (table.empty()) return table;

  const FitOutput results(table, {columns}, problem, inputs);
  if (covariance) {
    const FitOutput matrices(*covariance, {count, count}, problem, inputs);
    const Array target = matrices.target();
    solve_fits(problem, results.target(), &target);
    matrices.finish();
  } else {
    solve_fits(problem, results.target(), nullptr);
  }
  results.finish();
  return table;
}

}  // namespace graft::routines
