// Small dense systems, many at once. A team of lanes within a warp copies a matrix to a workspace and factors it there,
// each lane working on its own rows. A workspace is `size + 1` rows of `size | 1` elements: the odd pitch spreads a
// column over the banks, and the last row holds the order of the pivots.
#include "cuda/linalg.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real, imaginary;
};

// The arithmetic that the algorithms need, for reals and then for complex numbers.
template <typename T>
struct Field {
  using Real = T;
  static __device__ T of(Real real, Real = 0) { return real; }
  static __device__ Real real(T a) { return a; }
  static __device__ T conjugate(T a) { return a; }
  static __device__ Real size(T a) { return fabs(a); }
  static __device__ T less_product(T from, T a, T b) { return fma(-a, b, from); }
  static __device__ T quotient(T a, T b) { return a / b; }
};

template <typename Part>
struct Field<Complex<Part>> {
  using Real = Part;
  using T = Complex<Part>;
  static __device__ T of(Real real, Real imaginary = 0) { return {real, imaginary}; }
  static __device__ Real real(T a) { return a.real; }
  static __device__ T conjugate(T a) { return {a.real, -a.imaginary}; }
  static __device__ Real size(T a) { return fabs(a.real) + fabs(a.imaginary); }
  static __device__ T less_product(T from, T a, T b) {
    return {fma(a.imaginary, b.imaginary, fma(-a.real, b.real, from.real)),
            fma(-a.imaginary, b.real, fma(-a.real, b.imaginary, from.imaginary))};
  }
  // Smith's method, which squares neither part of the divisor.
  static __device__ __noinline__ T quotient(T a, T b) {
    if (fabs(b.real) < fabs(b.imaginary)) a = {a.imaginary, -a.real}, b = {b.imaginary, -b.real};
    const Real ratio = b.imaginary / b.real, scale = fma(b.imaginary, ratio, b.real);
    return {fma(a.imaginary, ratio, a.real) / scale, fma(-a.real, ratio, a.imaginary) / scale};
  }
};

template <typename T>
class Team {
 public:
  using F = Field<T>;
  using Real = typename F::Real;

  __device__ explicit Team(const LinalgArguments& a)
      : a_(a), size_(a.size), pitch_(a.size | 1), member_(threadIdx.x & (a.team - 1)) {
    extern __shared__ uint4 shared[];
    lanes_ = all_lanes >> (warp_lanes - a.team) << (threadIdx.x % warp_lanes - member_);
    const int in_block = threadIdx.x / a.team, workspace = (size_ + 1) * pitch_;
    const i64 in_launch = i64{blockIdx.x} * (blockDim.x / a.team) + in_block;
    work_ = a.workspaces ? static_cast<T*>(a.workspaces) + in_launch * workspace
                         : reinterpret_cast<T*>(shared) + in_block * workspace;
    job_ = a.first_job + in_launch;
  }

  __device__ void solve() const {
    if (job_ >= a_.end_job) return;
    const i64 matrix = job_ / a_.groups, first = (job_ - matrix * a_.groups) * solve_group_columns;
    const BatchOffsets offsets(a_.batch, matrix);
    load(offsets.left);
    const int status = factor_with_pivots();
    if (member_ == 0 && first == 0) a_.statuses[matrix] = status;

    const i64 end = min(first + solve_group_columns, a_.columns);
    for (i64 column = first + member_; column < end; column += a_.team) {
      const T* side = static_cast<const T*>(a_.sides.data) + offsets.right + column * a_.sides.column_stride;
      T* solution = static_cast<T*>(a_.result) + matrix * size_ * a_.columns + column;
      if (status == 0) {
        substitute(side, solution);
      } else {
        for (int i = 0; i < size_; ++i) solution[i * a_.columns] = failed();
      }
    }
  }

  __device__ void cholesky() const {
    if (job_ >= a_.end_job) return;
    load(BatchOffsets(a_.batch, job_).left);
    const int status = factor_symmetrically();
    if (member_ == 0) a_.statuses[job_] = status;
    T* result = static_cast<T*>(a_.result) + job_ * size_ * size_;
    for (int i = 0; i < size_; ++i) {
      for (int j = member_; j < size_; j += a_.team) {
        result[i * size_ + j] = status != 0 ? failed() : j <= i ? at(i, j) : F::of(0);
      }
    }
  }

 private:
  __device__ T& at(int row, int column) const { return work_[row * pitch_ + column]; }
  __device__ int* order() const { return reinterpret_cast<int*>(&at(size_, 0)); }
  __device__ void meet() const { __syncwarp(lanes_); }
  static __device__ T failed() { return F::of(nanf(""), nanf("")); }

