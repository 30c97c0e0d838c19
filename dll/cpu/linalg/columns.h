// Loops over packed columns, of which the factorisations are made.
#pragma once

#include "backend/linalg_arithmetic.h"
#include "core/view.h"
#include "cpu/simd.h"

namespace graft::cpu {

// Turns columns k and k + 1, x and y, into cosine * x + sine * y and cosine * y - sine * x.
template <class T>
struct Rotation {
  i64 k;
  T cosine, sine;
};

// Rotations are applied to a strip of rows at a time, which stays in the cache.
inline constexpr i64 strip_bytes = 128;

// add_columns adds this many to y, each times its factor. They are `stride` apart, and at least a long_column long.
inline constexpr i64 columns_at_once = 8;

GRAFT_DECLARE_SIMD(template <class T> T long_dot(const T* x, const T* y, i64 count);
                   template <class T> void long_subtract(T* y, T factor, const T* x, i64 count);
                   template <class T> void add_columns(T* y, const T* factors, const T* x, i64 stride, i64 count);
                   template <class T> void rotate_strip(T* strip, const Rotation<T>* rotations, i64 count);)

// A shorter loop is over before a vectorised one has begun.
inline constexpr i64 long_column = 8;

// The sum of conjugate(x) * y.
template <class T>
T dot(const T* x, const T* y, i64 count) {
  if constexpr (std::is_floating_point_v<T>) {
    if (count >= long_column) return GRAFT_SIMD(long_dot<T>)(x, y, count);
  }
  T sum(0);
  for (i64 i = 0; i < count; ++i) sum = sum + field::conjugate(x[i]) * y[i];
  return sum;
}

// y -= factor * x
template <class T>
void subtract(T* y, T factor, const T* x, i64 count) {
  if constexpr (std::is_floating_point_v<T>) {
    if (count >= long_column) return GRAFT_SIMD(long_subtract<T>)(y, factor, x, count);
  }
  for (i64 i = 0; i < count; ++i) y[i] = y[i] - factor * x[i];
}

// Turns a column into beta and the tail of its reflection's vector. Gives tau.
template <class T>
T make_reflection(T* column, i64 count) {
  const field::Reflection<T> reflection(column[0], field::real(dot(column + 1, column + 1, count - 1)));
  column[0] = reflection.beta;
  for (i64 i = 1; i < count; ++i) column[i] = reflection.scale * column[i];
  return reflection.tau;
}

// Multiplies a column by I - tau v v^H, where v is `vector` with 1 for its head.
template <class T>
void reflect_column(T* column, T tau, const T* vector, i64 count) {
  const T share = tau * (column[0] + dot(vector + 1, column + 1, count - 1));
  column[0] = column[0] - share;
  subtract(column + 1, share, vector + 1, count - 1);
}

// One matrix of a stack whose columns are packed.
template <class T>
struct Columns {
  T* data;
  i64 rows, columns, stride;

  Columns(const View& stack, i64 number)
      : data(stack.as<T>() + number * stack.strides[0]),
        rows(stack.shape[1]),
        columns(stack.shape[2]),
        stride(stack.strides[2]) {}

  T* operator[](i64 column) const { return data + column * stride; }
};

// Calls body(T{}) with the type of a factorisation's elements.
template <class Body>
void with_field(Type type, Body body) {
  if (type == Type::f32) return body(f32{});
  if (type == Type::f64) return body(f64{});
  body(field::Complex<f64>{});
}

}  // namespace graft::cpu
