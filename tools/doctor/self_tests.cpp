#include "self_tests.h"

#include <algorithm>
#include <numeric>

namespace {

using graft::Array;
using graft::Context;
using graft::Type;

Array table(const Context& on, Type type, graft_int64 rows, graft_int64 columns, const std::string& value) {
  return on.evaluate("out[y, x] = " + value, {}, on.create_array(type, {rows, columns}));
}

double reduce(const Context& on, const char* text, const Array& a) {
  return on.evaluate(text, {{"a", a}}).scalar<double>();
}

// 16 squares of 8 x 8 pixels and grey level 200.
Array squares(const Context& on) {
  return table(on, Type::u8, 128, 128, "200 * (y % 32 // 8 == 1 && x % 32 // 8 == 1)");
}

double transfers(const Context& on) {
  std::vector<int> sent(300'000);
  std::iota(sent.begin(), sent.end(), 0);
  const Array host = on.create_host_array(Type::i32, {300'000});
  on.upload(sent).copy_to(host);
  on.create_fence().wait(-1);
  return std::equal(sent.begin(), sent.end(), static_cast<const int*>(host.map())) && host.to_vector<int>() == sent;
}

double transposes(const Context& on) {
  return table(on, Type::f32, 100, 70, "1000 * y + x")
      .permute({1, 0})
      .convert(Type::f32)
      .select(0, 69)
      .select(0, 99)
      .scalar<double>();
}

double labels(const Context& on) {
  graft_int64 count = 0;
  const Array labelled = squares(on).label(count);
  return static_cast<double>(count) + reduce(on, "sum(a)", labelled.blobs(16).select(1, GRAFT_BLOB_AREA));
}

double matching(const Context& on) {
  const Array noise = table(on, Type::u8, 96, 96, "255 * uniformf(1, y, x)");
  return reduce(on, "argmax(a)", noise.match_template(noise.slice(0, 20, 17).slice(1, 30, 17)));
}

constexpr SelfTest tests[] = {
    {"transfers", transfers, 1},
    {"formulas",
     [](const Context& on) {
       return reduce(on, "mean(sin(a)**2 + cos(a)**2)", table(on, Type::f64, 300, 400, "x - y"));
     },
     1},
    {"transposes", transposes, 99'069},
    {"FFT",
     [](const Context& on) {
       return reduce(on, "argmax(abs(a))", table(on, Type::c64, 1, 1000, "exp(complex(0, x * pi() * 0.07))").fft({1}));
     },
     35},
    {"convolution",
     [](const Context& on) {
       return reduce(on, "sum(a)", table(on, Type::f32, 2, 100, "1").convolve_1d(on.upload<float>({1, 2, 3})));
     },
     1200},
    {"sorting",
     [](const Context& on) {
       return table(on, Type::f32, 1, 50'001, "x * 11 % 50001").quantile({0.5}).scalar<double>() +
              reduce(on, "argmax(a)", table(on, Type::i32, 1, 50'000, "-x").sort());
     },
     25'000 + 49'999},
    {"prefix sums",
     [](const Context& on) { return reduce(on, "amax(a)", table(on, Type::f32, 1, 50'000, "2").cumulative_sum()); },
     100'000},
    {"histograms", [](const Context& on) { return reduce(on, "amax(a)", squares(on).histogram(256, 0, 256)); },
     128 * 128 - 1024},
    {"matrix products",
     [](const Context& on) {
       return reduce(on, "mean(a)", table(on, Type::f32, 70, 100, "x").matmul(table(on, Type::f32, 100, 50, "2")));
     },
     9900},
    {"solving",
     [](const Context& on) {
       return reduce(on, "sum(a)",
                     table(on, Type::f64, 8, 8, "1 + 2 * (x == y)").solve(table(on, Type::f64, 8, 1, "10")));
     },
     8},
    {"linear filters",
     [](const Context& on) { return reduce(on, "sum(a)", squares(on).convert(Type::f32).gaussian(1, 1).box(3, 3)); },
     1024 * 200},
    {"median and morphology",
     [](const Context& on) { return reduce(on, "count(a)", squares(on).dilate(3, 3).median(3, 3)); }, 16 * 96},
    {"geometry",
     [](const Context& on) {
       return reduce(on, "sum(a)", squares(on).resize(64, 64).warp({1, 0, 2, 0, 1, 2}, 64, 64));
     },
     256 * 200},
    {"template matching", matching, 20 * 80 + 30},
    {"labels and blobs", labels, 16 + 1024},
    {"pipelines",
     [](const Context& on) {
       const Array first = table(on, Type::f32, 8, 8, "1"), second = table(on, Type::f32, 8, 8, "3");
       Array total;
       const graft::Pipeline pipeline = on.record([&] { total = ((first + 1).box(3, 3) * 2).sum(); });
       pipeline.run();
       pipeline.set_array(first, second);
       pipeline.run();
       return total.scalar<double>();
     },
     512},
};

}  // namespace

std::span<const SelfTest> self_tests() { return tests; }
