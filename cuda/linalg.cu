// Small dense systems, many at once. A team of lanes within a warp copies a matrix to a workspace and factors it there,
// each lane working on its own rows. A workspace is `size + 2` rows of `size | 1` elements: the odd pitch spreads a
// column over the banks, and the last two rows hold the order of the pivots and one solution. The teams of a warp keep
// in step, and one without a job has no rows.
#include "cuda/linalg.h"
#include "cuda/linalg_lanes.cuh"

namespace graft::cuda {
namespace {

template <typename T>
class Team {
 public:
  using Real = RealOf<T>;

  __device__ explicit Team(const LinalgArguments& a) : a_(a), pitch_(a.size | 1), member_(threadIdx.x & (a.team - 1)) {
    extern __shared__ uint4 shared[];
    const int in_block = threadIdx.x >> (__ffs(a.team) - 1), workspace = (a.size + 2) * pitch_;
    const i64 in_launch = i64{blockIdx.x} * a.teams + in_block;
    // Only c128 may be too large for shared memory, so the other types have its short addresses.
    work_ = sizeof(T) == 16 && a.workspaces ? static_cast<T*>(a.workspaces) + in_launch * workspace
                                            : reinterpret_cast<T*>(shared) + in_block * workspace;
    job_ = a.first_job + in_launch;
    has_job_ = in_block < a.teams && job_ < a.end_job;
    rows_ = has_job_ ? a.size : 0;
  }

  __device__ void run() const {
    const i64 matrix = quotient(job_, a_.groups), first = (job_ - matrix * a_.groups) * solve_group_columns;
    i64 rest = matrix;
    const T *source = static_cast<const T*>(a_.matrices.data), *sides = static_cast<const T*>(a_.sides.data);
    GRAFT_ROLLED for (int axis = 0; axis < a_.batch.rank; ++axis) {
      const i64 next = axis + 1 < a_.batch.rank ? quotient(rest, a_.batch.sizes[axis]) : 0;
      source += (rest - next * a_.batch.sizes[axis]) * a_.batch.left_strides[axis];
      sides += (rest - next * a_.batch.sizes[axis]) * a_.batch.right_strides[axis];
      rest = next;
    }
    load(source);
    const int status = a_.is_cholesky ? factor_symmetrically() : factor_with_pivots();
    if (has_job_ && member_ == 0 && first == 0) a_.statuses[matrix] = status;

    T* const result = static_cast<T*>(a_.result) + matrix * a_.size * a_.columns + first;
    const int columns = min(a_.columns - first, i64{solve_group_columns});
    sides += first * a_.sides.column_stride;
    if (!a_.is_cholesky && 2 * a_.columns <= a_.team) {
      GRAFT_ROLLED for (int j = 0; j < a_.columns; ++j) {
        substitute_together(sides + j * a_.sides.column_stride, result + j, status);
      }
      return;
    }
    GRAFT_ROLLED for (int j = member_; j < columns; j += a_.team) {
      if (status == 0 && !a_.is_cholesky) {
        substitute(sides + j * a_.sides.column_stride, result + j);
      } else {
        GRAFT_ROLLED for (int i = 0; i < rows_; ++i) {
          result[i * a_.columns + j] = status != 0 ? failed() : j <= i ? at(i, j) : T(0);
        }
      }
    }
  }

 private:
  __device__ T& at(int row, int column) const { return work_[row * pitch_ + column]; }
  __device__ int* order() const { return reinterpret_cast<int*>(&at(a_.size, 0)); }
  static __device__ T failed() { return Real{NAN} * T(1); }

  __device__ void load(const T* matrix) const {
    GRAFT_ROLLED for (int j = member_; j < rows_; j += a_.team) {
      order()[j] = j;
      const T* from = matrix + j * a_.matrices.column_stride;
      GRAFT_UNROLLED(4) for (int i = 0; i < rows_; ++i, from += a_.matrices.row_stride) at(i, j) = *from;
    }
    __syncwarp();
  }

