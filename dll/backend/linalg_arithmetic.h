// Arithmetic that reads the same for real and complex numbers. Device code includes this too.
#pragma once

#include <cmath>
#include <limits>

#include "core/numbers.h"

namespace graft::field {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real, imaginary;

  Complex() = default;
  GRAFT_ANYWHERE constexpr Complex(Real real, Real imaginary = 0) : real(real), imaginary(imaginary) {}

  friend GRAFT_ANYWHERE Complex operator+(Complex a, Complex b) { return {a.real + b.real, a.imaginary + b.imaginary}; }
  friend GRAFT_ANYWHERE Complex operator-(Complex a, Complex b) { return {a.real - b.real, a.imaginary - b.imaginary}; }
  friend GRAFT_ANYWHERE Complex operator*(Real a, Complex b) { return {a * b.real, a * b.imaginary}; }
  friend GRAFT_ANYWHERE Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }
  friend GRAFT_ANYWHERE Complex operator/(Complex a, Real b) { return {a.real / b, a.imaginary / b}; }
  // Smith's method, which squares neither part of the divisor.
  friend GRAFT_ANYWHERE Complex operator/(Complex a, Complex b) {
    if (std::fabs(b.real) < std::fabs(b.imaginary)) a = {a.imaginary, -a.real}, b = {b.imaginary, -b.real};
    const Real ratio = b.imaginary / b.real;
    return Complex{a.real + a.imaginary * ratio, a.imaginary - a.real * ratio} / (b.real + b.imaginary * ratio);
  }
};

template <class T>
GRAFT_ANYWHERE T real(T a) {
  return a;
}
template <class Real>
GRAFT_ANYWHERE Real real(Complex<Real> a) {
  return a.real;
}

template <class T>
using RealOf = decltype(real(T{}));

template <class T>
GRAFT_ANYWHERE T conjugate(T a) {
  return a;
}
template <class Real>
GRAFT_ANYWHERE Complex<Real> conjugate(Complex<Real> a) {
  return {a.real, -a.imaginary};
}

template <class T>
GRAFT_ANYWHERE RealOf<T> squared_length(T a) {
  return real(conjugate(a) * a);
}

template <class T>
GRAFT_ANYWHERE T length(T a) {
  return std::fabs(a);
}
template <class Real>
GRAFT_ANYWHERE Real length(Complex<Real> a) {
  return std::sqrt(squared_length(a));
}

// What pivots are chosen by, as in LAPACK. A NaN counts as infinite.
template <class T>
GRAFT_ANYWHERE T pivot_size(T a) {
  return a == a ? std::fabs(a) : std::numeric_limits<T>::infinity();
}
template <class Real>
GRAFT_ANYWHERE Real pivot_size(Complex<Real> a) {
  return pivot_size(a.real) + pivot_size(a.imaginary);
}

template <class T>
inline constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();

// In a matrix whose largest element is about 1, what lies far below the rounding errors.
template <class T>
inline constexpr RealOf<T> negligible = epsilon<T> / 1024;

// Householder's reflection I - tau v v^H, whose adjoint turns a vector (head, tail) into (beta, 0). v is
// (1, scale * tail), as in LAPACK. A tail whose squares underflow counts as zero.
template <class T>
struct Reflection {
  using Real = RealOf<T>;
  Real beta;
  T tau = Real{0}, scale = Real{0};

  GRAFT_ANYWHERE Reflection(T head, Real tail_squares) : beta(real(head)) {
    if (tail_squares + squared_length(head - T(beta)) < std::numeric_limits<Real>::min() / epsilon<T>) return;
    beta = -std::copysign(std::sqrt(squared_length(head) + tail_squares), beta);
    const T gap = head - T(beta);
    tau = gap / -beta;
    scale = conjugate(gap) / squared_length(gap);
  }
};

}  // namespace graft::field
