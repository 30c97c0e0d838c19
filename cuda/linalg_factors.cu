// The steps of LU and QR, and Jacobi's method. Each kernel serves millions of tiny matrices and one large one alike,
// by the size of its crews. A crew without a job goes through every step, with no elements.
#include "cuda/linalg_factors.h"
#include "cuda/linalg_lanes.cuh"

namespace graft::cuda {
namespace {

struct Crew {
  int lanes, squads, threads;
  int number;  // in the block
  int member, squad, lane;
  bool has_job;
  u32 job;  // in the launch's own count

  __device__ explicit Crew(const Crews& crews) : lanes(crews.lanes), squads(crews.squads), threads(lanes * squads) {
    number = threadIdx.x / threads;
    member = threadIdx.x - number * threads;
    squad = member >> (__ffs(lanes) - 1);
    lane = member & (lanes - 1);
    job = blockIdx.x * crews.per_block + number;
    has_job = number < crews.per_block && crews.first_job + job < crews.end_job;
  }

  // Gives each lane the totals of its squad.
  template <typename... Values>
  __device__ void add_up(Values&... values) const {
    GRAFT_ROLLED for (int distance = lanes / 2; distance > 0; distance /= 2) {
      ((values = values + shuffled(values, threadIdx.x ^ distance)), ...);
    }
  }

  template <typename T>
  __device__ T* shared(const Crews& crews) const {
    extern __shared__ uint4 memory[];
    return reinterpret_cast<T*>(memory) + number * crews.shared_elements;
  }
};

template <typename T>
__device__ T* column_of(const ColumnStack& stack, i64 matrix, i64 column = 0) {
  return static_cast<T*>(stack.data) + matrix * stack.matrix_stride + column * stack.column_stride;
}

// A crew's matrix, in shared memory if there is room.
template <typename T>
struct Panel : Crew {
  i64 matrix;
  int rows, columns, pitch;
  T* data;

  __device__ explicit Panel(const PanelArguments& a)
      : Crew(a.crews),
        matrix(a.crews.first_job + job),
        rows(has_job ? a.panels.rows : 0),
        columns(a.panels.columns),
        pitch(a.crews.shared_elements ? a.crews.pitch : a.panels.column_stride),
        data(a.crews.shared_elements ? shared<T>(a.crews) : column_of<T>(a.panels, matrix)) {
    move(a, true);
  }

  __device__ T* column(int j) const { return data + j * pitch; }

  __device__ void move(const PanelArguments& a, bool is_inward) const {
    if (!is_inward) __syncthreads();
    const int sharers = max(squads / columns, 1), first = squad % sharers * lanes + lane;
    GRAFT_ROLLED for (int part = squad; part < columns * sharers && a.crews.shared_elements; part += squads) {
      T *const outside = column_of<T>(a.panels, matrix, part / sharers), *const inside = column(part / sharers);
      copy(is_inward ? outside : inside, is_inward ? inside : outside, first, rows, sharers * lanes);
    }
    if (is_inward) __syncthreads();
  }

