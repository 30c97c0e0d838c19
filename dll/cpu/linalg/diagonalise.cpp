// Reflections reduce a matrix to two real diagonals, and the implicit QR iteration with Wilkinson's shift removes the
// shorter: Golub and Van Loan, Matrix Computations, sections 8.3 and 8.6. That takes a tenth of the arithmetic of the
// GPU's Jacobi method.
#include "cpu/linalg/diagonalise.h"

#include <utility>

#include "core/function_ref.h"
#include "core/parallel.h"
#include "cpu/linalg/columns.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

// From this size on, one matrix is worth several threads.
constexpr i64 threaded_size = 128;

// Turns (x, y) into (length, 0).
struct Givens {
  f64 length, cosine = 1, sine = 0;

  Givens(f64 x, f64 y) : length(std::sqrt(x * x + y * y)) {
    if (length > 1e-150) {
      cosine = x / length, sine = y / length;
    } else {
      length = x;
    }
  }

  void turn(f64& x, f64& y) const {
    const f64 turned = cosine * x + sine * y;
    y = cosine * y - sine * x;
    x = turned;
  }
};

// The eigenvalue of [[a, b], [b, c]] that is nearer to c.
f64 wilkinson_shift(f64 a, f64 b, f64 c) {
  const f64 half = (a - c) / 2, divisor = half + std::copysign(std::sqrt(half * half + b * b), half);
  return divisor == 0 ? c : c - b * b / divisor;
}

// A symmetric tridiagonal matrix, or an upper bidiagonal one. e[k] lies to the right of d[k].
struct Diagonals {
  f64 *d, *e;
  i64 size;
  f64 epsilon, negligible;
  FunctionRef<void(i64, const Givens&)> turn_vectors;  // k and k + 1

  void iterate(bool is_symmetric) const {
    const auto is_split = [&](i64 k) {
      return std::abs(e[k]) <= std::max(epsilon / 2 * (std::abs(d[k]) + std::abs(d[k + 1])), negligible);
    };
    // A value takes two or three steps.
    for (i64 last = size - 1, steps = 0; last > 0 && steps < 30 * size; ++steps) {
      i64 first = last;
      while (first > 0 && !is_split(first - 1)) --first;
      if (first > 0) e[first - 1] = 0;
      if (first == last) {
        --last;
      } else if (is_symmetric) {
        symmetric_step(first, last);
      } else if (!splits_at_zero(first, last)) {
        bidiagonal_step(first, last);
      }
    }
  }

  void symmetric_step(i64 first, i64 last) const {
    f64 x = d[first] - wilkinson_shift(d[last - 1], e[last - 1], d[last]), bulge = e[first];
    for (i64 k = first; k < last; ++k) {
      const Givens givens(x, bulge);
      const f64 c = givens.cosine, s = givens.sine, mixed = (d[k + 1] - d[k]) * s + 2 * c * e[k];
      if (k > first) e[k - 1] = givens.length;
      d[k] += s * mixed;
      d[k + 1] -= s * mixed;
      x = e[k] = c * mixed - e[k];
      if (k + 1 < last) bulge = s * e[k + 1], e[k + 1] *= c;
      turn_vectors(k, givens);
    }
  }

  // The row of a zero on the diagonal can be cleared by rotations of rows, which leave the right vectors alone.
  bool splits_at_zero(i64 first, i64 last) const {
    i64 zero = last - 1;
    while (zero >= first && std::abs(d[zero]) > negligible) --zero;
    if (zero < first) return false;
    f64 bulge = std::exchange(e[zero], 0);
    d[zero] = 0;
    for (i64 k = zero + 1; k <= last; ++k) {
      const Givens givens(d[k], bulge);
      d[k] = givens.length;
      if (k < last) givens.turn(e[k], bulge = 0);
    }
    return true;
  }

