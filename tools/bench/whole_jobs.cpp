// whole_jobs LIBRARY: prints the median microseconds of the job that moves most data for its work, of the one that
// moves least, and of the one with most steps, as lines of "name value".
#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "graft_loader.h"
// After the loader, which it builds on.
#include "graft.hpp"
#include "station.h"

namespace {

using graft::Array;
using graft::Type;

template <class Job>
void report(const char* name, Job job) {
  std::vector<double> times(201);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    job();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::cout << name << ' ' << times[times.size() / 2] << '\n';
}

void oct_frames(const graft::Context& gpu) {
  constexpr int lines = 1000, pixels = 2048, depth = 300;
  const Array raw = gpu.create_array(Type::u16, {lines, pixels}),
              spectra = gpu.create_array(Type::c64, {lines, pixels});
  const Array background = gpu.create_array(Type::f32, {pixels}),
              grey = gpu.create_array(Type::u8, {pixels / 2, lines});
  gpu.evaluate("raw[r, k] = 30000 + 1000 * cos(2 * pi() * depth * k / 2048 + r)", {{"depth", depth}}, raw);
  const auto frame = raw.to_vector<std::uint16_t>();
  const Array positions = gpu.evaluate("out[k] = k + 0.25", {}, gpu.create_array(Type::f32, {pixels}));
  const Array window = gpu.evaluate("out[k] = sin(pi() * k / 2048)**2", {}, gpu.create_array(Type::c64, {pixels}));

  const graft::Formula average = gpu.create_formula("mean(f32(raw), axis=0)");
  const graft::Formula resample =
      gpu.create_formula("out[r, k] = (cubic(raw, r, pos[k]) - cubic(background, pos[k])) * window[k]");
  const graft::Formula display = gpu.create_formula("(20 * log10(abs(echo)) - 40) * 3");
  average.set({{"raw", raw}, {"out", background}});
  resample.set({{"raw", raw}, {"pos", positions}, {"background", background}, {"window", window}, {"out", spectra}});
  display.set({{"echo", spectra.slice(1, 0, pixels / 2).permute({1, 0})}, {"out", grey}});
  std::vector<std::uint8_t> image(std::size_t{lines} * pixels / 2);
  const graft::Pipeline pipeline = gpu.record([&] {
    average.run();
    resample.run();
    spectra.fft({1}, {}, graft::Scaling::backward, spectra);
    display.run();
  });
  report("oct", [&] {
    raw.upload(frame);
    pipeline.run();
    grey.download(image.data(), image.size());
  });
  if ((std::ranges::max_element(image) - image.begin()) / lines != depth) throw std::runtime_error("a wrong OCT image");
}

void option_prices(const graft::Context& gpu) {
  const Array payoffs = gpu.create_array(Type::f64, {1'000'000});
  const graft::Formula paths = gpu.create_formula(
      "let x = 0.0; for t in 0..252 { x = x + 0.03 / 252 + 0.2 / sqrt(252) * normal(1, p, t) }\n"
      "out[p] = exp(-0.05) * max(100 * exp(x) - 100, 0)");
  paths.set({{"out", payoffs}});
  report("options", [&] {
    paths.run();
    const auto price = gpu.evaluate("mean(a)", {{"a", payoffs}}).scalar<double>();
    const double error = std::sqrt(gpu.evaluate("var(a)", {{"a", payoffs}}).scalar<double>() / 1e6);
    const auto quantiles = payoffs.quantile({0.5, 0.95}).to_vector<double>();
    if (std::abs(price - 10.450584) > 4 * error || quantiles[0] > price) throw std::runtime_error("a wrong price");
  });
}

void gauged_frames(const graft::Context& gpu) {
  const gauging::Station station(gpu);
  const auto frame = gauging::camera_frame(gpu, {1200.3, 2900.7, 37.2, 140, 90, 0});
  report("gauging", [&] {
    if (station.inspect(frame).passes == 0) throw std::runtime_error("a good part failed");
  });
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("expected LIBRARY");
  graft::load(std::filesystem::path(arguments[1]).native());
  const graft::Context gpu;
  oct_frames(gpu);
  option_prices(gpu);
  gauged_frames(gpu);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "whole_jobs: " << error.what() << '\n';
  return 1;
}
