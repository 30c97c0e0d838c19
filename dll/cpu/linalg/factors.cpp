#include "backend/linalg_factors.h"
#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/linalg/columns.h"
#include "cpu/linalg/diagonalise.h"

namespace graft::cpu {
namespace {

template <class T>
T* list_of(const View& lists, i64 number) {
  return lists.as<T>() + number * lists.strides[0];
}

// Shares jobs of about so many multiply-adds between the threads.
void for_jobs(i64 jobs, i64 steps, FunctionRef<void(i64)> work) {
  parallel_for(jobs, std::max<i64>((1 << 17) / (steps + 32), 1), [&](i64 first, i64 end) {
    for (i64 job = first; job < end; ++job) work(job);
  });
}

// Calls work(matrix, column).
template <class Work>
void for_columns(const View& stack, i64 steps, Work work) {
  const i64 columns = stack.shape[2];
  for_jobs(stack.shape[0] * columns, steps, [&](i64 job) { work(job / columns, job % columns); });
}

template <class T>
void eliminate_panel(const Columns<T>& a, i32* pivots) {
  for (i64 k = 0; k < a.columns; ++k) {
    T* const column = a[k];
    if (pivots) {
      i64 pivot = k;
      auto largest = field::pivot_size(column[k]);
      for (i64 i = k + 1; i < a.rows; ++i) {
        if (field::pivot_size(column[i]) > largest) largest = field::pivot_size(column[pivot = i]);
      }
      pivots[k] = static_cast<i32>(pivot - k);
      for (i64 j = 0; j < a.columns; ++j) std::swap(a[j][k], a[j][pivot]);
    }
    const T diagonal = column[k];
    if (field::pivot_size(diagonal) == 0) continue;
    for (i64 i = k + 1; i < a.rows; ++i) column[i] = column[i] / diagonal;
    for (i64 j = k + 1; j < a.columns; ++j) subtract(a[j] + k + 1, a[j][k], column + k + 1, a.rows - k - 1);
  }
}

template <class T>
void substitute_column(const Columns<T>& a, bool is_upper, T* x) {
  if (is_upper) {
    for (i64 k = a.rows - 1; k >= 0; --k) subtract(x, x[k] = x[k] / a[k][k], a[k], k);
  } else {
    for (i64 k = 0; k < a.rows; ++k) subtract(x + k + 1, x[k], a[k] + k + 1, a.rows - k - 1);
  }
}

template <class T>
void reflect_panel(const Columns<T>& a, T* taus) {
  for (i64 k = 0; k < a.columns; ++k) {
    taus[k] = make_reflection(a[k] + k, a.rows - k);
    for (i64 j = k + 1; j < a.columns; ++j) reflect_column(a[j] + k, field::conjugate(taus[k]), a[k] + k, a.rows - k);
  }
}

template <class T>
void apply_panel(const Columns<T>& a, const T* taus, bool is_adjoint, T* target) {
  for (i64 step = 0; step < a.columns; ++step) {
    const i64 k = is_adjoint ? step : a.columns - 1 - step;
    reflect_column(target + k, is_adjoint ? field::conjugate(taus[k]) : taus[k], a[k] + k, a.rows - k);
  }
}

class CpuLinalgFactors final : public LinalgFactors {
 public:
  explicit CpuLinalgFactors(Device& device) : device_(device) {}

  i64 panel_width(Type /*type*/, i64 rows) const override { return rows <= 64 ? rows : 16; }

  void eliminate(const View& panels, const View* pivots) override {
    with_field(panels.type, [&]<class T>(T) {
      for_jobs(panels.shape[0], panel_steps(panels), [&](i64 number) {
        eliminate_panel<T>({panels, number}, pivots ? list_of<i32>(*pivots, number) : nullptr);
      });
    });
  }

  void exchange_rows(const View& stack, i64 first, const View& pivots) override {
    const i64 width = pivots.shape[1];
    with_field(stack.type, [&]<class T>(T) {
      for_columns(stack, 16 * width, [&](i64 number, i64 j) {
        if (j >= first && j < first + width) return;
        T* const column = Columns<T>(stack, number)[j];
        const i32* const others = list_of<i32>(pivots, number);
        for (i64 k = 0; k < width; ++k) std::swap(column[k], column[k + others[k]]);
      });
    });
  }

  void substitute(const View& triangles, bool is_upper, const View& sides) override {
    with_field(sides.type, [&]<class T>(T) {
      for_columns(sides, sides.shape[1] * sides.shape[1], [&](i64 number, i64 j) {
        substitute_column<T>({triangles, number}, is_upper, Columns<T>(sides, number)[j]);
      });
    });
  }

  void reflect(const View& panels, const View& taus) override {
    with_field(panels.type, [&]<class T>(T) {
      for_jobs(panels.shape[0], panel_steps(panels), [&](i64 number) {
        reflect_panel<T>({panels, number}, list_of<T>(taus, number));
      });
    });
  }

  void apply_reflections(const View& panels, const View& taus, bool is_adjoint, const View& targets) override {
    with_field(panels.type, [&]<class T>(T) {
      for_columns(targets, panels.shape[1] * panels.shape[2], [&](i64 number, i64 j) {
        apply_panel<T>({panels, number}, list_of<T>(taus, number), is_adjoint, Columns<T>(targets, number)[j]);
      });
    });
  }

  void diagonalise(const View& matrices, bool is_hermitian, const View& values, const View* vectors) override {
    diagonalise_stack(device_, matrices, is_hermitian, values, vectors);
  }

 private:
  static i64 panel_steps(const View& panels) { return panels.shape[1] * panels.shape[2] * panels.shape[2]; }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_linalg_factors(Device& device) { return std::make_unique<CpuLinalgFactors>(device); }

}  // namespace graft::cpu
