// Prefix sums, masks, histograms, sorts and matrices, against closed forms and the standard library.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/rig.h"

namespace {

// Values from 0 to `limit` - 1 in a scrambled order.
template <class T>
std::vector<T> scrambled(i64 count, i64 limit) {
  std::vector<T> values;
  for (i64 i = 0; i < count; ++i) values.push_back(static_cast<T>((i * 7919 + i * i % 31) % limit));
  return values;
}

}  // namespace

TEST_CASE("prefix sums run along either axis") {
  Rig rig(EACH_DEVICE);
  const i64 length = GENERATE(5, 20011);
  const auto values = scrambled<u8>(3 * length, 256);
  std::vector<u64> along(values.begin(), values.end()), down = along;
  for (i64 i = 0; i < 3 * length; ++i) {
    if (i % length > 0) along[i] += along[i - 1];
    if (i >= length) down[i] += down[i - length];
  }
  graft_array input = rig.array(values, {3, length}), out = rig.empty(GRAFT_U64, {3, length});
  OK(graft_cumulative_sum(input, -1, out, nullptr));
  CHECK((values_of<u64>(out) == along));
  OK(graft_cumulative_sum(input, 0, out, nullptr));
  CHECK((values_of<u64>(out) == down));
  FAILS(graft_cumulative_sum(input, 2, out, nullptr), GRAFT_ERROR_SHAPE, "axis");
}

TEST_CASE("a prefix sum of f32 does not stall", "[heavy]") {
  Rig rig(EACH_DEVICE);
  graft_array ones = rig.empty(GRAFT_F32, {20000000});
  OK(graft_array_fill(ones, 1));
  OK(graft_cumulative_sum(ones, 0, ones, nullptr));
  CHECK(values_of<f32>(slice(ones, 0, 19999999, 1)).front() == 20000000);
}

TEST_CASE("masks give positions and values") {
  Rig rig(EACH_DEVICE);
  graft_array mask = rig.array<f32>({0, NAN, -0.0F, 3, 0, 1}, {2, 3}), found = nullptr;
  OK(graft_nonzero(mask, &found));
  CHECK(shape_of(found) == Shape{2, 3});
  CHECK(values_of<i64>(found) == Shape{0, 1, 1, 1, 0, 2});
  OK(graft_compress(rig.array<i64>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {2, 3, 2}), mask, &found));
  CHECK(values_of<i64>(found) == Shape{2, 3, 6, 7, 10, 11});
  OK(graft_nonzero(rig.empty(GRAFT_U8, {0, 3}), &found));
  CHECK(shape_of(found) == Shape{2, 0});
  FAILS(graft_compress(mask, rig.empty(GRAFT_BOOL, {3}), &found), GRAFT_ERROR_SHAPE, "mask has shape");
}

TEST_CASE("histograms count each unaligned row") {
  Rig rig(EACH_DEVICE);
  const i64 length = GENERATE(17, 300007), bins = GENERATE(256, 32);
  const auto values = scrambled<u8>(3 * length, 256);
  Shape expected(3 * bins);
  for (i64 i = 0; i < 3 * length; ++i) ++expected[i / length * bins + values[i] * bins / 256];
  graft_array input = rig.array(values, {3, length}), out = rig.empty(GRAFT_I64, {3, bins});
  OK(graft_histogram(input, bins, 0, 256, 1, out, nullptr));
  FAILS(graft_histogram(input, bins, 0, NAN, 1, out, nullptr), GRAFT_ERROR_ARGUMENT, "high");
  FAILS(graft_histogram(input, bins, 0, 1, 3, out, nullptr), GRAFT_ERROR_SHAPE, "kept_axes");
  FAILS(graft_histogram(input, i64{1} << 40, 0, 1, 0, out, nullptr), GRAFT_ERROR_LIMIT, "bins");
  CHECK(values_of<i64>(out) == expected);
}

TEST_CASE("sorts put NaN last and negatives first") {
  Rig rig(EACH_DEVICE);
  graft_array sorted = nullptr;
  OK(graft_sort(rig.array<f32>({0.77F, 0, NAN, 0.5F}), 0, 0, nullptr, &sorted));
  CHECK(values_of<f32>(slice(sorted, 0, 0, 3)) == std::vector<f32>{0, 0.5F, 0.77F});
  CHECK(std::isnan(values_of<f32>(sorted).back()));
  OK(graft_sort(rig.array<i64>({3, -1, 5, -4}), 0, 0, nullptr, &sorted));
  CHECK(values_of<i64>(sorted) == Shape{-4, -1, 3, 5});
  FAILS(graft_sort(rig.empty(GRAFT_C64, {4}), 0, 0, nullptr, &sorted), GRAFT_ERROR_TYPE, "no order");
}