  static __device__ __noinline__ void copy(const T* __restrict__ from, T* __restrict__ to, int first, int end,
                                           int step) {
    GRAFT_ROLLED for (int i = first; i < end; i += batch_of<T> * step) {
      T held[batch_of<T>];
      for (int k = 0; k < batch_of<T>; ++k) held[k] = i + k * step < end ? from[i + k * step] : T(0);
      for (int k = 0; k < batch_of<T>; ++k) {
        if (i + k * step < end) to[i + k * step] = held[k];
      }
    }
  }
};

// Takes multiples of row k from the thread's rows below it.
template <typename T>
__device__ __forceinline__ void clear_below(const Panel<T>& panel, T* data, int k) {
  constexpr int batch = batch_of<T> / 2;
  T* const column = data + k * panel.pitch;
  const T pivot = column[k];
  GRAFT_ROLLED for (int i = panel.member; i < panel.rows && pivot_size(pivot) != 0; i += panel.threads) {
    if (i <= k) continue;
    const T factor = column[i] = quotient(column[i], pivot);
    GRAFT_ROLLED for (int j = k + 1, at = j * panel.pitch; j < panel.columns; j += batch, at += batch * panel.pitch) {
      T rests[batch];
      for (int n = 0; n < batch; ++n) {
        if (j + n < panel.columns) rests[n] = data[at + n * panel.pitch + i] - factor * data[at + n * panel.pitch + k];
      }
      for (int n = 0; n < batch; ++n) {
        if (j + n < panel.columns) data[at + n * panel.pitch + i] = rests[n];
      }
    }
  }
}

// Each thread keeps to its own rows. A crew of several squads is a whole block, of whole warps.
template <typename T>
__device__ void eliminate(const PanelArguments& a) {
  using Best = Pivot<RealOf<T>>;
  __shared__ Best bests[most_eliminating_threads / warp_lanes];
  const Panel<T> panel(a);
  GRAFT_ROLLED for (int k = 0; k < panel.columns; ++k) {
    T* const column = panel.column(k);
    if (a.list.data) {
      Best best{-1, k};
      GRAFT_ROLLED for (int i = panel.member; i < panel.rows; i += panel.threads) {
        if (i >= k && pivot_size(column[i]) > best.size) best = {pivot_size(column[i]), i};
      }
      best.agree(panel.lanes);
      if (panel.squads > 1 && panel.lane == 0) bests[panel.squad] = best;
      __syncthreads();
      if (panel.squads > 1) {
        best = bests[min(panel.lane, panel.squads - 1)];
        best.agree(warp_lanes);
      }
      GRAFT_ROLLED for (int j = panel.member; j < panel.columns && panel.has_job; j += panel.threads) {
        exchange(panel.column(j)[k], panel.column(j)[best.row]);
        if (j == 0) column_of<i32>(a.list, panel.matrix)[k] = best.row - k;
      }
    }
    __syncthreads();
    // Named apart, shared memory gets its own, faster instructions.
    if (panel.has_job && a.crews.shared_elements) clear_below(panel, panel.template shared<T>(a.crews), k);
    if (panel.has_job && !a.crews.shared_elements) clear_below(panel, column_of<T>(a.panels, panel.matrix), k);
  }
  panel.move(a, false);
}

// The job of a crew that has one column of the targets.
struct Target : Crew {
  i64 matrix;
  int column;

