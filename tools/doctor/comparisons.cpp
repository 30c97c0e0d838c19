#include "comparisons.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace {

using graft::Array;
using graft::Type;
using In = const Samples&;

constexpr graft_int64 side = 1024;
constexpr double exact = 0, in_f64 = 1e-11, in_f32 = 2e-5, one_grey_level = 1.0 / 128;

Array formula(In in, const char* text) { return in.context.evaluate(text, {{"a", in.reals}}); }
Array mask(In in) { return in.context.evaluate("a > 150", {{"a", in.grey}}); }

Array copy_of(const Array& array, const graft::Context& on) {
  Array copy = on.create_array(array.type(), array.shape());
  array.copy_to(copy);
  return copy;
}

// 4096 symmetric matrices of 16 x 16, whose diagonals dominate.
Array matrices(In in) {
  return in.context.evaluate("out[m, y, x] = a[m, y, x] + a[m, x, y] + 40 * (x == y)",
                             {{"a", in.reals.reshape({4096, 16, 16})}},
                             in.context.create_array(Type::f32, {4096, 16, 16}));
}

Array blobs(In in) {
  graft_int64 count = 0;
  const Array labels = mask(in).label(count);
  return labels.blobs(count, in.grey);
}

Array basins(In in) {
  graft_int64 count = 0;
  const Array markers = in.grey.local_maxima({8}, 0).nd_label(count);
  return in.grey.watershed(markers);
}

Array labels(In in) {
  graft_int64 count = 0;
  return mask(in).label(count);
}