TEST_CASE("sorts are stable") {
  Rig rig(EACH_DEVICE);
  const i64 length = GENERATE(50, 1500, 70001);
  auto values = scrambled<f64>(length, length / 3);
  Shape order(length);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](i64 a, i64 b) { return values[a] > values[b]; });
  graft_array input = rig.array(values), indices = rig.empty(GRAFT_I64, {length}), out = rig.empty(GRAFT_F64, {length});
  OK(graft_argsort(input, 0, 1, indices, nullptr));
  CHECK((values_of<i64>(indices) == order));
  OK(graft_sort(input, 0, 0, out, nullptr));
  std::sort(values.begin(), values.end());
  CHECK((values_of<f64>(out) == values));
}

TEST_CASE("top-k and quantiles") {
  Rig rig(EACH_DEVICE);
  graft_array input = rig.array<u8>({30, 50, 10, 50, 20}), indices = rig.empty(GRAFT_I64, {3}), result = nullptr;
  OK(graft_top_k(input, 3, 0, 1, indices, nullptr, &result));
  FAILS(graft_top_k(input, 3, 0, 1, indices, indices, nullptr), GRAFT_ERROR_ARGUMENT, "overlaps");
  CHECK(values_of<u8>(result) == std::vector<u8>{50, 50, 30});
  CHECK(values_of<i64>(indices) == Shape{1, 3, 0});
  const f64 fractions[] = {0, 0.125, 0.5, 1, 1.5};
  OK(graft_quantile(input, fractions, 4, 0, GRAFT_QUANTILE_LINEAR, nullptr, &result));
  CHECK(values_of<f64>(result) == std::vector<f64>{10, 15, 30, 50});
  FAILS(graft_quantile(input, fractions, 5, 0, GRAFT_QUANTILE_LINEAR, nullptr, &result), GRAFT_ERROR_ARGUMENT,
        "fractions[4]");
}

TEST_CASE("a product with a transposed view is exact in whole numbers") {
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

TEST_CASE("a product over an empty axis is zeros") {
  Rig rig(EACH_DEVICE);
  graft_array out = rig.empty(GRAFT_F64, {2, 3});
  OK(graft_matmul(rig.empty(GRAFT_F64, {2, 0}), rig.empty(GRAFT_F64, {0, 3}), out, nullptr));
  CHECK(values_of<f64>(out) == std::vector<f64>(6));
}

TEST_CASE("each matrix has its own status") {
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

TEST_CASE("result types are NumPy's") {
  const graft_type arrays[] = {GRAFT_U8, GRAFT_I8}, number = GRAFT_F64, unknown = 99;
  graft_type result = 0, operands = 0;
  OK(graft_result_type("add", arrays, 2, nullptr, 0, &result, nullptr));
  CHECK(result == GRAFT_I16);
  OK(graft_result_type("less", arrays, 1, &number, 1, &result, &operands));
  CHECK(result == GRAFT_BOOL);
  CHECK(operands == GRAFT_F64);
  FAILS(graft_result_type("invert", &number, 1, nullptr, 0, &result, nullptr), GRAFT_ERROR_TYPE, "invert");
  FAILS(graft_result_type("add multiply", arrays, 2, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "NumPy");
  FAILS(graft_result_type("add", &unknown, 1, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "arrays");
  FAILS(graft_result_type("add", nullptr, 0, nullptr, 0, &result, nullptr), GRAFT_ERROR_ARGUMENT, "empty");
}

TEST_CASE("the parts of complex values are views, at the highest rank too") {
  Rig rig(EACH_DEVICE);
  graft_array values = rig.array<c64>({{1, 2}, {3, 4}}, {1, 1, 1, 2, 1, 1, 1, 1}), real = nullptr, imaginary = nullptr;
  OK(graft_array_real_part(values, &real));
  OK(graft_array_imaginary_part(values, &imaginary));
  CHECK(values_of<f32>(imaginary) == std::vector<f32>{2, 4});
  OK(graft_array_fill(real, 7));
  CHECK(values_of<c64>(values) == std::vector<c64>{{7, 2}, {7, 4}});
  FAILS(graft_array_real_part(real, &imaginary), GRAFT_ERROR_TYPE, "c64");
}
