#include <cmath>

#include "support/scrambled.h"

TEST_CASE("histograms count each unaligned row", "[histograms]") {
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