  __device__ explicit Target(const PanelArguments& a) : Crew(a.crews) {
    const u32 from_first = static_cast<u32>(a.crews.first_job) + job;
    matrix = from_first / a.targets.columns;
    column = from_first % a.targets.columns;
  }
};

template <typename T>
__device__ void exchange_rows(const PanelArguments& a) {
  const Target target(a);
  if (!target.has_job || (target.column >= a.first && target.column < a.first + a.list.rows)) return;
  T* const column = column_of<T>(a.targets, target.matrix, target.column);
  const i32* const pivots = column_of<i32>(a.list, target.matrix);
  GRAFT_ROLLED for (int k = 0; k < a.list.rows; ++k) exchange(column[k], column[k + __ldg(pivots + k)]);
}

// A warp holds a column, with two rows to a lane. An upper triangle is read from its far corner.
template <typename T>
__device__ void substitute(const PanelArguments& a) {
  const Target target(a);
  if (!target.has_job) return;
  const int size = a.panels.rows, corner = a.is_backward ? size - 1 : 0, step = a.is_backward ? -1 : 1;
  const int low_row = target.lane, high_row = low_row + warp_lanes;
  T* const side = column_of<T>(a.targets, target.matrix, target.column) + corner;
  const T* column = column_of<T>(a.panels, target.matrix, corner) + corner;
  const auto read = [&](const T* from, int row, int k) { return row >= k && row < size ? from[row * step] : T(0); };
  T low = read(side, low_row, 0), high = read(side, high_row, 0);
  constexpr int batch = batch_of<T>;
  GRAFT_ROLLED for (int first = 0; first < size; first += batch) {
    T low_factors[batch], high_factors[batch];
    for (int n = 0; n < batch; ++n, column += step * a.panels.column_stride)
      low_factors[n] = read(column, low_row, first + n), high_factors[n] = read(column, high_row, first + n);
#pragma unroll
    for (int n = 0, k = first; n < batch; ++n, ++k) {
      if (k >= size) break;
      T known = shuffled(k < warp_lanes ? low : high, k);
      if (a.is_backward) known = quotient(known, shuffled(k < warp_lanes ? low_factors[n] : high_factors[n], k));
      if (low_row >= k) low = low_row == k ? known : low - low_factors[n] * known;
      if (high_row >= k) high = high_row == k ? known : high - high_factors[n] * known;
    }
  }
  if (low_row < size) side[low_row * step] = low;
  if (high_row < size) side[high_row * step] = high;
}

// The first of a lane's own rows, which are evenly spaced from `lane` on, that lies below row k.
__device__ int first_below(const Crew& crew, int k) { return k + 1 + ((crew.lane - k - 1) & (crew.lanes - 1)); }

template <typename T>
__device__ __noinline__ Reflection<T> reflection_of(T head, RealOf<T> tail_squares) {
  return {head, tail_squares};
}

// A squad takes a column, and works the step's reflection out for itself, so that a step has one barrier. The vectors
// are scaled in a last step, when nobody reads them.
template <typename T>
__device__ void reflect(const PanelArguments& a) {
  const Panel<T> panel(a);
  GRAFT_ROLLED for (int step = 0; step < panel.columns; ++step) {
    const bool is_last = step == panel.columns - 1;
    GRAFT_ROLLED for (int first = is_last ? 0 : step + 1; first < panel.columns; first += panel.squads) {
      const int j = first + panel.squad, k = is_last ? j : step, rows = j < panel.columns ? panel.rows : 0;
      const T* const vector = panel.column(k);
      T* const own = panel.column(j);
      const bool has_head = rows > 0 && (k & (panel.lanes - 1)) == panel.lane;
      RealOf<T> squares = 0;
      T product(0), head = has_head ? vector[k] : T(0), own_head = has_head ? own[k] : T(0);
      GRAFT_UNROLLED(2) for (int i = first_below(panel, k); i < rows; i += panel.lanes) {
        squares += squared_length(vector[i]);
        product = product + conjugate(vector[i]) * own[i];
      }
      panel.add_up(squares, product, head, own_head);
      const Reflection<T> reflection = reflection_of(head, squares);
      const T share = conjugate(reflection.tau) * (own_head + conjugate(reflection.scale) * product);
      const T factor = share * reflection.scale;
      GRAFT_UNROLLED(2) for (int i = first_below(panel, k); i < rows; i += panel.lanes) {
        own[i] = is_last ? reflection.scale * own[i] : own[i] - factor * vector[i];
      }
      if (has_head) own[k] = is_last ? T(reflection.beta) : own_head - share;
      if (has_head && is_last) column_of<T>(a.list, panel.matrix)[k] = reflection.tau;
    }
    if (!is_last) __syncthreads();
  }
  panel.move(a, false);
}

template <typename T>
__device__ void apply_reflections(const PanelArguments& a) {
  const Target target(a);
  const int rows = target.has_job ? a.targets.rows : 0;
  T* __restrict__ const own = column_of<T>(a.targets, target.matrix, target.column);
  GRAFT_ROLLED for (int step = 0; step < a.panels.columns; ++step) {
    const int k = a.is_backward ? a.panels.columns - 1 - step : step;
    const T* __restrict__ const vector = column_of<T>(a.panels, target.matrix, k);
    const bool has_head = target.has_job && (k & (target.lanes - 1)) == target.lane;
    const T tau = target.has_job ? column_of<T>(a.list, target.matrix)[k] : T(0);
    T share = has_head ? own[k] : T(0);
    GRAFT_UNROLLED(4)
    for (int i = first_below(target, k); i < rows; i += target.lanes) share = share + conjugate(vector[i]) * own[i];
    target.add_up(share);
    share = (a.is_backward ? tau : conjugate(tau)) * share;
    if (has_head) own[k] = own[k] - share;
    GRAFT_UNROLLED(4)
    for (int i = first_below(target, k); i < rows; i += target.lanes) own[i] = own[i] - share * vector[i];
  }
}

// The pairs of a tournament among an even number of players, who all meet in one round fewer than that.
__device__ int2 pair_of(int pair, int round, int players) {
  const int last = players - 1, up = round + pair, down = round - pair;
  return {up < last ? up : up - last, pair == 0 ? last : down < 0 ? down + last : down};
}

// One-sided Jacobi rotates the columns of G = A V and of V, until those of G are orthogonal. For a Hermitian matrix it
// takes its products between V and G, which are the elements of V^H A V, so that it is the two-sided method.
template <typename T>
class Jacobi : Crew {
 public:
  using Real = RealOf<T>;

  __device__ explicit Jacobi(const JacobiArguments& a) : Crew(a.crews), a_(a) {
    const u32 from_first = static_cast<u32>(a.crews.first_job) + job, pairs = a.groups / 2;
    matrix_ = from_first / pairs;
    groups_ = pair_of(from_first % pairs, a.round, a.groups);
  }

