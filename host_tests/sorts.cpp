#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/formula.h"
#include "support/scrambled.h"

TEST_CASE("sorts put NaN last and negatives first", "[sorts]") {
  Rig rig(EACH_DEVICE);
  graft_array sorted = nullptr;
  OK(graft_sort(rig.array<f32>({0.77F, 0, NAN, 0.5F}), 0, 0, nullptr, &sorted));
  CHECK(values_of<f32>(slice(sorted, 0, 0, 3)) == std::vector<f32>{0, 0.5F, 0.77F});
  CHECK(std::isnan(values_of<f32>(sorted).back()));
  OK(graft_sort(rig.array<i64>({3, -1, 5, -4}), 0, 0, nullptr, &sorted));
  CHECK(values_of<i64>(sorted) == Shape{-4, -1, 3, 5});
  FAILS(graft_sort(rig.empty(GRAFT_C64, {4}), 0, 0, nullptr, &sorted), GRAFT_ERROR_TYPE, "no order");
}

TEST_CASE("sorts are stable", "[sorts]") {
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

TEST_CASE("top-k and quantiles", "[sorts]") {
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

TEST_CASE("a few quantiles of long rows are selected", "[sorts]") {
  Rig rig(EACH_DEVICE);
  // The squares from -side to side, out of order. The longer row is shared among blocks.
  const i64 side = GENERATE(300, 20'000), count = 2 * side + 1;
  graft_array input = rig.empty(GENERATE(GRAFT_I32, GRAFT_F64), {count}), result = nullptr;
  run(rig, "let k = i * 19 % count - side; a[i] = k * abs(k)", {{"a", input}, {"count", count}, {"side", side}});
  const f64 fractions[] = {0, 0.75 + 0.1 / static_cast<f64>(count), 1}, top = static_cast<f64>(side);
  OK(graft_quantile(input, fractions, 3, 0, GRAFT_QUANTILE_MIDPOINT, nullptr, &result));
  CHECK(values_of<f64>(result) == std::vector<f64>{-top * top, top * top / 4 + top / 2 + 0.5, top * top});
}
