#include "formula/functions/maths.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "formula/functions/angles.h"
#include "formula/functions/digamma.h"
#include "formula/functions/special.h"

#define GRAFT_UNARY(name) \
  if (function == Maths::name) return std::name(x);
#define GRAFT_BINARY(name) \
  if (function == Maths::name) return std::name(x, y);

namespace graft::formula {
namespace {

// lgamma(2 + z) for z within 0.5, by its Taylor series: 1 - Euler's constant, then (-1)^k (zeta(k) - 1) / k.
double log_gamma_near_two(double z) {
  constexpr std::array coefficients{
      0.42278433509846713,     0.3224670334241132,     -0.0673523010531981,    0.020580808427784546,
      -0.007385551028673986,   0.0028905103307415234,  -0.001192753911703261,  0.0005096695247430425,
      -0.00022315475845357936, 9.945751278180853e-05,  -4.492623673813314e-05, 2.0507212775670694e-05,
      -9.439488275268395e-06,  4.374866789907487e-06,  -2.039215753801366e-06, 9.55141213040742e-07,
      -4.492469198764566e-07,  2.1207184805554667e-07, -1.00432248239681e-07,  4.769810169363981e-08,
      -2.2711094608943164e-08, 1.0838659214896955e-08, -5.183475041970047e-09, 2.4836745438024785e-09,
      -1.1921401405860912e-09, 5.731367241678862e-10,  -2.7595228851242334e-10};
  double sum = 0;
  for (auto at = coefficients.rbegin(); at != coefficients.rend(); ++at) sum = sum * z + *at;
  return sum * z;
}

// Below -170, where the result is about to vanish, or has.
double gamma_far_left(double x) {
  if (x == std::floor(x)) return std::numeric_limits<double>::quiet_NaN();
  if (x < -190) return std::fmod(std::floor(x), 2) == 0 ? 0.0 : -0.0;
  double divisor = 1;
  for (int step = 0; step < 20; ++step) divisor *= x + step;
  return std::tgamma(x + 20) / divisor;
}

// Where MinGW-w64's library is wrong. Every system takes these, so that every test of them counts for Windows.
std::optional<double> corrected(Maths function, double x) {
  if (function == Maths::sin) return sine(x);
  if (function == Maths::cos) return cosine(x);
  if (function == Maths::round && std::abs(x) < 0.5) return std::copysign(0.0, x);
  if (function == Maths::acosh && x >= 1 && x < 2) return std::log1p(x - 1 + std::sqrt((x - 1) * (x + 1)));
  if (function == Maths::lgamma && std::abs(x) < 0x1p-60) return -std::log(std::abs(x));
  if (function == Maths::lgamma && std::abs(x - 1) <= 0.5) return log_gamma_near_two(x - 1) - std::log1p(x - 1);
  if (function == Maths::lgamma && std::abs(x - 2) <= 0.5) return log_gamma_near_two(x - 2);
  if (function == Maths::tgamma && x < -170) return gamma_far_left(x);
  if (function == Maths::tgamma && x > 172) return HUGE_VAL;
  return std::nullopt;
}

}  // namespace

double compute(Maths function, double x, double y) {
  if (const auto result = corrected(function, x)) return *result;
  GRAFT_UNARY_MATHS(GRAFT_UNARY)
  GRAFT_BINARY_MATHS(GRAFT_BINARY)
  if (function == Maths::erfinv) return inverse_erf(x);
  if (function == Maths::j0 || function == Maths::j1) return bessel_j(function == Maths::j0 ? 0 : 1, x);
  if (function == Maths::i0 || function == Maths::i1) return bessel_i(function == Maths::i0 ? 0 : 1, x);
  if (function == Maths::digamma) return digamma(x);
  return std::ldexp(x, static_cast<int>(y));
}

float compute(Maths function, float x, float y) {
  if (function == Maths::nextafter) return std::nextafter(x, y);
  return static_cast<float>(compute(function, static_cast<double>(x), static_cast<double>(y)));
}

}  // namespace graft::formula