  __device__ void run() const {
    const bool is_active = needs(a_.first_sweep);
    if (!__syncthreads_or(is_active)) return;
    const int width = a_.group_columns;
    load(is_active);
    GRAFT_ROLLED for (int sweep = a_.first_sweep; sweep < a_.end_sweep; ++sweep) {
      const bool works = sweep == a_.first_sweep ? is_active : needs(sweep);
      if (!__syncthreads_or(works)) break;
      bool is_unsettled = false;
      // The columns of one group meet each other in the first round.
      GRAFT_ROLLED for (int step = 0; step < (a_.round == 0 ? 2 * width - 1 : width); ++step) {
        GRAFT_ROLLED for (int pair = squad; pair - squad < width; pair += squads) {
          const int2 pair_at = a_.round == 0 ? pair_of(pair, step, 2 * width)
                                             : int2{pair, pair + step < width ? pair + step + width : pair + step};
          const bool exists = works && pair < width && max(place(pair_at.x), place(pair_at.y)) < a_.size;
          is_unsettled |= rotate(pair_at, exists ? a_.size : 0);
        }
        __syncthreads();
      }
      if (is_unsettled && lane == 0) atomicMax(a_.sweeps_needed + matrix_, sweep + 1);
      __syncthreads();
    }
    store(is_active);
  }

 private:
  struct Column {
    T *g, *v;
  };

  __device__ bool needs(int sweep) const {
    return has_job && static_cast<volatile i32*>(a_.sweeps_needed)[matrix_] >= sweep;
  }

  // Which of the matrix's columns one of the job's is.
  __device__ int place(int own) const {
    return own < a_.group_columns ? groups_.x * a_.group_columns + own : (groups_.y - 1) * a_.group_columns + own;
  }

  __device__ Column outside(int own) const {
    const i64 offset = (matrix_ * a_.size + place(own)) * a_.size;
    return {static_cast<T*>(a_.matrices) + offset, static_cast<T*>(a_.vectors) + offset};
  }

  __device__ Column inside(int own) const {
    T* const start = shared<T>(a_.crews) + own * a_.crews.pitch;
    return {start, start + a_.size};
  }

  __device__ Column column(int own) const { return a_.crews.shared_elements ? inside(own) : outside(own); }

  __device__ void load(bool is_active) const {
    GRAFT_ROLLED for (int own = squad; own < 2 * a_.group_columns; own += squads) {
      const int size = is_active && place(own) < a_.size ? a_.size : 0;
      const Column from = outside(own), to = column(own);
      if (a_.crews.shared_elements) Panel<T>::copy(from.g, to.g, lane, size, lanes);
      if (a_.vectors && a_.first_sweep == 0 && a_.round == 0) {
        GRAFT_ROLLED for (int i = lane; i < size; i += lanes) to.v[i] = T(i == place(own));
      } else if (a_.vectors && a_.crews.shared_elements) {
        Panel<T>::copy(from.v, to.v, lane, size, lanes);
      }
    }
  }

  __device__ void store(bool is_active) const {
    GRAFT_ROLLED for (int own = squad; own - squad < 2 * a_.group_columns; own += squads) {
      const int size = is_active && own < 2 * a_.group_columns && place(own) < a_.size ? a_.size : 0;
      const Column from = column(own), to = outside(own);
      Real value = 0;
      GRAFT_UNROLLED(4) for (int i = lane; i < size; i += lanes) {
        const T g = from.g[i], v = a_.vectors ? from.v[i] : g;
        value += real(conjugate(a_.is_hermitian ? v : g) * g);
      }
      if (a_.crews.shared_elements) Panel<T>::copy(from.g, to.g, lane, size, lanes);
      if (a_.crews.shared_elements && a_.vectors) Panel<T>::copy(from.v, to.v, lane, size, lanes);
      add_up(value);
      if (size > 0 && lane == 0) {
        static_cast<Real*>(a_.values)[matrix_ * a_.size + place(own)] = a_.is_hermitian ? value : root(value);
      }
    }
  }

  static __device__ __noinline__ Real root(Real value) { return std::sqrt(value); }

  // The tangent of half an angle, from that of twice it. Any value gives a true rotation, so f32 is close enough.
  static __device__ Real half_tangent(Real of_twice) {
    const Real bounded = std::fmin(std::fmax(of_twice, Real(-1e9)), Real(1e9));
    const auto halving = [](f32 tangent) {
      const f32 squared_secant = 1 + tangent * tangent;
      return __fdividef(1, 1 + squared_secant * rsqrtf(squared_secant));
    };
    const f32 first = halving(static_cast<f32>(bounded));
    return bounded * (first * halving(static_cast<f32>(bounded) * first));
  }

