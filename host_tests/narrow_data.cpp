// A GeForce has 1/64 of its f32 rate in f64, so routines on narrower data must use little of it.
#include <functional>

#include "support/stand_in.h"
// After the loader, which it builds on.
#include "graft.hpp"

using graft::Array;

TEST_CASE("Narrow data takes less than one f64 operation for each element", "[.stand-in-kernels]") {
  constexpr i64 rows = 256, columns = 1024;
  const StandInControl& driver = running_stand_in();
  const graft::Context gpu(graft::Device::gpu);
  const Array reals =
      gpu.evaluate("out[y, x] = 255 * uniformf(1, y, x)", {}, gpu.create_array(graft::Type::f32, {rows, columns}));
  const Array bytes = reals.convert(graft::Type::u8);
  const std::pair<const char*, std::function<void()>> calls[] = {
      {"sums of columns", [&] { reals.sum(0); }},
      {"variances of columns", [&] { reals.var(0); }},
      {"variances of rows", [&] { reals.var(1); }},
      {"means of bytes", [&] { bytes.mean(0); }},
      {"deviations of bytes", [&] { bytes.std(0); }},
      {"medians", [&] { reals.quantile({0.5}, 1); }},
      {"histogram", [&] { reals.histogram(50, 0, 255); }},
      {"FFT", [&] { reals.rfft(); }},
      {"Gaussian", [&] { reals.gaussian(2, 2); }},
      {"perspective",
       [&] {
         bytes.warp({1.1, 0.1, -8, 0.05, 0.9, -3, 1e-4, -2e-4, 1}, rows, columns);
       }},
      {"matching", [&] { bytes.match_template(bytes.slice(0, 0, 16).slice(1, 0, 16)); }},
  };
  for (const auto& [name, call] : calls) {
    gpu.wait();
    const i64 before = driver.f64_operations;
    call();
    gpu.wait();
    INFO(name);
    CHECK(driver.f64_operations - before < rows * columns);
  }
  const i64 before = driver.f64_operations;
  reals.convert(graft::Type::f64);
  gpu.wait();
  CHECK(driver.f64_operations - before >= rows * columns);
}
