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
void add_columns(T* y, const T* factors, const T* x, i64 stride, i64 count) {
  constexpr i64 width = Vector<T>::size;
  std::array<Vector<T>, columns_at_once> spread;
  for (i64 k = 0; k < columns_at_once; ++k) spread[k] = Vector<T>(factors[k]);
  const auto sums_at = [&](i64 i) {
    auto sums = Vector<T>::load_unaligned(y + i);
    for (i64 k = 0; k < columns_at_once; ++k)
      sums = xsimd::fma(spread[k], Vector<T>::load_unaligned(x + k * stride + i), sums);
    return sums;
  };
  const Vector<T> last = sums_at(count - width);  // It may overlap the one before.
  for (i64 i = 0; i + width < count; i += width) sums_at(i).store_unaligned(y + i);
  last.store_unaligned(y + count - width);
}

// In a run of rotations each takes up where the last left off, so one column stays in registers.
template <class T>
void rotate_strip(T* strip, const Rotation<T>* rotations, i64 count) {
  constexpr i64 width = Vector<T>::size, height = strip_bytes / sizeof(T), parts = height / width;
  for (i64 at = 0; at < count;) {
    T* column = strip + rotations[at].k * height;
    std::array<Vector<T>, parts> carried;
    for (i64 i = 0; i < parts; ++i) carried[i] = Vector<T>::load_unaligned(column + i * width);
    for (i64 k = rotations[at].k; at < count && rotations[at].k == k; ++k, ++at, column += height) {
      const Vector<T> cosine(rotations[at].cosine), sine(rotations[at].sine);
      for (i64 i = 0; i < parts; ++i) {
        const auto next = Vector<T>::load_unaligned(column + height + i * width);
        xsimd::fma(cosine, carried[i], sine * next).store_unaligned(column + i * width);
        carried[i] = xsimd::fnma(sine, carried[i], cosine * next);
      }
    }
    for (i64 i = 0; i < parts; ++i) carried[i].store_unaligned(column + i * width);
  }
}

template f32 long_dot(const f32*, const f32*, i64);
template f64 long_dot(const f64*, const f64*, i64);
template void long_subtract(f32*, f32, const f32*, i64);
template void long_subtract(f64*, f64, const f64*, i64);
template void add_columns(f32*, const f32*, const f32*, i64, i64);
template void add_columns(f64*, const f64*, const f64*, i64, i64);
template void rotate_strip(f32*, const Rotation<f32>*, i64);
template void rotate_strip(f64*, const Rotation<f64>*, i64);

}  // namespace graft::cpu::GRAFT_ISA
