#include "backend/linalg.h"

#include <complex>

#include "cpu/device.h"
#include "cpu/linalg/columns.h"
#include "cpu/linalg/matmul.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

constexpr i64 piece_steps = 1 << 19;  // multiply-adds that are worth handing to a thread

template <class T>
Matrix<T> matrix_at(const View& stack, i64 number) {
  T* data = stack.as<T>();
  for (int axis = stack.rank() - 3; axis > 0; number /= stack.shape[axis--]) {
    data += number % stack.shape[axis] * stack.strides[axis];
  }
  data += number * stack.strides[0];
  return {data, matrix_rows(stack), stack.shape.back(), matrix_row_stride(stack), stack.strides.back()};
}

template <class T>
Matrix<T> block_of(const Matrix<T>& matrix, i64 top, i64 side, i64 rows, i64 columns) {
  return {&matrix(top, side), std::min(rows, matrix.rows - top), std::min(columns, matrix.columns - side),
          matrix.row_stride, matrix.column_stride};
}

template <class T>
void multiply_directly(const Matrix<T>& left, const Matrix<T>& right, int sign, const Matrix<T>& result) {
  constexpr i64 run = 256;  // summing in two levels keeps a long product's error small
  for (i64 i = 0; i < result.rows; ++i) {
    for (i64 j = 0; j < result.columns; ++j) {
      f64 sum = 0;
      for (i64 first = 0; first < left.columns; first += run) {
        f64 part = 0;
        for (i64 k = first; k < std::min(first + run, left.columns); ++k) part += f64{left(i, k)} * right(k, j);
        sum += part;
      }
      result(i, j) = static_cast<T>(sign == 0 ? sum : result(i, j) + sign * sum);
    }
  }
}

template <class T>
Matrix<T> flipped(const Matrix<T>& matrix) {
  return {matrix.data, matrix.columns, matrix.rows, matrix.column_stride, matrix.row_stride};
}

// A block of a matrix times a column, read once and where it lies. Tells whether the strides allowed that.
template <class T>
bool multiply_by_column(const Matrix<T>& matrix, const Matrix<T>& column, int sign, const Matrix<T>& result) {
  const bool by_rows = matrix.column_stride == 1 && column.row_stride == 1 && matrix.columns >= long_column;
  if (!by_rows && (matrix.row_stride != 1 || matrix.rows < long_column)) return false;
  std::array<f64, product_block_columns> sums;
  std::fill_n(sums.begin(), matrix.rows, 0);
  const i64 run = by_rows ? 2048 : 64;
  for (i64 first = 0; first < matrix.columns; first += run) {
    const i64 count = std::min(run, matrix.columns - first);
    if (by_rows) {
      for (i64 i = 0; i < matrix.rows; ++i) sums[i] += dot(&matrix(i, first), &column(first, 0), count);
    } else {
      std::array<T, product_block_columns> parts;
      std::fill_n(parts.begin(), matrix.rows, 0);
      i64 k = first;
      for (std::array<T, columns_at_once> factors; k + columns_at_once <= first + count; k += columns_at_once) {
        for (i64 j = 0; j < columns_at_once; ++j) factors[j] = column(k + j, 0);
        GRAFT_SIMD(add_columns<T>)(parts.data(), factors.data(), &matrix(0, k), matrix.column_stride, matrix.rows);
      }
      for (; k < first + count; ++k) subtract(parts.data(), -column(k, 0), &matrix(0, k), matrix.rows);
      for (i64 i = 0; i < matrix.rows; ++i) sums[i] += parts[i];
    }
  }
  for (i64 i = 0; i < matrix.rows; ++i)
    result(i, 0) = static_cast<T>(sign == 0 ? sums[i] : result(i, 0) + sign * sums[i]);
  return true;
}

template <class T>
void multiply_stacks(Device& device, const View& left, const View& right, int sign, const View& result) {
  const i64 rows = matrix_rows(result), columns = result.shape.back(), inner = left.shape.back();
  const i64 down = ceil_div(rows, product_block_rows), across = ceil_div(columns, product_block_columns);
  const i64 block_steps = std::min(rows, product_block_rows) * std::min(columns, product_block_columns) * inner;
  const bool is_tiny = rows * columns <= 16;
  const i64 jobs = leading_shape(result).product() * down * across;
  const i64 bytes = is_tiny ? 0 : ProductScratch<T>(rows, columns, inner).bytes();
  parallel_for_with_scratch(
      device, jobs, piece_steps / block_steps, bytes, [&](i64 first, i64 end, std::byte* scratch) {
        for (i64 job = first; job < end; ++job) {
          // Divisions would cost more than a tiny product.
          const i64 number = is_tiny ? job : job / (down * across);
          const i64 top = is_tiny ? 0 : job / across % down * product_block_rows;
          const i64 side = is_tiny ? 0 : job % across * product_block_columns;
          const auto a = block_of(matrix_at<T>(left, number), top, 0, product_block_rows, inner);
          const auto b = block_of(matrix_at<T>(right, number), 0, side, inner, product_block_columns);
          const auto c = block_of(matrix_at<T>(result, number), top, side, product_block_rows, product_block_columns);
          if (columns == 1 && multiply_by_column(a, b, sign, c)) continue;
          if (rows == 1 && multiply_by_column(flipped(b), flipped(a), sign, flipped(c))) continue;
          if (is_tiny) {
            multiply_directly(a, b, sign, c);
          } else {
            GRAFT_SIMD(multiply_block<T>)(a, b, sign, c, scratch);
          }
        }
      });
}

