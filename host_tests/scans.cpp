#include <cmath>

#include "support/scrambled.h"

TEST_CASE("prefix sums run along either axis", "[scans]") {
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

TEST_CASE("a prefix sum of f32 does not stall", "[scans][heavy]") {
  Rig rig(EACH_DEVICE);
  graft_array ones = rig.empty(GRAFT_F32, {20000000});
  OK(graft_array_fill(ones, 1));
  OK(graft_cumulative_sum(ones, 0, ones, nullptr));
  CHECK(values_of<f32>(slice(ones, 0, 19999999, 1)).front() == 20000000);
}

TEST_CASE("masks give positions and values", "[scans]") {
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
