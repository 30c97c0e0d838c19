#include <cmath>

#include "support/scrambled.h"

TEST_CASE("a product with a transposed view is exact in whole numbers", "[linalg]") {
  Rig rig(EACH_DEVICE);
  const i64 size = GENERATE(3, 67), inner = 41;
  const auto values = scrambled<f32>(size * inner, 19);
  std::vector<f32> expected(size * size);
  for (i64 i = 0; i < size * size; ++i) {
    for (i64 k = 0; k < inner; ++k) expected[i] += values[i / size * inner + k] * values[i % size * inner + k];
  }
  graft_array left = rig.array(values, {size, inner}), out = rig.empty(GRAFT_F32, {size, size});
  OK(graft_matmul(left, permute(left, {1, 0}), out, nullptr));
  FAILS(graft_matmul(left, left, out, nullptr), GRAFT_ERROR_SHAPE, "41 columns");
  CHECK(values_of<f32>(out) == expected);
}

TEST_CASE("a product over an empty axis is zeros", "[linalg]") {
  Rig rig(EACH_DEVICE);
  graft_array out = rig.empty(GRAFT_F64, {2, 3});
  OK(graft_matmul(rig.empty(GRAFT_F64, {2, 0}), rig.empty(GRAFT_F64, {0, 3}), out, nullptr));
  CHECK(values_of<f64>(out) == std::vector<f64>(6));
}

TEST_CASE("each matrix has its own status", "[linalg]") {
  Rig rig(EACH_DEVICE);
  graft_array matrices = rig.array<f64>({4, 2, 2, 5, 1, 2, 2, 4}, {2, 2, 2}), statuses = rig.empty(GRAFT_I32, {2});
  graft_array solutions = rig.empty(GRAFT_F64, {2, 2}), factors = rig.empty(GRAFT_F64, {2, 2, 2});
  OK(graft_solve(matrices, rig.array<f64>({8, 12}), statuses, solutions, nullptr));
  CHECK(values_of<i32>(statuses) == std::vector<i32>{0, 2});
  CHECK(values_of<f64>(slice(solutions, 0, 0, 1)) == std::vector<f64>{1, 2});
  CHECK(std::isnan(values_of<f64>(solutions).back()));
  OK(graft_cholesky(slice(matrices, 0, 1, 2, -1), statuses, factors, nullptr));
  CHECK(values_of<i32>(statuses) == std::vector<i32>{2, 0});
  CHECK(values_of<f64>(slice(factors, 0, 1, 1)) == std::vector<f64>{2, 0, 1, 2});
  FAILS(graft_cholesky(matrices, solutions, factors, nullptr), GRAFT_ERROR_SHAPE, "statuses has shape");
}
