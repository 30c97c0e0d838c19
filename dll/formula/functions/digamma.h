// Both back ends compile this: neither has a library that offers it.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define GRAFT_ON_BOTH __host__ __device__
#else
#define GRAFT_ON_BOTH
#endif

namespace graft::formula {

// The derivative of lgamma: reflected to the right, stepped up to 12, and then by Stirling's series.
template <class T>
GRAFT_ON_BOTH T digamma(T x) {
  constexpr T pi = T(3.14159265358979323846);
  T sum = 0;
  if (x < 0) {
    const T turn = x - std::rint(x);
    sum = turn == 0 ? T(NAN) : -pi / std::tan(pi * turn);
    x = 1 - x;
  }
  while (x < 12) sum -= 1 / x++;
  const T t = 1 / (x * x);
  const T tail = T(1. / 240) - t * (T(1. / 132) - t * (T(691. / 32760) - t / 12));
  return sum + std::log(x) - T(0.5) / x - t * (T(1. / 12) - t * (T(1. / 120) - t * (T(1. / 252) - t * tail)));
}

}  // namespace graft::formula
