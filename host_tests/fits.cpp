// Fits, and the windows that they are given.
#include <cmath>

#include "support/formula.h"

namespace {

constexpr i64 decay_columns = GRAFT_FIT_COLUMN_PARAMETERS + 4;

// Curve n is (n + 1) exp(-t / 2), for t from 0 to 8.
graft_formula decay_model(Rig& rig, graft_array data) {
  const i64 samples = shape_of(data)[1];
  graft_array times = rig.empty(GRAFT_F64, {samples});
  run(rig, "t[k] = 8 * k / size(data, 1)", {{"t", times}, {"data", data}});
  run(rig, "data[n, k] = (n + 1) * exp(-t[k] / 2)", {{"t", times}, {"data", data}});
  graft_formula model = nullptr;
  OK(make_formula(rig, "height * exp(-t / tau)", {{"height", 5}, {"tau", 1.0}, {"t", times}}, &model));
  return model;
}

}  // namespace

TEST_CASE("short and long fits find the planted decays", "[fits]") {
  Rig rig(EACH_DEVICE);
  graft_array data = rig.empty(GRAFT_F32, {3, GENERATE(12, 300)});
  graft_array table = rig.empty(GRAFT_F64, {3, decay_columns}), covariance = rig.empty(GRAFT_F32, {3, 2, 2});
  OK(graft_fit(decay_model(rig, data), data, "tau, height", 1, GRAFT_ESTIMATOR_POISSON, nullptr, nullptr, 0, 0, 0, 1,
               covariance, table, nullptr));
  const auto results = values_of<f64>(table);
  const auto matrices = values_of<f32>(covariance);
  for (std::size_t n = 0; n < 3; ++n) {
    const f64* row = &results[n * decay_columns];
    CHECK(row[GRAFT_FIT_COLUMN_STATUS] == static_cast<f64>(GRAFT_FIT_CONVERGED));
    CHECK(row[GRAFT_FIT_COLUMN_PARAMETERS] == Approx(2).epsilon(1e-4));
    CHECK(row[GRAFT_FIT_COLUMN_PARAMETERS + 1] == Approx(n + 1).epsilon(1e-4));
    CHECK(row[GRAFT_FIT_COLUMN_PARAMETERS + 3] == Approx(std::sqrt(matrices[4 * n + 3])));
  }
}

TEST_CASE("many fits go on where one misses a sample", "[fits]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 fits = 16384;
  graft_array data = rig.empty(GRAFT_F32, {fits, 4}), table = rig.empty(GRAFT_F32, {fits, decay_columns});
  graft_formula model = decay_model(rig, data);
  run(rig, "data[n, k] = n % 1000 == 1 && k == 2 ? 0.0 / 0.0 : 4 * exp(-k)", {{"data", data}});
  OK(graft_fit(model, data, "tau, height", 1, GRAFT_ESTIMATOR_LEAST_SQUARES, nullptr, nullptr, 0, 20, 0, 1, nullptr,
               table, nullptr));
  const auto taus = values_of<f32>(slice(table, 1, GRAFT_FIT_COLUMN_PARAMETERS, 1));
  CHECK(std::ranges::all_of(taus, [](f32 tau) { return std::abs(tau - 2) < 1e-4; }));
}

TEST_CASE("a fit refuses names and bounds that do not suit its model", "[fits]") {
  Rig rig(EACH_DEVICE);
  graft_array data = rig.empty(GRAFT_F32, {3, 12}), table = rig.empty(GRAFT_F32, {3, decay_columns});
  graft_formula model = decay_model(rig, data);
  const f64 bounds[] = {0, 1};
  const auto fit = [&](const char* names, int bound_count = 0) {
    return graft_fit(model, data, names, 1, GRAFT_ESTIMATOR_LEAST_SQUARES, nullptr, bounds, bound_count, 0, 0, 1,
                     nullptr, table, nullptr);
  };
  FAILS(fit("tau width"), GRAFT_ERROR_FORMULA, "does not use the parameter 'width'");
  FAILS(fit("tau tau"), GRAFT_ERROR_ARGUMENT, "comes twice");
  FAILS(fit("tau height", 2), GRAFT_ERROR_ARGUMENT, "two for each of the 2 parameters");
  FAILS(fit("tau"), GRAFT_ERROR_SHAPE, "out has shape");
  OK(graft_formula_set_array(model, "tau", nullptr));
  FAILS(fit("tau height"), GRAFT_ERROR_FORMULA, "tau has no start");
}

TEST_CASE("a window may reach past its image", "[fits]") {
  Rig rig(EACH_DEVICE);
  graft_array windows = rig.empty(GRAFT_U8, {1, 2, 3});
  OK(graft_patches(rig.array(ramp<u8>(12), {3, 4}), rig.array<i32>({1, 3}, {1, 2}), 2, 3, GRAFT_BORDER_CONSTANT, 99,
                   windows, nullptr));
  CHECK(values_of<u8>(windows) == std::vector<u8>{2, 3, 99, 6, 7, 99});
}
