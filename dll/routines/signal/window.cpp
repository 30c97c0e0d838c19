#include "routines/signal/window.h"

#include <cmath>
#include <numbers>

#include "backend/fft.h"
#include "backend/tables.h"
#include "core/error.h"
#include "routines/arrays.h"
#include "routines/generated/signal.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

constexpr f64 largest_beta = 700;  // the Bessel function overflows soon after

f64 cosine_sum(f64 x, std::initializer_list<f64> terms) {
  f64 sum = 0;
  f64 harmonic = 0;
  for (const f64 term : terms) sum += term * std::cos(std::numbers::pi * x * harmonic++);
  return sum;
}

f64 bessel_i0(f64 x) {
  f64 sum = 1;
  f64 term = 1;
  for (int k = 1; term > sum * 1e-17; ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

f64 spline(f64 x) { return x <= 0.5 ? 1 - 6 * x * x * (1 - x) : 2 * std::pow(1 - x, 3); }

// The window at a distance x from its centre, where its end is at 1, `half` samples away.
f64 value_at(WindowFunction kind, f64 x, f64 half, f64 parameter) {
  switch (kind) {
    case WindowFunction::boxcar: break;
    case WindowFunction::hann: return cosine_sum(x, {0.5, 0.5});
    case WindowFunction::hamming: return cosine_sum(x, {0.54, 0.46});
    case WindowFunction::blackman: return cosine_sum(x, {0.42, 0.5, 0.08});
    case WindowFunction::blackman_harris: return cosine_sum(x, {0.35875, 0.48829, 0.14128, 0.01168});
    case WindowFunction::nuttall: return cosine_sum(x, {0.3635819, 0.4891775, 0.1365995, 0.0106411});
    case WindowFunction::flat_top:
      return cosine_sum(x, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368});
    case WindowFunction::bartlett: return 1 - x;
    case WindowFunction::tukey: return x <= 1 - parameter ? 1 : cosine_sum((x - 1 + parameter) / parameter, {0.5, 0.5});
    case WindowFunction::kaiser: return bessel_i0(parameter * std::sqrt(1 - x * x)) / bessel_i0(parameter);
    case WindowFunction::gaussian: return std::exp(-0.5 * std::pow(x * half / parameter, 2));
    case WindowFunction::triangle: return 1 - x * half / (half == std::floor(half) ? half + 1 : half + 0.5);
    case WindowFunction::parzen: return spline(x * half / (half + 0.5));
    case WindowFunction::bohman:
      return x == 1 ? 0 : (1 - x) * cosine_sum(x, {0, 1}) + std::sin(std::numbers::pi * x) / std::numbers::pi;
    case WindowFunction::bartlett_hann: return cosine_sum(x, {0.62, 0.38}) - 0.24 * x;
    case WindowFunction::cosine: return cosine_sum(x * half / (2 * half + 1), {0, 1});
    case WindowFunction::lanczos: return dsp::sinc(x);
    case WindowFunction::exponential: return std::exp(-x * half / parameter);
    case WindowFunction::general_hamming: return cosine_sum(x, {parameter, 1 - parameter});
  }
  return 1;
}

void check_parameter(WindowFunction kind, f64 parameter) {
  const auto need = [&](bool holds, std::string_view rule) {
    if (!holds) fail(Status::argument, "parameter is {}, but {}", parameter, rule);
  };
  if (kind == WindowFunction::tukey) need(parameter >= 0 && parameter <= 1, "a Tukey window's must be from 0 to 1");
  if (kind == WindowFunction::kaiser)
    need(parameter >= 0 && parameter <= largest_beta, "a Kaiser window's must be from 0 to 700");
  if (kind == WindowFunction::gaussian) need(parameter > 0, "a Gaussian window's must be above 0");
  if (kind == WindowFunction::exponential) need(parameter > 0, "an exponential window's must be above 0");
  if (kind == WindowFunction::general_hamming)
    need(parameter >= 0 && parameter <= 1, "a general Hamming window's must be from 0 to 1");
}

f64 value_of(WindowFunction kind, i64 index, i64 length, bool periodic, f64 parameter) {
  const f64 half = static_cast<f64>(periodic ? length : length - 1) / 2;
  return length == 1 ? 1 : value_at(kind, std::abs(static_cast<f64>(index) - half) / half, half, parameter);
}

}  // namespace

f64 dsp::sinc(f64 x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

std::vector<f64> dsp::symmetric_window(WindowFunction kind, i64 length, f64 parameter) {
  check_parameter(kind, parameter);
  std::vector<f64> values(length);
  for (i64 i = 0; 2 * i < length; ++i) values[i] = values[length - 1 - i] = value_of(kind, i, length, false, parameter);
  return values;
}

Array window(Context& context, WindowFunction kind, i64 length, f64 parameter, bool periodic, Type type,
             const Array* out) {
  if (length < 0 || length > longest_fft) fail(Status::argument, "length is {}, but must be from 0 to 2^30", length);
  if (!is_real(type)) fail(Status::type, "type is {}, but a window is f16, f32 or f64", name_of(type));
  check_parameter(kind, parameter);
  check_out(out, type, {length});
  const Array exact(context, Type::f64, {length});
  write_table<f64>(context, exact.data, length, [&](i64 i) { return value_of(kind, i, length, periodic, parameter); });
  return convert(exact, type, out);
}

}  // namespace graft::routines
