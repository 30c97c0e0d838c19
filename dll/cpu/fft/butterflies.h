// The DFT of one line in each lane. Only for *.simd.cpp files.
#pragma once

#include <numbers>
#include <xsimd/xsimd.hpp>

#include "cpu/fft/lines.h"

namespace graft::cpu::GRAFT_ISA {

// One complex value of each line.
template <class Real>
struct Lanes {
  using Batch = xsimd::batch<Real>;
  static constexpr int count = Batch::size;

  Batch re, im;

  static Lanes all(const std::complex<Real>& value) { return {Batch(value.real()), Batch(value.imag())}; }
  Lanes operator+(const Lanes& b) const { return {re + b.re, im + b.im}; }
  Lanes operator-(const Lanes& b) const { return {re - b.re, im - b.im}; }
  Lanes operator*(const Lanes& b) const { return {xsimd::fms(re, b.re, im * b.im), xsimd::fma(re, b.im, im * b.re)}; }
  Lanes operator*(Real b) const { return {re * b, im * b}; }
  Lanes plus_scaled(const Lanes& a, Real b) const {
    return {xsimd::fma(a.re, Batch(b), re), xsimd::fma(a.im, Batch(b), im)};
  }
  Lanes minus_i_times(const Lanes& b) const { return {re + b.im, im - b.re}; }
  Lanes plus_i_times(const Lanes& b) const { return {re - b.im, im + b.re}; }
};

// Each butterfly reads x[j * step] and gives result k to put(k, value), after it has read them all.
template <class Value, class Put>
inline void butterfly_4(const Value* x, i64 step, Put put) {
  const Value a = x[0] + x[2 * step];
  const Value b = x[0] - x[2 * step];
  const Value c = x[step] + x[3 * step];
  const Value d = x[step] - x[3 * step];
  put(0, a + c);
  put(1, b.minus_i_times(d));
  put(2, a - c);
  put(3, b.plus_i_times(d));
}

template <class Real, class Put>
inline void butterfly_8(const Lanes<Real>* x, i64 step, Put put) {
  constexpr Real half_root = std::numbers::sqrt2_v<Real> / 2;
  std::array<Lanes<Real>, 4> even;
  std::array<Lanes<Real>, 4> odd;
  butterfly_4(x, 2 * step, [&](int k, const Lanes<Real>& value) { even[k] = value; });
  butterfly_4(x + step, 2 * step, [&](int k, const Lanes<Real>& value) { odd[k] = value; });
  const Lanes<Real> first = odd[1].minus_i_times(odd[1]) * half_root;
  const Lanes<Real> third = odd[3].plus_i_times(odd[3]) * half_root;
  put(0, even[0] + odd[0]);
  put(4, even[0] - odd[0]);
  put(1, even[1] + first);
  put(5, even[1] - first);
  put(2, even[2].minus_i_times(odd[2]));
  put(6, even[2].plus_i_times(odd[2]));
  put(3, even[3] - third);
  put(7, even[3] + third);
}

// Inputs j and radix - j meet the same cosines and opposite sines, which quarters the products.
template <int most, class Real, class Put>
inline void butterfly_odd(int radix, const std::complex<Real>* roots, const Lanes<Real>* x, i64 step, Put put) {
  std::array<Lanes<Real>, most / 2 + 1> sums;
  std::array<Lanes<Real>, most / 2 + 1> differences;
  const Lanes<Real> first = x[0];
  Lanes<Real> total = first;
  for (int j = 1; 2 * j < radix; ++j) {
    sums[j] = x[j * step] + x[(radix - j) * step];
    differences[j] = x[j * step] - x[(radix - j) * step];
    total = total + sums[j];
  }
  put(0, total);
  for (int k = 1; 2 * k < radix; ++k) {
    Lanes<Real> even = first;
    Lanes<Real> odd = Lanes<Real>::all(0);
    for (int j = 1, turn = k; 2 * j < radix; ++j, turn += turn + k < radix ? k : k - radix) {
      even = even.plus_scaled(sums[j], roots[turn].real());
      odd = odd.plus_scaled(differences[j], roots[turn].imag());
    }
    put(k, even.plus_i_times(odd));
    put(radix - k, even.minus_i_times(odd));
  }
}

// `fixed` is the radix, or 0 for any odd prime.
template <int fixed, class Real>
void split_blocks(const typename FftTables<Real>::Level& level, Lanes<Real>* values, i64 blocks) {
  const int radix = fixed != 0 ? fixed : level.radix;
  const i64 rest = level.rest;
  const std::complex<Real>* roots = level.roots.data();
  const auto butterfly = [=](Lanes<Real>* x, auto put) {
    if constexpr (fixed == 2) {
      const Lanes<Real> difference = x[0] - x[rest];
      put(0, x[0] + x[rest]);
      put(1, difference);
    } else if constexpr (fixed == 4) {
      butterfly_4(x, rest, put);
    } else if constexpr (fixed == 8) {
      butterfly_8(x, rest, put);
    } else {
      butterfly_odd<fixed != 0 ? fixed : largest_fft_prime>(radix, roots, x, rest, put);
    }
  };
  for (Lanes<Real>* block = values; block != values + blocks * radix * rest; block += radix * rest) {
    butterfly(block, [=](int j, const Lanes<Real>& value) { block[j * rest] = value; });
    const std::complex<Real>* twiddles = level.twiddles.data();
    for (Lanes<Real>* x = block + 1; x != block + rest; ++x) {
      twiddles += radix - 1;
      butterfly(x, [=](int j, const Lanes<Real>& value) {
        x[j * rest] = j == 0 ? value : value * Lanes<Real>::all(twiddles[j - 1]);
      });
    }
  }
}

// Leaves result k at tables.places[k]. Goes depth first until the blocks fit the first-level cache.
template <class Real>
void transform(const FftTables<Real>& tables, Lanes<Real>* values, std::size_t depth = 0) {
  constexpr i64 cached_values = (16 << 10) / sizeof(Lanes<Real>);
  for (i64 blocks = 1; depth < tables.levels.size(); ++depth) {
    const auto& level = tables.levels[depth];
    switch (level.radix) {
      case 2: split_blocks<2>(level, values, blocks); break;
      case 3: split_blocks<3>(level, values, blocks); break;
      case 4: split_blocks<4>(level, values, blocks); break;
      case 5: split_blocks<5>(level, values, blocks); break;
      case 8: split_blocks<8>(level, values, blocks); break;
      default: split_blocks<0>(level, values, blocks);
    }
    if (level.radix * level.rest > cached_values) {
      for (int j = 0; j < level.radix; ++j) transform(tables, values + j * level.rest, depth + 1);
      return;
    }
    blocks *= level.radix;
  }
}

}  // namespace graft::cpu::GRAFT_ISA