  __device__ void load(i64 offset) const {
    const T* matrix = static_cast<const T*>(a_.matrices.data) + offset;
    for (int j = member_; j < size_; j += a_.team) {
      order()[j] = j;
#pragma unroll 4
      for (int i = 0; i < size_; ++i) {
        const T* from = matrix + i * a_.matrices.row_stride + j * a_.matrices.column_stride;
        at(i, j) = *from;
      }
    }
    meet();
  }

  // The first row, from the diagonal down, with the largest entry in this column. A NaN counts as infinite.
  __device__ int find_pivot(int column) const {
    Real largest = -1;
    int pivot = column;
    for (int i = column + member_; i < size_; i += a_.team) {
      const Real size = fmin(F::size(at(i, column)), Real{INFINITY});
      if (size > largest) largest = size, pivot = i;
    }
    for (int distance = a_.team / 2; distance > 0; distance /= 2) {
      const Real size = __shfl_xor_sync(lanes_, largest, distance);
      const int row = __shfl_xor_sync(lanes_, pivot, distance);
      if (size > largest || (size == largest && row < pivot)) largest = size, pivot = row;
    }
    return pivot;
  }

  // LU with partial pivoting. Gives 0, or the number from 1 of the first pivot that is zero.
  __device__ int factor_with_pivots() const {
    for (int k = 0; k < size_; ++k) {
      const int pivot = find_pivot(k);
      meet();
      for (int j = member_; j < size_ && pivot != k; j += a_.team) exchange(at(k, j), at(pivot, j));
      if (member_ == 0) exchange(order()[k], order()[pivot]);
      meet();
      const T diagonal = at(k, k);
      if (F::size(diagonal) == 0) return k + 1;
      for (int i = k + 1 + member_; i < size_; i += a_.team) {
        const T factor = at(i, k) = F::quotient(at(i, k), diagonal);
        subtract_multiple(&at(i, k + 1), &at(k, k + 1), factor, size_ - k - 1);
      }
      meet();
    }
    return 0;
  }

  static __device__ void subtract_multiple(T* __restrict__ row, const T* __restrict__ other, T factor, int count) {
#pragma unroll 4
    for (int j = 0; j < count; ++j) row[j] = F::less_product(row[j], factor, other[j]);
  }

  template <typename Value>
  static __device__ void exchange(Value& a, Value& b) {
    const Value first = a;
    a = b;
    b = first;
  }

  __device__ void substitute(const T* side, T* solution) const {
    const auto less_known = [&](T value, int row, int first, int end) {
#pragma unroll 4
      for (int j = first; j < end; ++j) value = F::less_product(value, at(row, j), solution[j * a_.columns]);
      return value;
    };
    for (int i = 0; i < size_; ++i)
      solution[i * a_.columns] = less_known(side[order()[i] * a_.sides.row_stride], i, 0, i);
    for (int i = size_ - 1; i >= 0; --i) {
      solution[i * a_.columns] = F::quotient(less_known(solution[i * a_.columns], i, i + 1, size_), at(i, i));
    }
  }

  // Cholesky-Crout on the lower triangle. Gives 0, or the order of the first leading minor that is not positive.
  __device__ int factor_symmetrically() const {
    for (int k = 0; k < size_; ++k) {
      for (int i = k + member_; i < size_; i += a_.team) {
        T value = at(i, k);
#pragma unroll 4
        for (int j = 0; j < k; ++j) value = F::less_product(value, at(i, j), F::conjugate(at(k, j)));
        at(i, k) = value;
      }
      meet();
      const Real square = F::real(at(k, k));
      if (!(square > 0)) return k + 1;
      const T root = F::of(sqrt(square));
      meet();
      for (int i = k + member_; i < size_; i += a_.team) at(i, k) = i == k ? root : F::quotient(at(i, k), root);
      meet();
    }
    return 0;
  }

  const LinalgArguments& a_;
  int size_, pitch_, member_;
  u32 lanes_;
  T* work_;
  i64 job_;
};

}  // namespace

#define GRAFT_LINALG_KERNELS(name, T)                                           \
  __global__ void solve_##name(const LinalgArguments a) { Team<T>(a).solve(); } \
  __global__ void cholesky_##name(const LinalgArguments a) { Team<T>(a).cholesky(); }

extern "C" {
GRAFT_LINALG_KERNELS(f32, f32)
GRAFT_LINALG_KERNELS(f64, f64)
GRAFT_LINALG_KERNELS(c64, Complex<f32>)
GRAFT_LINALG_KERNELS(c128, Complex<f64>)
}

}  // namespace graft::cuda