Array random_walks(In in) {
  return in.context.evaluate("let s = 0; for t in 0..50 { s = s + normal(7, p, t) }; out[p] = s", {},
                             in.context.create_array(Type::f64, {100'000}));
}

Array fitted_decays(In in) {
  const Array times = in.context.evaluate("out[k] = k / 8", {}, in.context.create_array(Type::f32, {32}));
  const Array curves = in.context.evaluate("100 * exp(-t / 2) + a", {{"t", times}, {"a", in.reals.reshape({-1, 32})}});
  const graft::Formula model = in.context.create_formula("height * exp(-t / tau)");
  model.set_array("t", times);
  model.set_number("height", 50);
  model.set_number("tau", 1);
  return model.fit(curves, "height, tau").slice(1, GRAFT_FIT_COLUMN_PARAMETERS, 2);
}

// An L, turned about the middle of a noisy picture.
Array bracket(In in, graft_int64 size, double turn) {
  return in.context.evaluate(
      "let y = i - size(a, 0) / 2; let x = j - size(a, 1) / 2\n"
      "let v = cos(turn) * y + sin(turn) * x; let u = cos(turn) * x - sin(turn) * y\n"
      "let outside = min(max(abs(v - 40) - 20, abs(u) - 80), max(abs(v) - 60, abs(u + 55) - 25))\n"
      "out[i, j] = 50 + 150 * clamp(0.5 - outside, 0, 1) + 4 * a[i, j]",
      {{"a", in.reals.slice(0, 0, size).slice(1, 0, size)}, {"turn", turn}},
      in.context.create_array(Type::u8, {size, size}));
}

Array gauged_edges(In in) {
  const Array frame = bracket(in, side, 0.6), pose = bracket(in, 200, 0).create_shape_model().find(frame).select(0, 0);
  const Array ends = in.context.upload<double>({50, 0, 50, 30, 70, 0, 70, 30}).reshape({2, 2, 2});
  return frame.calipers(ends.select(0, 0), ends.select(0, 1), 5, 1, graft::EdgePolarity::any, 10, 1, pose);
}

Array drawn_lines(In in) {
  Array canvas = copy_of(in.grey, in.context);
  canvas.draw(formula(in, "floor(a * 1024)").reshape({-1, 4}).slice(0, 0, 100), graft::Figure::line, {255}, 3);
  return canvas;
}

constexpr Comparison table[] = {
    {"formulas, real", [](In in) { return formula(in, "exp(-a) * sin(9 * a) + sqrt(a)"); }, in_f32},
    {"formulas, integer",
     [](In in) {
       return in.context.evaluate("(a * a - 9000) // 7 % 1001", {{"a", in.grey}});
     },
     exact},
    {"formulas, looping", random_walks, in_f64},
    {"reductions", [](In in) { return formula(in, "var(a, axis=0)"); }, in_f32},
    {"transposes",
     [](In in) {
       return in.grey.permute({1, 0}).convert(Type::u8);
     },
     exact},
    {"padding and rolling",
     [](In in) {
       return in.grey.pad({3, 40, 500, 6}).roll({77}, {1});
     },
     exact},
    {"FFT in 2-D",
     [](In in) {
       return formula(in, "a - 0.5").rfft({0, 1});
     },
     in_f32},
    {"FFT of a prime length", [](In in) { return formula(in, "f64(a) - 0.5").fft({1}, {1009}); }, in_f64},
    {"convolution", [](In in) { return in.reals.convolve_1d(in.reals.select(0, 0).slice(0, 0, 200)); }, in_f32},
    {"recursive filter",
     [](In in) {
       return in.reals.reshape({-1}).signal_sosfilt({1, 2, 1, 1, -1.9, 0.95});
     },
     in_f32},
    {"sorting", [](In in) { return in.reals.reshape({side * side}).argsort(); }, exact},
    {"quantiles",
     [](In in) {
       return in.reals.quantile({0.1, 0.5});
     },
     in_f32},
    {"prefix sums", [](In in) { return in.grey.reshape({side * side}).cumulative_sum(); }, exact},
    {"compressing", [](In in) { return in.reals.compress(mask(in)); }, exact},
    {"histograms", [](In in) { return in.grey.histogram(256, 0, 256); }, exact},
    {"matrix products", [](In in) { return in.reals.matmul(in.reals); }, in_f32},
    {"solving",
     [](In in) {
       return matrices(in).solve(in.reals.reshape({4096, 16, 16}));
     },
     in_f32},
    {"Cholesky factors", [](In in) { return matrices(in).cholesky(); }, in_f32},
    {"singular values", [](In in) { return matrices(in).svd(); }, in_f32},
    {"Gaussian", [](In in) { return in.reals.gaussian(3, 3); }, in_f32},
    {"box", [](In in) { return in.grey.box(51, 51); }, one_grey_level},
    {"Sobel", [](In in) { return in.grey.sobel(1, 0); }, in_f32},
    {"bilateral", [](In in) { return in.grey.bilateral(7, 7, 3, 30); }, one_grey_level},
    {"small median", [](In in) { return in.reals.median(5, 5); }, exact},
    {"large median", [](In in) { return in.grey.median(15, 15); }, exact},
    {"morphology", [](In in) { return in.grey.open(15, 15); }, exact},
    {"resizing", [](In in) { return in.grey.resize(700, 1500, graft::Interpolation::cubic); }, one_grey_level},
    {"warping",
     [](In in) {
       return in.grey.warp({0.96, -0.28, 160, 0.28, 0.96, -120}, side, side);
     },
     one_grey_level},
    {"colour", [](In in) { return in.grey.demosaic(graft::Bayer::rggb); }, one_grey_level},
    {"template matching", [](In in) { return in.grey.match_template(in.grey.slice(0, 200, 64).slice(1, 300, 64)); },
     1e-4},
    {"labels", labels, exact},
    {"blobs", blobs, in_f64},
    {"distances", [](In in) { return mask(in).nd_distance(); }, in_f64},
    {"watershed", basins, exact},
    {"splines",
     [](In in) {
       return in.reals.nd_zoom({700, 1500});
     },
     in_f32},
    {"fits", fitted_decays, 1e-4},
    {"camera formats",
     [](In in) {
       return in.grey.reshape({-1}).slice(0, 0, 600 * 1500).unpack(graft::CameraFormat::mono12p, 600, 1000);
     },
     exact},
    {"locating and gauging", gauged_edges, in_f32},
    {"drawing", drawn_lines, exact},
};

// Complex numbers hold every type's values.
std::vector<std::complex<double>> values_of(const Array& array) {
  return array.convert(Type::c128).to_vector<std::complex<double>>();
}

}  // namespace

Samples::Samples(const graft::Context& cpu)
    : context(cpu),
      grey(cpu.evaluate("out[y, x] = 100 + 90 * sin(x / 19) * sin(y / 23) + 60 * uniformf(1, y, x)", {},
                        cpu.create_array(Type::u8, {side, side}))),
      reals(cpu.evaluate("out[y, x] = uniformf(2, y, x)", {}, cpu.create_array(Type::f32, {side, side}))) {}

Samples::Samples(const Samples& original, const graft::Context& on)
    : context(on), grey(copy_of(original.grey, on)), reals(copy_of(original.reals, on)) {}

std::span<const Comparison> comparisons() { return table; }

double difference(const Array& found, const Array& expected) {
  constexpr double unlike = std::numeric_limits<double>::infinity();
  if (found.shape() != expected.shape() || found.type() != expected.type()) return unlike;
  const auto ours = values_of(found), theirs = values_of(expected);
  double worst = 0, largest = std::numeric_limits<double>::min();
  for (std::size_t at = 0; at < ours.size(); ++at) {
    const double size = std::norm(theirs[at]);
    if (std::isnan(size) != std::isnan(std::norm(ours[at]))) return unlike;
    worst = std::fmax(worst, std::norm(ours[at] - theirs[at]));
    largest = std::fmax(largest, size);
  }
  return std::sqrt(worst) / std::sqrt(largest);
}
