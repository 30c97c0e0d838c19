#include "formula/functions/special.h"

#include <array>
#include <cmath>
#include <numbers>

#include "formula/functions/angles.h"

namespace graft::formula {
namespace {

using std::numbers::pi;

// From here on, Hankel's series reaches the last bit before it diverges.
constexpr double far = 25;

// The sums of Hankel's terms, by their number modulo 4.
std::array<double, 4> hankel_sums(int order, double x) {
  std::array<double, 4> sums{};
  double term = 1;
  for (int k = 1; k < 50 && std::abs(term) > 1e-18; ++k) {
    sums[(k - 1) % 4] += term;
    term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
  }
  return sums;
}

}  // namespace

double bessel_j(int order, double x) {
  if (std::isinf(x)) return 0;
  if (x < 0) return order == 0 ? bessel_j(0, -x) : -bessel_j(1, -x);
  if (x >= far) {
    const std::array<double, 4> sums = hankel_sums(order, x);
    const double p = sums[0] - sums[2], q = sums[1] - sums[3];
    const double rising = sine(x) - cosine(x), falling = sine(x) + cosine(x);
    return (order == 0 ? p * falling - q * rising : p * rising + q * falling) / std::sqrt(pi) / std::sqrt(x);
  }
  // Bessel's integral is periodic, so the midpoint rule converges at once.
  constexpr int points = 16;
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    const double height = std::sin((point + 0.5) * pi / 2 / points);
    sum += order == 0 ? std::cos(x * height) : std::sin(x * height) * height;
  }
  return sum / points;
}

double bessel_i(int order, double x) {
  if (x < 0) return order == 0 ? bessel_i(0, -x) : -bessel_i(1, -x);
  if (!std::isfinite(x)) return x;
  if (x >= far) {
    const std::array<double, 4> sums = hankel_sums(order, x);
    const double root = std::exp(x / 2);  // The whole exponential overflows before the result does.
    return root / std::sqrt(2 * pi) / std::sqrt(x) * (sums[0] - sums[1] + sums[2] - sums[3]) * root;
  }
  double term = order == 0 ? 1 : x / 2, sum = 0;
  for (int k = 1; term > 1e-18 * sum; ++k) {
    sum += term;
    term *= x * x / (4 * k * (k + order));
  }
  return sum;
}

// Winitzki's estimate has three digits, and each of Halley's steps triples them.
double inverse_erf(double y) {
  const double size = std::abs(y);
  if (!(size < 1)) return size == 1 ? std::copysign(HUGE_VAL, y) : NAN;
  const double log = std::log1p(-size * size), middle = 2 / (pi * 0.147) + log / 2;
  double x = size < 1e-3 ? size * std::sqrt(pi) / 2 : std::sqrt(std::sqrt(middle * middle - log / 0.147) - middle);
  for (int step = 0; step < 4; ++step) {
    const double miss = size < 0.5 ? std::erf(x) - size : (1 - size) - std::erfc(x);
    x -= miss / (2 / std::sqrt(pi) * std::exp(-x * x) + x * miss);
  }
  return std::copysign(x, y);
}

}  // namespace graft::formula
