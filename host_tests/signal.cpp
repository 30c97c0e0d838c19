#include "support/scrambled.h"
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

TEST_CASE("A short real kernel over a long line is exact in whole numbers", "[signal]") {
  Rig rig(EACH_DEVICE);
  const i64 n = 3001, taps = 22, step = GENERATE(1, 3);
  const auto x = scrambled<f32>(n, 19), h = scrambled<f32>(taps, 7);
  std::vector<f32> expected((n + taps - 2) / step + 1);
  for (i64 i = 0; i < n; ++i) {
    for (i64 k = 0; k < taps; ++k) {
      if ((i + k) % step == 0) expected[(i + k) / step] += x[i] * h[k];
    }
  }
  graft_array out = rig.empty(GRAFT_F32, {std::ssize(expected)});
  OK(graft_convolve_1d(rig.array(x), rig.array(h), 0, GRAFT_EXTENT_FULL, step, out, nullptr));
  CHECK(values_of<f32>(out) == expected);
}

TEST_CASE("A designed filter gives the plain recurrence, block after block", "[signal]") {
  Rig rig(EACH_DEVICE);
  const i64 n = 5000, seam = 1237;
  const f64 cutoff = 0.002;
  graft_array designed = nullptr;
  OK(graft_signal_butter(rig.context(), 2, &cutoff, 1, GRAFT_BAND_LOWPASS, 2, GRAFT_FILTER_FORM_SECTIONS, nullptr,
                         &designed));
  const std::vector<f64> c = values_of<f64>(designed);
  CHECK(std::abs((c[0] + c[1] + c[2]) / (c[3] + c[4] + c[5]) - 1) < 1e-9);

  const auto x = noise<c64>(n);
  graft_array input = rig.array(x), out = rig.empty(GRAFT_C64, {n}), state = rig.array(std::vector<c128>(2), {1, 2});
  OK(graft_signal_sosfilt(slice(input, 0, 0, seam), c.data(), 6, 0, state, slice(out, 0, 0, seam), nullptr));
  OK(graft_signal_sosfilt(slice(input, 0, seam, n - seam), c.data(), 6, 0, state, slice(out, 0, seam, n - seam),
                          nullptr));
  std::vector<c128> y(n);
  for (i64 t = 0; t < n; ++t) {
    for (i64 k = 0; k <= std::min<i64>(t, 2); ++k) y[t] += c[k] * c128(x[t - k]) - (k > 0 ? c[3 + k] * y[t - k] : 0);
  }
  CHECK(error(values_of<c64>(out), [&](i64 t) { return y[t]; }) < 3e-7);
}

TEST_CASE("A trigger needs arming, and peaks keep their distance", "[signal]") {
  Rig rig(EACH_DEVICE);
  graft_array signal = rig.array(std::vector<f32>{5, 0, 6, 3, 7, 0, 4, 0, 9, 0});
  graft_array fired = rig.empty(GRAFT_BOOL, {10});
  OK(graft_signal_trigger(signal, 4, 1, 4, 0, nullptr, fired, nullptr));
  CHECK(values_of<u8>(fired) == std::vector<u8>{0, 0, 1, 0, 0, 0, 0, 0, 1, 0});

  graft_array peaks = nullptr;
  OK(graft_signal_find_peaks(signal, nullptr, 0, 3, 1, 0, 0.5, nullptr, &peaks));
  CHECK(values_of<f64>(slice(peaks, 1, GRAFT_SIGNAL_PEAK_POSITION, 1)) == std::vector<f64>{4, 8});
  CHECK(values_of<f64>(slice(peaks, 1, GRAFT_SIGNAL_PEAK_PROMINENCE, 1)) == std::vector<f64>{7, 9});
}