  void bidiagonal_step(i64 first, i64 last) const {
    const f64 above = last - 1 > first ? e[last - 2] : 0, corner = d[last - 1], beside = e[last - 1];
    const f64 shift =
        wilkinson_shift(corner * corner + above * above, corner * beside, d[last] * d[last] + beside * beside);
    f64 x = d[first] * d[first] - shift, bulge = d[first] * e[first];
    for (i64 k = first; k < last; ++k) {
      const Givens columns(x, bulge);
      if (k > first) e[k - 1] = columns.length;
      columns.turn(d[k], e[k]);
      columns.turn(bulge = 0, d[k + 1]);
      turn_vectors(k, columns);
      const Givens rows(d[k], bulge);
      d[k] = rows.length;
      rows.turn(e[k], d[k + 1]);
      if (k + 1 < last) rows.turn(bulge = 0, e[k + 1]);
      x = e[k];
    }
  }
};

// Either way, the reflection of the columns from k + 1 on is left below the diagonal of column k.
template <class T>
struct Reduction {
  Columns<T> a;
  f64 *d, *e;
  T *taus, *work;

  // Gives the vector whole, with its head.
  const T* reflection_below(i64 k) const {
    T* const vector = a[k] + k + 1;
    taus[k] = make_reflection(vector, a.rows - k - 1);
    e[k] = field::real(std::exchange(vector[0], T(1)));
    return vector;
  }

  // Reads and updates the lower triangle alone.
  void to_tridiagonal() const {
    for (i64 k = 0; k < a.rows; ++k) {
      d[k] = field::real(a[k][k]);
      const i64 count = a.rows - k - 1;
      if (count == 0) break;
      const T* const v = reflection_below(k);
      const auto from_diagonal = [&](i64 j) { return a[k + 1 + j] + k + 1 + j; };
      std::fill_n(work, count, T(0));
      for (i64 j = 0; j < count; ++j) {
        work[j] = work[j] + dot(from_diagonal(j), v + j, count - j);
        subtract(work + j + 1, T(0) - v[j], from_diagonal(j) + 1, count - j - 1);
      }
      for (i64 j = 0; j < count; ++j) work[j] = taus[k] * work[j];
      subtract(work, taus[k] * dot(work, v, count) / field::RealOf<T>{2}, v, count);
      for (i64 j = 0; j < count; ++j) {
        subtract(from_diagonal(j), field::conjugate(work[j]), v + j, count - j);
        subtract(from_diagonal(j), field::conjugate(v[j]), work + j, count - j);
      }
    }
  }

  void to_bidiagonal() const {
    for (i64 k = 0; k < a.rows; ++k) {
      const i64 count = a.rows - k - 1;
      const T tau = field::conjugate(make_reflection(a[k] + k, count + 1));
      d[k] = field::real(a[k][k]);
      if (count == 0) break;
      for (i64 j = k + 1; j < a.rows; ++j) reflect_column(a[j] + k, tau, a[k] + k, count + 1);
      for (i64 j = k + 1; j < a.rows; ++j) a[k][j] = field::conjugate(a[j][k]);
      const T* const v = reflection_below(k);
      std::fill_n(work, count, T(0));
      for (i64 j = 0; j < count; ++j) subtract(work, T(0) - v[j], a[k + 1 + j] + k + 1, count);
      for (i64 j = 0; j < count; ++j) subtract(a[k + 1 + j] + k + 1, taus[k] * field::conjugate(v[j]), work, count);
    }
  }

  // A few columns share each reflection while it is in the cache.
  void multiply_reflections(const Columns<T>& vectors) const {
    const auto some = [&](i64 first, i64 end) {
      for (i64 j = first; j < end; ++j) {
        std::fill_n(vectors[j], a.rows, T(0));
        vectors[j][j] = T(1);
      }
      for (i64 k = end - 2; k >= 0; --k) {
        for (i64 j = std::max(first, k + 1); j < end; ++j) {
          reflect_column(vectors[j] + k + 1, taus[k], a[k] + k + 1, a.rows - k - 1);
        }
      }
    };
    a.rows < threaded_size ? some(0, a.rows) : parallel_for(a.rows, 8, some);
  }
};

// The vectors as strips of rows, and the rotations that they have yet to get.
template <class T>
class Strips {
 public:
  using Real = field::RealOf<T>;

  static i64 bytes(i64 size) { return count_for(size) * size * strip_bytes + 32 * size * i64{sizeof(Rotation<Real>)}; }

