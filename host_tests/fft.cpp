#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/signals.h"

namespace {

c128 root(i64 k, i64 n) {
  return std::polar(1.0, -2 * std::numbers::pi * static_cast<f64>(k % n) / static_cast<f64>(n));
}

graft_status last_axis_fft(graft_array input, graft_array out) {
  return graft_fft(input, nullptr, 0, nullptr, 0, GRAFT_SCALING_BACKWARD, out, nullptr);
}

}  // namespace

TEST_CASE("An impulse gives the roots of unity, at awkward and long lengths, twice", "[fft]") {
  Rig rig(EACH_DEVICE);
  for (const i64 n : {131, 857, 5999, 65537, 1000, 65536}) {
    CAPTURE(n);
    std::vector<c64> impulse(n);
    impulse[1] = 1;
    graft_array input = rig.array(impulse);
    for (int round = 0; round < 2; ++round) {
      graft_array out = rig.empty(GRAFT_C64, {n});
      OK(last_axis_fft(input, out));
      CHECK(error(values_of<c64>(out), [&](i64 k) { return root(k, n); }) < 1e-5);
    }
    CHECK(values_of<c64>(input) == impulse);
  }
}

TEST_CASE("Columns transform in place as the plain sum says, and come back", "[fft]") {
  Rig rig(EACH_DEVICE);
  const i64 n = GENERATE(60, 37);
  const i64 columns = 11;
  const graft_int32 axis = 0;
  const auto x = noise<c128>(n * columns);
  graft_array array = rig.array(x, {n, columns});
  OK(graft_fft(array, &axis, 1, nullptr, 0, GRAFT_SCALING_BACKWARD, array, nullptr));
  const auto sum = [&](i64 at) {
    c128 total;
    for (i64 j = 0; j < n; ++j) total += x[j * columns + at % columns] * root(j * (at / columns), n);
    return total;
  };
  CHECK(error(values_of<c128>(array), sum) < 1e-13);
  OK(graft_ifft(array, &axis, 1, nullptr, 0, GRAFT_SCALING_BACKWARD, array, nullptr));
  CHECK(error(values_of<c128>(array), [&](i64 at) { return x[at]; }) < 1e-13);
}

TEST_CASE("A real cosine fills one bin of its half spectrum", "[fft]") {
  Rig rig(EACH_DEVICE);
  const i64 n = GENERATE(48, 45);
  std::vector<f32> wave(n);
  for (i64 j = 0; j < n; ++j) wave[j] = static_cast<f32>(root(3 * j, n).real());
  graft_array half = rig.empty(GRAFT_C64, {n / 2 + 1});
  OK(graft_rfft(rig.array(wave), nullptr, 0, nullptr, 0, GRAFT_SCALING_FORWARD, half, nullptr));
  CHECK(error(values_of<c64>(half), [](i64 k) { return k == 3 ? 0.5 : 0.0; }) < 1e-5);
  graft_array back = rig.empty(GRAFT_F32, {n});
  OK(graft_irfft(half, nullptr, 0, &n, 1, GRAFT_SCALING_FORWARD, back, nullptr));
  CHECK(error(values_of<f32>(back), [&](i64 j) { return wave[j]; }) < 1e-5);
}

TEST_CASE("Plans are reused, and trim frees them", "[fft]") {
  Rig rig(EACH_DEVICE);
  graft_array array = rig.array(noise<c64>(20011));
  OK(graft_context_trim(rig.context()));
  const i64 before = rig.usage(GRAFT_USAGE_BYTES_IN_USE);
  OK(last_axis_fft(array, array));
  const i64 allocations = rig.usage(GRAFT_USAGE_ALLOCATIONS);
  const i64 compilations = rig.usage(GRAFT_USAGE_COMPILATIONS);
  OK(last_axis_fft(array, array));
  CHECK(rig.usage(GRAFT_USAGE_ALLOCATIONS) == allocations);
  CHECK(rig.usage(GRAFT_USAGE_COMPILATIONS) == compilations);
  CHECK(rig.usage(GRAFT_USAGE_BYTES_IN_USE) > before);
  OK(graft_context_trim(rig.context()));
  CHECK(rig.usage(GRAFT_USAGE_BYTES_IN_USE) == before);
}

TEST_CASE("Cutting a transform into short launches changes no bit", "[fft]") {
  Rig rig(EACH_DEVICE);
  graft_array input = rig.array(noise<c64>(3 << 16), {3, 1 << 16});
  graft_array whole = rig.empty(GRAFT_C64, {3, 1 << 16});
  graft_array cut = rig.empty(GRAFT_C64, {3, 1 << 16});
  OK(last_axis_fft(input, whole));
  OK(graft_context_set_launch_time(rig.context(), 0.001));
  OK(last_axis_fft(input, cut));
  CHECK(values_of<c64>(cut) == values_of<c64>(whole));
}

TEST_CASE("A wrong transform is refused and changes nothing", "[fft]") {
  Rig rig(EACH_DEVICE);
  const auto x = noise<c64>(12);
  graft_array array = rig.array(x, {3, 4});
  const auto fft = [&](std::vector<graft_int32> axes, Shape lengths) {
    return graft_fft(array, axes.data(), static_cast<int>(axes.size()), lengths.data(),
                     static_cast<int>(lengths.size()), GRAFT_SCALING_BACKWARD, array, nullptr);
  };
  FAILS(fft({2}, {}), GRAFT_ERROR_SHAPE, "axes -2 to 1");
  FAILS(fft({1, -1}, {}), GRAFT_ERROR_SHAPE, "twice");
  FAILS(fft({0, 1}, {3}), GRAFT_ERROR_ARGUMENT, "one for each of 2 axes");
  FAILS(fft({0}, {0}), GRAFT_ERROR_ARGUMENT, "1 or more");
  FAILS(fft({0}, {i64{1} << 40}), GRAFT_ERROR_LIMIT, "2^30");
  FAILS(fft({0}, {5}), GRAFT_ERROR_SHAPE, "(5, 4)");
  FAILS(last_axis_fft(array, rig.empty(GRAFT_F32, {3, 4})), GRAFT_ERROR_TYPE, "complex");
  FAILS(graft_rfft(array, nullptr, 0, nullptr, 0, GRAFT_SCALING_BACKWARD, array, nullptr), GRAFT_ERROR_TYPE, "real");
  CHECK(values_of<c64>(array) == x);
}
