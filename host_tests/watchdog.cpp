// Every family cuts long work into short launches. The stand-in driver skips these kernels, so each job comes with the
// least work that any method needs. That gives a time which the card cannot beat, and so the largest share of the
// job's threads that one launch may have.
#include <functional>

#include "support/stand_in.h"
// After the loader, which it builds on.
#include "graft.hpp"

using graft::Array;
using graft::Type;

namespace {

// Of the square arrays. The card must hold a few.
i64 side() { return graft::device_property(graft::Device::gpu, graft::Property::memory) > 1 << 30 ? 8192 : 4096; }

struct Job {
  const char* name;
  Type type;
  f64 bytes, operations;  // for each element of a square array
  std::function<void(const Array&)> run;
};

Array corner(const Array& square, i64 rows, i64 columns) { return square.slice(0, 0, rows).slice(1, 0, columns); }

std::vector<Job> jobs(const graft::Context& gpu) {
  const auto formula = [&](const char* text) {
    return [&gpu, text](const Array& a) { gpu.evaluate(text, {{"a", a}}); };
  };
  return {
      {"formula", Type::f32, 8, 1, formula("a + 1")},
      {"formula with a loop", Type::f64, 16, 1e5, formula("let x = a; for k in 0..10000 { x = sin(x) }; x")},
      {"formula in tiles", Type::f32, 8, 1,
       [=](const Array& a) {
         formula("a + 1")(a.permute({1, 0}));
       }},
      {"reduction", Type::f32, 4, 1, formula("sum(a)")},
      {"reduction with a loop", Type::f64, 8, 1e4,
       formula("let x = a; for k in 0..1000 { x = sin(x) }; sum(x, axis=0)")},
      {"transpose", Type::f32, 8, 0,
       [](const Array& a) {
         a.permute({1, 0}).convert(Type::f32);
       }},
      {"FFT", Type::c64, 16, 50, [](const Array& a) { a.fft(); }},
      {"convolution", Type::f32, 8, 30, [](const Array& a) { a.convolve_1d(corner(a, 1, 30).select(0, 0)); }},
      {"recursive filter", Type::f32, 8, 50,
       [](const Array& a) {
         a.reshape({-1}).signal_sosfilt({1, 2, 1, 1, -0.5, 0.25});
       }},
      {"resampling", Type::f32, 6, 20, [](const Array& a) { a.signal_resample_poly(1, 2); }},
      {"trigger", Type::f32, 5, 1, [](const Array& a) { a.signal_trigger(1, 0); }},
      {"sort", Type::f32, 8, 13, [](const Array& a) { a.sort(); }},
      {"short sorts", Type::f32, 8, 6,
       [](const Array& a) {
         a.reshape({-1, 64}).sort();
       }},
      {"selection", Type::f32, 4, 1, [](const Array& a) { a.quantile({0.5}, 1); }},
      {"prefix sums of rows", Type::f32, 8, 1, [](const Array& a) { a.cumulative_sum(1); }},
      {"prefix sums of columns", Type::f32, 8, 1, [](const Array& a) { a.cumulative_sum(0); }},
      {"nonzero", Type::u8, 1, 1, [](const Array& a) { a.nonzero(); }},
      {"histogram", Type::u8, 1, 1, [](const Array& a) { a.histogram(256, 0, 256); }},
      {"matrix product", Type::f32, 12, static_cast<f64>(side()), [](const Array& a) { a.matmul(a); }},
      {"Cholesky", Type::f64, 16, 5,
       [](const Array& a) {
         a.reshape({-1, 32, 32}).cholesky();
       }},
      {"determinants", Type::f32, 4, 10,
       [](const Array& a) {
         a.reshape({-1, 32, 32}).determinant();
       }},
      {"QR", Type::f32, 8, 20,
       [](const Array& a) {
         a.reshape({-1, 32, 32}).qr();
       }},
      {"eigenvalues", Type::f32, 4, 20,
       [](const Array& a) {
         a.reshape({-1, 32, 32}).eigh();
       }},
      {"Gaussian", Type::f32, 8, 34, [](const Array& a) { a.gaussian(2, 2); }},
      {"long box", Type::f32, 8, 4, [](const Array& a) { a.box(201, 201); }},
      {"correlation", Type::u8, 2, 441, [](const Array& a) { a.correlate(21, 21, std::vector<f64>(441, 1)); }},
      {"bilateral", Type::u8, 2, 1000, [](const Array& a) { a.bilateral(21, 21, 100, 100); }},
      {"median by network", Type::f32, 8, 50, [](const Array& a) { a.median(5, 5); }},
      {"median by histogram", Type::u8, 2, 30, [](const Array& a) { a.median(15, 15); }},
      {"median by bisection", Type::f32, 8, 5000, [](const Array& a) { a.median(71, 71); }},
      {"resize", Type::f32, 8, 8, [](const Array& a) { a.resize(side() - 1, side() - 1); }},
      {"warp", Type::f32, 8, 8,
       [](const Array& a) {
         a.warp({1, 0.01, 0, 0, 1, 0}, side(), side());
       }},
      {"demosaic", Type::u8, 4, 10, [](const Array& a) { a.demosaic(graft::Bayer::rggb); }},
      {"label", Type::u8, 5, 1,
       [](const Array& a) {
         i64 count = 0;
         a.label(count);
       }},
      {"distance", Type::u8, 9, 1, [](const Array& a) { a.nd_distance(); }},
      {"reconstruction", Type::u8, 3, 1, [](const Array& a) { a.reconstruct(a); }},
      {"drawing", Type::f32, 4, 1,
       [&gpu](const Array& a) {
         a.draw(gpu.upload(std::vector<f64>{0, 0, 1e5}), graft::Figure::circle, {1}, 0);
       }},
      {"blobs", Type::i32, 4, 1, [](const Array& a) { a.blobs(100); }},
  };
}

f64 least_seconds(const Job& job) {
  const auto property = [](graft::Property which) {
    return static_cast<f64>(graft::device_property(graft::Device::gpu, which));
  };
  const f64 lanes =
      128 * property(graft::Property::processors) / (job.type == Type::f64 ? property(graft::Property::f64_ratio) : 1);
  return static_cast<f64>(side() * side()) *
         std::max(job.bytes / property(graft::Property::memory_bandwidth),
                  job.operations / (1e3 * lanes * property(graft::Property::clock_khz)));
}

}  // namespace

