#include "cpu/linalg/columns.h"

#include "cpu/linalg/vectors.h"

namespace graft::cpu::GRAFT_ISA {

template <class T>
T long_dot(const T* x, const T* y, i64 count) {
  constexpr i64 width = Vector<T>::size;
  const auto plus = [&](Vector<T> sum, i64 i) {
    return xsimd::fma(Vector<T>::load_unaligned(x + i), Vector<T>::load_unaligned(y + i), sum);
  };
  Vector<T> a(T{0}), b = a, c = a, d = a;
  i64 i = 0;
  for (; i + 4 * width <= count; i += 4 * width) {
    a = plus(a, i), b = plus(b, i + width), c = plus(c, i + 2 * width), d = plus(d, i + 3 * width);
  }
  for (; i + width <= count; i += width) a = plus(a, i);
  std::array<T, width> sums;
  ((a + b) + (c + d)).store_unaligned(sums.data());
  for (i64 half = width / 2; half > 0; half /= 2) {
    for (i64 lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
  }
  T rest = 0;
  for (; i < count; ++i) rest += x[i] * y[i];
  return sums[0] + rest;
}

template <class T>
void long_subtract(T* y, T factor, const T* x, i64 count) {
  constexpr i64 width = Vector<T>::size;
  i64 i = 0;
  for (; i + width <= count; i += width) {
    xsimd::fnma(Vector<T>(factor), Vector<T>::load_unaligned(x + i), Vector<T>::load_unaligned(y + i))
        .store_unaligned(y + i);
  }
  for (; i < count; ++i) y[i] -= factor * x[i];
}

template <class T>
void long_rotate(T* x, T* y, T cosine, T sine, i64 count) {
  constexpr i64 width = Vector<T>::size;
  i64 i = 0;
  for (; i + width <= count; i += width) {
    const Vector<T> first = Vector<T>::load_unaligned(x + i), second = Vector<T>::load_unaligned(y + i);
    xsimd::fma(Vector<T>(cosine), first, sine * second).store_unaligned(x + i);
    xsimd::fnma(Vector<T>(sine), first, cosine * second).store_unaligned(y + i);
  }
  for (; i < count; ++i) {
    const T first = x[i], second = y[i];
    x[i] = cosine * first + sine * second;
    y[i] = cosine * second - sine * first;
  }
}

template f32 long_dot(const f32*, const f32*, i64);
template f64 long_dot(const f64*, const f64*, i64);
template void long_subtract(f32*, f32, const f32*, i64);
template void long_subtract(f64*, f64, const f64*, i64);
template void long_rotate(f32*, f32*, f32, f32, i64);
template void long_rotate(f64*, f64*, f64, f64, i64);

}  // namespace graft::cpu::GRAFT_ISA
