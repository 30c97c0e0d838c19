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

TEST_CASE("eigenvalues and singular values are those of the second difference", "[linalg]") {
  Rig rig(EACH_DEVICE);
  const i64 size = GENERATE(3, 10);
  std::vector<f64> differences(size * size);
  for (i64 i = 0; i < size; ++i) {
    differences[i * size + i] = 2;
    if (i > 0) differences[i * size + i - 1] = differences[(i - 1) * size + i] = -1;
  }
  graft_array matrix = rig.array(differences, {size, size}), vectors = rig.empty(GRAFT_F64, {size, size});
  graft_array ascending = rig.empty(GRAFT_F64, {size}), descending = rig.empty(GRAFT_F64, {size});
  OK(graft_eigh(matrix, 0, vectors, ascending, nullptr));
  OK(graft_svd(matrix, 0, nullptr, nullptr, descending, nullptr));
  const f64 step = std::acos(-1.0) / static_cast<f64>(size + 1);
  for (i64 k = 0; k < size; ++k) {
    const f64 angle = step * static_cast<f64>(k + 1), value = 2 - 2 * std::cos(angle);
    CHECK(std::abs(values_of<f64>(ascending)[k] - value) < 1e-14);
    CHECK(std::abs(values_of<f64>(descending)[size - 1 - k] - value) < 1e-14);
    const f64 first = std::sin(angle) * std::sqrt(2 / static_cast<f64>(size + 1));
    CHECK(std::abs(std::abs(values_of<f64>(vectors)[k]) - first) < 1e-14);
  }
  FAILS(graft_svd(matrix, 0, vectors, vectors, descending, nullptr), GRAFT_ERROR_ARGUMENT, "u overlaps vh");
}

TEST_CASE("least squares gives the shortest solution and the rank", "[linalg]") {
  Rig rig(EACH_DEVICE);
  graft_array x = rig.empty(GRAFT_F32, {2}), rank = rig.empty(GRAFT_I32, {});
  OK(graft_least_squares(rig.array<f32>({1, 2, 2, 4, 3, 6}, {3, 2}), rig.array<f32>({5, 10, 15}), -1, nullptr, rank,
                         nullptr, x, nullptr));
  CHECK(std::abs(values_of<f32>(x)[0] - 1) < 1e-6);
  CHECK(std::abs(values_of<f32>(x)[1] - 2) < 2e-6);
  CHECK(values_of<i32>(rank) == std::vector<i32>{1});
}

TEST_CASE("a large determinant counts the exchanges of rows", "[linalg]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 size = 66;
  std::vector<f32> reversal(size * size);
  for (i64 i = 0; i < size; ++i) reversal[i * size + size - 1 - i] = 2;
  graft_array out = rig.empty(GRAFT_F32, {});
  OK(graft_determinant(rig.array(reversal, {size, size}), out, nullptr));
  CHECK(values_of<f32>(out) == std::vector<f32>{-0x1p66F});
}