TEST_CASE("No launch is several times longer than the launch time", "[.stand-in]") {
  StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  for (const Job& job : jobs(gpu)) {
    INFO(job.name);
    const Array square = gpu.create_array(job.type, {side(), side()});
    gpu.set_launch_time(std::clamp(1000 * least_seconds(job) / 50, 0.001, 50.0));
    const i64 before = driver.threads;
    job.run(square);
    driver.most_threads = (driver.threads - before) / 12;
    REQUIRE(driver.most_threads > 0);
    CHECK_NOTHROW(job.run(square));
    driver.most_threads = 0;
  }
  check_clean_shutdown(driver);
}

TEST_CASE("Scattered memory accesses count towards the launch time", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  constexpr i64 count = 1 << 22, bins = 1 << 20, gap = 32;
  const Array values = gpu.create_array(Type::f32, {count * gap});
  const Array apart = values.slice(0, 0, count, gap);
  std::vector<f64> edges(bins + 1);
  for (i64 i = 0; i <= bins; ++i) edges[i] = static_cast<f64>(i * i);

  // Each access takes at least a sector of 32 bytes from memory.
  const auto check_cut = [&](const char* name, f64 accesses, const std::function<void()>& job) {
    INFO(name);
    const auto bandwidth = graft::device_property(graft::Device::gpu, graft::Property::memory_bandwidth);
    gpu.set_launch_time(1000 * accesses * 32 / static_cast<f64>(bandwidth) / 20);
    const i64 before = driver.launches;
    job();
    CHECK(driver.launches - before >= 20);
  };
  check_cut("uneven bins", count * 20, [&] { values.slice(0, 0, count).histogram_edges(edges); });
  check_cut("dot product", 2 * count, [&] { apart.matmul(apart); });
  check_cut("formula", count, [&] { gpu.evaluate("a + 1", {{"a", apart}}); });
  check_cut("gather", count, [&] { gpu.evaluate("a[i64(b)]", {{"a", values}, {"b", values.slice(0, 0, count)}}); });
  check_cut("FFT", count, [&] { apart.reshape({-1, 64}).rfft(); });
}

TEST_CASE("A large window is cut into launches even within one tile", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  gpu.set_launch_time(5);
  // One multiprocessor makes the tile.
  const auto check_cut = [&](const char* name, Type type, f64 operations, void (*job)(const Array&)) {
    INFO(name);
    const auto clock_khz = static_cast<f64>(graft::device_property(graft::Device::gpu, graft::Property::clock_khz));
    const Array tile = gpu.create_array(type, {32, 32});
    const i64 before = driver.launches;
    job(tile);
    CHECK(static_cast<f64>(driver.launches - before) > 32 * 32 * operations / (128 * clock_khz) / 5);
  };
  check_cut("correlation", Type::f32, 1 << 22,  // its tile is 64 x 64
            [](const Array& a) { a.correlate(1024, 1024, std::vector<f64>(1 << 20, 1)); });
  check_cut("bilateral", Type::u8, 5e6, [](const Array& a) { a.bilateral(1023, 1023, 1000, 50); });
  check_cut("median by histogram", Type::u8, 1 << 21, [](const Array& a) { a.median(1023, 1023); });
  check_cut("median by bisection", Type::f32, 32 << 19, [](const Array& a) { a.median(511, 511); });
}

// Windows holds launches back in batches, and its watchdog times a whole batch.
TEST_CASE("The slices of long work are flushed", "[.stand-in]") {
  const StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  for (const Job& job : jobs(gpu)) {
    INFO(job.name);
    const Array square = gpu.create_array(job.type, {side(), side()});
    gpu.set_launch_time(std::clamp(1000 * least_seconds(job) / 50, 0.001, 50.0));
    const i64 before = driver.flushes;
    job.run(square);
    CHECK(driver.flushes - before >= 12);
  }
}

TEST_CASE("The usual launch time fits the GPU's watchdog", "[.stand-in]") {
  StandInControl& driver = stand_in();
  const graft::Context gpu(graft::Device::gpu);
  // At least 20 f64 operations to a sine, and an element to a thread. A longer loop would span launches.
  const f64 seconds_per_element =
      least_seconds({"sines", Type::f64, 0, 10'000 * 20}) / static_cast<f64>(side() * side());
  driver.most_threads = static_cast<i64>(0.25 / seconds_per_element);
  CHECK_NOTHROW(
      gpu.evaluate("for k in 0..10000 { a = sin(a) }", {{"a", gpu.create_array(Type::f64, {side(), side()})}}));
  driver.most_threads = 0;
}