  // Long real columns get a copy of the code in which every place is a constant way from a first one.
  __device__ bool rotate(int2 pair, int size) const {
    if (sizeof(T) == sizeof(Real) && lanes == warp_lanes && a_.crews.shared_elements)
      return rotate(inside(pair.x), inside(pair.y), size, warp_lanes);
    return rotate(column(pair.x), column(pair.y), size, lanes);
  }

  // Tells whether the columns were further from their goal than rounding explains.
  __device__ __forceinline__ bool rotate(Column p, Column q, int size, int lanes) const {
    const T *const p_left = a_.is_hermitian ? p.v : p.g, *const q_left = a_.is_hermitian ? q.v : q.g;
    Real alpha = 0, beta = 0;
    T gamma(0);
    constexpr int batch = batch_of<T> / 2;
    const auto read = [&](const T* from, int i) { return i < size ? from[i] : T(0); };
    GRAFT_ROLLED for (int first = lane; first < size; first += batch * lanes) {
      for (int k = 0, i = first; k < batch; ++k, i += lanes) {
        const T x = read(p.g, i), y = read(q.g, i), x_left = read(p_left, i), y_left = read(q_left, i);
        alpha += real(conjugate(x_left) * x);
        beta += real(conjugate(y_left) * y);
        gamma = gamma + conjugate(x_left) * y + y_left * conjugate(x);
      }
    }
    add_up(alpha, beta, gamma);

    const Real twice = pivot_size(gamma);
    Real noise = epsilon<T> * std::fmax(std::fabs(alpha), std::fabs(beta)) + negligible<T>;
    if (!a_.is_hermitian) {
      if (std::fmin(alpha, beta) < negligible<T> * negligible<T>) return false;
      noise = epsilon<T> * Real(__fsqrt_rn(static_cast<f32>(alpha))) * Real(__fsqrt_rn(static_cast<f32>(beta)));
    }
    if (twice <= noise) return false;

    const Real span = sizeof(T) == sizeof(Real) ? twice : root(squared_length(gamma));
    const Real tangent = half_tangent(quotient(span, beta - alpha));
    // Rutishauser's form adds small changes, so a cosine that rounds to 1 does not lengthen the columns.
    const Real sine_per_span = quotient(2 * tangent, (1 + tangent * tangent) * span);
    const Real versine = sine_per_span * span * tangent;
    const T turn = sine_per_span * gamma;
    GRAFT_ROLLED for (int part = 0; part < (a_.vectors ? 2 : 1); ++part) {
      T* __restrict__ const xs = part ? p.v : p.g;
      T* __restrict__ const ys = part ? q.v : q.g;
      GRAFT_ROLLED for (int first = lane; first < size; first += batch * lanes) {
        T x[batch], y[batch];
        for (int k = 0; k < batch; ++k) x[k] = read(xs, first + k * lanes), y[k] = read(ys, first + k * lanes);
        for (int k = 0, i = first; k < batch; ++k, i += lanes) {
          if (i < size) xs[i] = x[k] - (conjugate(turn) * y[k] + versine * x[k]);
          if (i < size) ys[i] = y[k] + (turn * x[k] - versine * y[k]);
        }
      }
    }
    return twice > 8 * noise;
  }

  const JacobiArguments& a_;
  i64 matrix_;
  int2 groups_;
};

}  // namespace

#define GRAFT_CREW_KERNEL(name, Arguments) GRAFT_KERNEL(name, Arguments, __launch_bounds__(most_crew_threads))
#define GRAFT_FACTOR_KERNELS(type, T)                                                                              \
  GRAFT_KERNEL(eliminate_##type, PanelArguments, __launch_bounds__(most_eliminating_threads)) { eliminate<T>(a); } \
  GRAFT_CREW_KERNEL(exchange_rows_##type, PanelArguments) { exchange_rows<T>(a); }                                 \
  GRAFT_CREW_KERNEL(substitute_##type, PanelArguments) { substitute<T>(a); }                                       \
  GRAFT_CREW_KERNEL(reflect_##type, PanelArguments) { reflect<T>(a); }                                             \
  GRAFT_CREW_KERNEL(apply_reflections_##type, PanelArguments) { apply_reflections<T>(a); }                         \
  GRAFT_CREW_KERNEL(rotate_##type, JacobiArguments) { Jacobi<T>(a).run(); }

GRAFT_FACTOR_KERNELS(f32, f32)
GRAFT_FACTOR_KERNELS(f64, f64)
GRAFT_FACTOR_KERNELS(c128, Complex<f64>)

}  // namespace graft::cuda
