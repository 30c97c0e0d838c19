// The powers of a narrow filter's matrix are ill-conditioned, so they are computed in pairs of f64.
#include "gpu/signal/steps.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace graft::gpu {
namespace {

using Wide = cuda::Pair<f64>;

Wide exact_sum(f64 a, f64 b) {
  const f64 high = a + b, taken = high - a;
  return {high, (a - (high - taken)) + (b - taken)};
}

// Dekker's product, since not every processor has a fused multiply-add.
Wide exact_product(f64 a, f64 b) {
  const auto halves = [](f64 value) {
    const f64 spread = value * ((1 << 27) + 1), high = spread - (spread - value);
    return Wide{high, value - high};
  };
  const Wide x = halves(a), y = halves(b);
  const f64 high = a * b;
  return {high, x.high * y.high - high + x.high * y.low + x.low * y.high + x.low * y.low};
}

Wide multiply_add(Wide a, Wide b, Wide c) {
  const Wide product = exact_product(a.high, b.high), sum = exact_sum(product.high, c.high);
  return exact_sum(sum.high, sum.low + c.low + product.low + a.high * b.low + a.low * b.high);
}

// Row j is the state that follows the j-th unit state.
StepTable one_step(const Cascade& cascade) {
  const i64 size = cascade.states();
  StepTable matrix(size * size);
  for (i64 j = 0; j < size; ++j) {
    matrix[j * size + j] = {1, 0};
    Wide x{};
    for (i64 stage = 0; stage < cascade.stages(); ++stage) {
      Wide* z = &matrix[j * size + stage * cascade.order];
      const f64 *b = cascade.b(stage), *a = cascade.a(stage);
      const Wide y = multiply_add({b[0], 0}, x, z[0]);
      for (i64 k = 1; k <= cascade.order; ++k) {
        z[k - 1] = multiply_add({-a[k], 0}, y, multiply_add({b[k], 0}, x, k < cascade.order ? z[k] : Wide{}));
      }
      x = y;
    }
  }
  return matrix;
}

StepTable squared(const StepTable& matrix, i64 size) {
  StepTable square(matrix.size());
  for (i64 i = 0; i < size; ++i) {
    for (i64 k = 0; k < size; ++k) {
      const Wide factor = matrix[i * size + k];
      for (i64 j = 0; j < size && factor.high != 0; ++j) {
        square[i * size + j] = multiply_add(factor, matrix[k * size + j], square[i * size + j]);
      }
    }
  }
  return square;
}

}  // namespace

StepTable steps_of_silence(const Cascade& cascade, i64 length, i64 levels) {
  StepTable matrix = one_step(cascade), table;
  for (i64 level = 0; level < levels; ++level) {
    for (i64 power = level == 0 ? length : cuda::links_per_group; power > 1; power /= 2) {
      matrix = squared(matrix, cascade.states());
    }
    table.insert(table.end(), matrix.begin(), matrix.end());
  }
  return table;
}

std::vector<f64> section_scales(const Cascade& cascade) {
  // A gain peaks near a pole's angle. The probes lie just outside the unit circle, where an integrator's is finite.
  std::vector<f64> angles{0, 1, 2, std::numbers::pi};
  for (i64 stage = 0; stage < cascade.stages(); ++stage) {
    const f64* a = cascade.a(stage);
    if (a[1] * a[1] < 4 * a[2]) angles.push_back(std::acos(std::clamp(-a[1] / (2 * std::sqrt(a[2])), -1.0, 1.0)));
  }
  std::vector<f64> gains(cascade.stages());
  for (const f64 angle : angles) {
    const std::complex<f64> delay = std::polar(1 - 1e-5, angle);
    const auto size_at = [&](const f64* c) { return std::abs(c[0] + delay * (c[1] + delay * c[2])); };
    f64 gain = 1;
    for (i64 stage = 0; stage < cascade.stages(); ++stage) {
      gain *= size_at(cascade.b(stage)) / size_at(cascade.a(stage));
      gains[stage] = std::max(gains[stage], gain);
    }
  }
  std::vector<f64> scales(gains.size(), 1);
  for (size_t stage = 0; stage + 1 < gains.size(); ++stage) {
    if (std::isnormal(gains[stage])) scales[stage] = std::ldexp(1.0, std::clamp(-std::ilogb(gains[stage]), -900, 900));
  }
  return scales;
}

}  // namespace graft::gpu
