// Tap by tap, so that the inner loop adds a multiple of a run of inputs to a run of outputs.
#include "cpu/signal/loops.h"

#include <complex>

namespace graft::cpu::GRAFT_ISA {
namespace {

template <class Real>
Real times(Real a, Real b) {
  return a * b;
}

// The standard product checks for infinities, which keeps it from being vectorised.
template <class Real>
std::complex<Real> times(const std::complex<Real>& a, const std::complex<Real>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <class T>
void add_multiple(T* out, i64 out_stride, const T* in, i64 in_stride, i64 count, T weight) {
  for (i64 j = 0; j < count; ++j) out[j * out_stride] += times(in[j * in_stride], weight);
}

// Over (count, width) outputs, whose inputs are `step` rows apart.
template <class T>
void add_tap(T* out, const T* in, i64 count, i64 width, i64 step, T weight) {
  if (step == 1) {
    add_multiple(out, 1, in, 1, count * width, weight);
  } else if (width >= 8) {
    for (i64 i = 0; i < count; ++i) add_multiple(out + i * width, 1, in + i * step * width, 1, width, weight);
  } else {
    for (i64 b = 0; b < width; ++b) add_multiple(out + b, width, in + b, step * width, count, weight);
  }
}

template <class T>
void convolve_as(const View& in, const View& kernel, const View& out, i64 first, i64 step, i64 begin, i64 end) {
  const i64 size = in.shape[1];
  const i64 count = out.shape[1];
  const i64 width = out.shape[2];
  std::fill(out.as<T>() + begin * width, out.as<T>() + end * width, T{});
  for (i64 row = begin / count; row * count < end; ++row) {
    const i64 outputs = std::min(end - row * count, count);
    for (i64 k = 0; k < kernel.shape[0]; ++k) {
      const auto reaching = [&](i64 position) { return ceil_div(std::max<i64>(position + k - first, 0), step); };
      const i64 low = std::max(begin - row * count, reaching(0));
      if (low >= outputs) break;
      const i64 high = std::min(outputs, reaching(size));
      if (low >= high) {
        k = first + low * step - size;  // the last tap to meet no input, for the next output
        continue;
      }
      add_tap(out.as<T>() + (row * count + low) * width, in.as<T>() + (row * size + first + low * step - k) * width,
              high - low, width, step, kernel.as<T>()[k]);
    }
  }
}

}  // namespace

void convolve_part(const View& in, const View& kernel, const View& out, i64 first, i64 step, i64 begin, i64 end) {
  const auto convolve = in.type == Type::f32   ? convolve_as<f32>
                        : in.type == Type::f64 ? convolve_as<f64>
                        : in.type == Type::c64 ? convolve_as<std::complex<f32>>
                                               : convolve_as<std::complex<f64>>;
  convolve(in, kernel, out, first, step, begin, end);
}

}  // namespace graft::cpu::GRAFT_ISA