  // LU with partial pivoting. Gives 0, or the number from 1 of the first pivot that is zero.
  __device__ int factor_with_pivots() const {
    int status = 0;
    GRAFT_ROLLED for (int k = 0; k < a_.size; ++k) {
      Pivot<Real> best{-1, k};
      GRAFT_ROLLED for (int i = k + member_; i < rows_; i += a_.team) {
        if (pivot_size(at(i, k)) > best.size) best = {pivot_size(at(i, k)), i};
      }
      best.agree(a_.team);
      if (best.size == 0 && status == 0) status = k + 1;
      __syncwarp();
      GRAFT_ROLLED for (int j = member_; j < rows_ && best.row != k; j += a_.team) {
        exchange(at(k, j), at(best.row, j));
        if (j == 0) exchange(order()[k], order()[best.row]);
      }
      __syncwarp();
      GRAFT_ROLLED for (int i = k + 1 + member_; i < rows_; i += a_.team) {
        const T factor = at(i, k) = quotient(at(i, k), at(k, k));
        subtract_multiple(&at(i, k + 1), &at(k, k + 1), factor, rows_ - k - 1);
      }
      __syncwarp();
    }
    return status;
  }

  static __device__ void subtract_multiple(T* __restrict__ row, const T* __restrict__ other, T factor, int count) {
    GRAFT_UNROLLED(4) for (int j = 0; j < count; ++j) row[j] = row[j] - factor * other[j];
  }

  // A lane has a column to itself.
  __device__ void substitute(const T* side, T* solution) const {
    GRAFT_ROLLED for (int step = 0; step < 2 * rows_; ++step) {
      const bool is_upward = step >= rows_;
      const int i = is_upward ? 2 * rows_ - 1 - step : step, end = is_upward ? rows_ : i;
      T value = is_upward ? solution[i * a_.columns] : side[order()[i] * a_.sides.row_stride];
      GRAFT_UNROLLED(4) for (int j = is_upward ? i + 1 : 0; j < end; ++j) {
        value = value - at(i, j) * solution[j * a_.columns];
      }
      solution[i * a_.columns] = is_upward ? quotient(value, at(i, i)) : value;
    }
  }

  __device__ void substitute_together(const T* side, T* solution, int status) const {
    T* const x = &at(a_.size + 1, 0);
    GRAFT_ROLLED for (int i = member_; i < rows_; i += a_.team) x[i] = side[order()[i] * a_.sides.row_stride];
    GRAFT_ROLLED for (int step = 0; step < 2 * a_.size; ++step) {
      __syncwarp();
      if (!has_job_) continue;
      const bool is_upward = step >= rows_;
      const int k = is_upward ? 2 * rows_ - 1 - step : step, end = is_upward ? k : rows_;
      const T known = is_upward ? quotient(x[k], at(k, k)) : x[k];
      if (is_upward && member_ == 0) solution[k * a_.columns] = status != 0 ? failed() : known;
      GRAFT_ROLLED for (int i = (is_upward ? 0 : k + 1) + member_; i < end; i += a_.team) x[i] =
          x[i] - at(i, k) * known;
    }
    __syncwarp();
  }

  // Cholesky-Crout on the lower triangle. Gives 0, or the order of the first leading minor that is not positive.
  __device__ int factor_symmetrically() const {
    int status = 0;
    GRAFT_ROLLED for (int k = 0; k < a_.size; ++k) {
      GRAFT_ROLLED for (int i = k + member_; i < rows_; i += a_.team) {
        T value = at(i, k);
        GRAFT_UNROLLED(4) for (int j = 0; j < k; ++j) value = value - at(i, j) * conjugate(at(k, j));
        at(i, k) = value;
      }
      __syncwarp();
      const Real square = has_job_ ? real(at(k, k)) : 1;
      if (!(square > 0) && status == 0) status = k + 1;
      const T root = std::sqrt(square);
      __syncwarp();
      GRAFT_ROLLED for (int i = k + member_; i < rows_; i += a_.team) at(i, k) =
          i == k ? root : quotient(at(i, k), root);
      __syncwarp();
    }
    return status;
  }

  const LinalgArguments& a_;
  int rows_, pitch_, member_;
  bool has_job_;
  T* work_;
  i64 job_;
};

}  // namespace

GRAFT_KERNEL(factor_f32, LinalgArguments) { Team<f32>(a).run(); }
GRAFT_KERNEL(factor_f64, LinalgArguments) { Team<f64>(a).run(); }
GRAFT_KERNEL(factor_c64, LinalgArguments) { Team<Complex<f32>>(a).run(); }
GRAFT_KERNEL(factor_c128, LinalgArguments) { Team<Complex<f64>>(a).run(); }

}  // namespace graft::cuda