template <class T>
T conjugate(T value) {
  return value;
}

template <class T>
std::complex<T> conjugate(std::complex<T> value) {
  return std::conj(value);
}

template <class T>
void mark_failed(const Matrix<T>& packed) {
  // Multiplying makes both parts of a complex number NaN.
  std::fill_n(packed.data, packed.rows * packed.columns,
              T{1} * std::numeric_limits<decltype(std::real(T{}))>::quiet_NaN());
}

template <class T>
void copy_matrix(const Matrix<T>& from, const Matrix<T>& to) {
  for (i64 i = 0; i < from.rows; ++i) {
    for (i64 j = 0; j < from.columns; ++j) to(i, j) = from(i, j);
  }
}

template <class T>
void subtract_multiple(T* row, const T* other, T factor, i64 count) {
  for (i64 j = 0; j < count; ++j) row[j] -= factor * other[j];
}

// Gaussian elimination with partial pivoting, in place on packed matrices. Gives the status.
template <class T>
i32 eliminate(const Matrix<T>& a, const Matrix<T>& x) {
  const i64 size = a.rows, columns = x.columns;
  const auto magnitude = [](T value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); };
  const auto x_row = [&](i64 i) { return x.data + i * columns; };
  for (i64 k = 0; k < size; ++k) {
    i64 pivot = k;
    for (i64 i = k + 1; i < size; ++i) {
      if (magnitude(a(i, k)) > magnitude(a(pivot, k)) || a(i, k) != a(i, k)) pivot = i;
    }
    if (a(pivot, k) == T{0}) return static_cast<i32>(k + 1);
    if (pivot != k) {
      std::swap_ranges(&a(k, k), &a(k, 0) + size, &a(pivot, k));
      std::swap_ranges(x_row(k), x_row(k + 1), x_row(pivot));
    }
    for (i64 i = k + 1; i < size; ++i) {
      const T factor = a(i, k) / a(k, k);
      subtract_multiple(&a(i, k + 1), &a(k, k + 1), factor, size - k - 1);
      subtract_multiple(x_row(i), x_row(k), factor, columns);
    }
  }
  for (i64 k = size - 1; k >= 0; --k) {
    for (i64 j = 0; j < columns; ++j) x(k, j) /= a(k, k);
    for (i64 i = 0; i < k; ++i) subtract_multiple(x_row(i), x_row(k), a(i, k), columns);
  }
  return 0;
}

// Cholesky-Banachiewicz, a row at a time. Gives the status.
template <class T>
i32 factor_symmetrically(const Matrix<T>& a, const Matrix<T>& lower) {
  for (i64 i = 0; i < a.rows; ++i) {
    for (i64 j = 0; j <= i; ++j) {
      T value = a(i, j);
      for (i64 k = 0; k < j; ++k) value -= lower(i, k) * conjugate(lower(j, k));
      if (i == j && !(std::real(value) > 0)) return static_cast<i32>(i + 1);
      lower(i, j) = i == j ? std::sqrt(std::real(value)) : value / std::real(lower(j, j));
    }
    for (i64 j = i + 1; j < a.rows; ++j) lower(i, j) = 0;
  }
  return 0;
}

// Solves if there are sides, and otherwise gives Cholesky factors.
template <class T>
void factor_stack(Device& device, const View& matrices, const View* sides, const View& results, const View& statuses) {
  const i64 size = matrices.shape.back();
  const i64 grain = piece_steps / (size * size * (size + results.shape.back()) + 64);
  const i64 bytes = sides ? size * size * i64{sizeof(T)} : 0;
  parallel_for_with_scratch(device, statuses.size(), grain, bytes, [&](i64 first, i64 end, std::byte* scratch) {
    const Matrix<T> work{reinterpret_cast<T*>(scratch), size, size, size, 1};
    for (i64 number = first; number < end; ++number) {
      const Matrix<T> matrix = matrix_at<T>(matrices, number), result = matrix_at<T>(results, number);
      if (sides) {
        copy_matrix(matrix, work);
        copy_matrix(matrix_at<T>(*sides, number), result);
      }
      const i32 status = sides ? eliminate(work, result) : factor_symmetrically(matrix, result);
      if (status != 0) mark_failed(result);
      statuses.as<i32>()[number] = status;
    }
  });
}

class CpuLinalg final : public Linalg {
 public:
  explicit CpuLinalg(Device& device) : device_(device) {}

  void multiply(const View& left, const View& right, Update update, const View& result) override {
    const auto run = result.type == Type::f32 ? multiply_stacks<f32> : multiply_stacks<f64>;
    run(device_, left, right, static_cast<int>(update), result);
  }

  void solve(const View& matrices, const View& sides, const View& result, const View& statuses) override {
    factor(matrices, &sides, result, statuses);
  }

  void cholesky(const View& matrices, const View& result, const View& statuses) override {
    factor(matrices, nullptr, result, statuses);
  }

 private:
  void factor(const View& matrices, const View* sides, const View& result, const View& statuses) {
    switch (result.type) {
      case Type::f32: return factor_stack<f32>(device_, matrices, sides, result, statuses);
      case Type::f64: return factor_stack<f64>(device_, matrices, sides, result, statuses);
      case Type::c64: return factor_stack<std::complex<f32>>(device_, matrices, sides, result, statuses);
      default: return factor_stack<std::complex<f64>>(device_, matrices, sides, result, statuses);
    }
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_linalg(Device& device) { return std::make_unique<CpuLinalg>(device); }

}  // namespace graft::cpu
