#include "gpu/fft/butterfly.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "backend/fft_roots.h"

namespace graft::gpu::fft {
namespace {

// a * exp(-2 pi i k / n). Quarter turns cost nothing, and the product in an eighth of a turn fuses with the next sum.
Complex rotate(Complex a, size_t k, size_t n) {
  if (8 * k % n != 0) {
    const auto root = unit_root(k, n);
    return scaled(a, root.real(), scaled(times_minus_i(a), -root.imag()));
  }
  const size_t eighths = 8 * k / n;
  for (size_t quarter = 0; quarter < eighths / 2; ++quarter) a = times_minus_i(a);
  return eighths % 2 == 0 ? a : scaled(a + times_minus_i(a), std::sqrt(0.5));
}

// Inputs j and n - j meet the same cosines and opposite sines, which quarters the products.
Values odd_prime_butterfly(const Values& x) {
  const size_t n = x.size();
  Values sums(n);
  Values differences(n);
  Values y(n, x[0]);
  for (size_t j = 1; 2 * j < n; ++j) {
    sums[j] = x[j] + x[n - j];
    differences[j] = x[j] - x[n - j];
    y[0] = y[0] + sums[j];
  }
  for (size_t k = 1; 2 * k < n; ++k) {
    Complex even = x[0];
    Complex odd;
    for (size_t j = 1; 2 * j < n; ++j) {
      const auto root = unit_root(j * k, n);
      even = scaled(sums[j], root.real(), even);
      odd = scaled(differences[j], -root.imag(), odd);
    }
    odd = times_minus_i(odd);
    y[k] = even + odd;
    y[n - k] = even - odd;
  }
  return y;
}

// Cooley-Tukey on `rows` x `columns` values; coprime sides need no twiddles with Good and Thomas's indexing.
Values composite_butterfly(const Values& x, size_t rows) {
  const size_t n = x.size();
  const size_t columns = n / rows;
  const bool coprime = std::gcd(rows, columns) == 1;
  std::vector<Values> table(rows, Values(columns));
  for (size_t c = 0; c < columns; ++c) {
    Values column(rows);
    for (size_t r = 0; r < rows; ++r) column[r] = x[(r * columns + c * (coprime ? rows : 1)) % n];
    column = butterfly(column);
    for (size_t r = 0; r < rows; ++r) table[r][c] = coprime ? column[r] : rotate(column[r], r * c, n);
  }
  for (Values& row : table) row = butterfly(row);
  Values y(n);
  for (size_t k = 0; k < n; ++k) y[k] = table[k % rows][coprime ? k % columns : k / rows];
  return y;
}

}  // namespace

Values butterfly(const Values& x) {
  const size_t n = x.size();
  if (n == 1) return x;
  if (n == 2) return {x[0] + x[1], x[0] - x[1]};
  if (n > 4 && n % 4 == 0) return composite_butterfly(x, 4);
  for (size_t factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return composite_butterfly(x, factor);
  }
  return odd_prime_butterfly(x);
}

void apply_powers(Values& values, const Values& doublings, const Complex* common) {
  Values powers(values.size());
  if (common) powers[0] = *common;
  for (size_t m = 1; m < values.size(); ++m) {
    const Complex& top = doublings[std::bit_width(m) - 1];
    const size_t rest = m - std::bit_floor(m);
    powers[m] = rest == 0 && !common ? top : powers[rest] * top;
  }
  for (size_t m = common ? 0 : 1; m < values.size(); ++m) values[m] = values[m] * powers[m];
}

}  // namespace graft::gpu::fft
