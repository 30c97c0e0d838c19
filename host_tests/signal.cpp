#include "support/signals.h"

TEST_CASE("Convolution with decimation equals the plain sum, by either method", "[signal]") {
  Rig rig(EACH_DEVICE);
  const i64 taps = GENERATE(5, 300);
  const i64 n = 4000;
  const i64 step = 3;
  const auto x = noise<c128>(n);
  const auto h = noise<c128>(taps);
  graft_array out = rig.empty(GRAFT_C128, {(n + taps - 2) / step + 1});
  OK(graft_convolve_1d(rig.array(x), rig.array(h), 0, GRAFT_EXTENT_FULL, step, out, nullptr));
  const auto sum = [&](i64 i) {
    c128 total;
    for (i64 k = std::max<i64>(i * step - n + 1, 0); k < taps && k <= i * step; ++k) total += x[i * step - k] * h[k];
    return total;
  };
  CHECK(error(values_of<c128>(out), sum) < 1e-13);
}