  Strips(const Columns<T>& vectors, std::byte* scratch)
      : vectors_(vectors),
        count_(count_for(vectors.rows)),
        strips_(reinterpret_cast<T*>(scratch)),
        pending_(reinterpret_cast<Rotation<Real>*>(strip(count_))) {
    for_pieces([](T* own, T* outside, i64 rows) { std::fill(std::copy_n(outside, rows, own), own + height, T(0)); });
  }

  void turn(i64 k, const Givens& givens) {
    pending_[waiting_++] = {k, static_cast<Real>(givens.cosine), static_cast<Real>(givens.sine)};
    if (waiting_ == 32 * vectors_.rows) catch_up();
  }

  void finish() {
    catch_up();
    for_pieces([](T* own, T* outside, i64 rows) { std::copy_n(own, rows, outside); });
  }

 private:
  static constexpr i64 height = strip_bytes / sizeof(T);

  static i64 count_for(i64 size) { return ceil_div(size, height); }
  T* strip(i64 number) const { return strips_ + number * vectors_.columns * height; }

  void for_pieces(void (*move)(T*, T*, i64)) const {
    for (i64 j = 0; j < vectors_.columns; ++j) {
      for (i64 number = 0; number < count_; ++number) {
        const i64 top = number * height;
        move(strip(number) + j * height, vectors_[j] + top, std::min(height, vectors_.rows - top));
      }
    }
  }

  void catch_up() {
    const auto some = [&](i64 first, i64 end) {
      for (i64 number = first; number < end; ++number) {
        GRAFT_SIMD(rotate_strip<Real>)(reinterpret_cast<Real*>(strip(number)), pending_, waiting_);
      }
    };
    vectors_.rows < threaded_size ? some(0, count_) : parallel_for(count_, 1, some);
    waiting_ = 0;
  }

  Columns<T> vectors_;
  i64 count_, waiting_ = 0;
  T* strips_;
  Rotation<Real>* pending_;
};

template <class T>
i64 reduction_bytes(i64 size) {
  return round_up(2 * size * i64{sizeof(f64) + sizeof(T)}, 64);
}

template <class T>
void diagonalise_one(const Columns<T>& matrix, bool is_hermitian, field::RealOf<T>* values, const Columns<T>* vectors,
                     std::byte* scratch) {
  const i64 size = matrix.rows;
  f64 *const d = reinterpret_cast<f64*>(scratch), *const e = d + size;
  T* const taus = reinterpret_cast<T*>(e + size);
  const Reduction<T> reduction{matrix, d, e, taus, taus + size};
  is_hermitian ? reduction.to_tridiagonal() : reduction.to_bidiagonal();
  std::optional<Strips<T>> strips;
  if (vectors) {
    reduction.multiply_reflections(*vectors);
    strips.emplace(*vectors, scratch + reduction_bytes<T>(size));
  }
  const auto turn_vectors = [&](i64 k, const Givens& givens) {
    if (strips) strips->turn(k, givens);
  };
  Diagonals{d, e, size, field::epsilon<T>, field::negligible<T>, turn_vectors}.iterate(is_hermitian);
  if (strips) strips->finish();
  for (i64 k = 0; k < size; ++k) values[k] = static_cast<field::RealOf<T>>(is_hermitian ? d[k] : std::abs(d[k]));
}

}  // namespace

void diagonalise_stack(Context& context, const View& matrices, bool is_hermitian, const View& values,
                       const View* vectors) {
  const i64 size = matrices.shape[1];
  with_field(matrices.type, [&]<class T>(T) {
    const auto some = [&](i64 first, i64 end, std::byte* scratch) {
      for (i64 number = first; number < end; ++number) {
        const Columns<T> own_vectors(vectors ? *vectors : matrices, number);
        diagonalise_one<T>({matrices, number}, is_hermitian, values.as<field::RealOf<T>>() + number * size,
                           vectors ? &own_vectors : nullptr, scratch);
      }
    };
    const i64 bytes = reduction_bytes<T>(size) + (vectors ? Strips<T>::bytes(size) : 0);
    parallel_for_with_scratch(context, matrices.shape[0], 4096 / (size * size), bytes, some);
  });
}

}  // namespace graft::cpu
