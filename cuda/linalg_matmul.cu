// Products of real matrices with any strides. A complex product is four of them.
//
// A block streams slabs of both factors through a ring of stages in shared memory, one element per copy, so one kernel
// serves every layout and alignment. Each warp keeps its part of the result in registers, and loads the operands of the
// next step while it multiplies those of this one.
#include "cuda/kernel.cuh"
#include "cuda/linalg_matmul.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

// Copies an element to shared memory, or zero if it is absent. From sm_80 on, that happens in the background.
template <typename T>
__device__ void start_copy(T* to, const T* from, bool is_present) {
#if __CUDA_ARCH__ >= 800
  asm volatile("{ .reg .pred skip; setp.eq.u32 skip, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, skip; }" ::"r"(
                   static_cast<u32>(__cvta_generic_to_shared(to))),
               "l"(from), "n"(sizeof(T)), "r"(u32{is_present}));
#else
  *to = is_present ? __ldg(from) : T{0};
#endif
}

__device__ void end_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

template <int pending>
__device__ void await_stages() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
  __syncthreads();
}

// Brings slabs of one factor into shared memory as [inner][line]. A thread has one inner index and evenly spaced lines;
// neighbouring threads differ along whichever axis is denser in memory.
template <typename T, int lines, int threads>
class SlabLoader {
 public:
  static constexpr int pitch = lines + matmul_padding;
  static constexpr int size = matmul_step * pitch;

  __device__ SlabLoader(const MatmulFactor& factor, i64 offset, i64 first_line, int length) {
    const bool is_inner_denser = llabs(factor.inner_stride) < llabs(factor.line_stride);
    const int inner = is_inner_denser ? threadIdx.x % matmul_step : threadIdx.x / spacing;
    const int line = is_inner_denser ? threadIdx.x / matmul_step : threadIdx.x % spacing;
    place_ = inner * pitch + line;
    inner_left_ = length - inner;
    lines_left_ = min(factor.lines - first_line - line, i64{lines});
    next_ = static_cast<const T*>(factor.data) + offset + (first_line + line) * factor.line_stride +
            inner * factor.inner_stride;
  }

  __device__ void load_next(const MatmulFactor& factor, T* slab) {
    const int present = inner_left_ > 0 ? lines_left_ : 0;
    const T* from = next_;
#pragma unroll
    for (int line = 0; line < lines; line += spacing) {
      start_copy(slab + place_ + line, from, line < present);
      // Left to itself the compiler works out each address afresh, with 64-bit multiplications.
      asm("add.s64 %0, %0, %1;" : "+l"(from) : "l"(factor.line_stride * (spacing * sizeof(T))));
    }
    next_ += matmul_step * factor.inner_stride;
    inner_left_ -= matmul_step;
  }

 private:
  static constexpr int spacing = threads / matmul_step;
  const T* next_;
  int place_, inner_left_, lines_left_;
};

// A lane's operands along one side of its warp's part: groups of 16 bytes, `spacing` elements apart.
template <typename T, int count, int spacing>
struct Operands {
  static constexpr int group = sizeof(uint4) / sizeof(T);
  T values[count];

  static __device__ int place(int i) { return i / group * spacing + i % group; }

  __device__ void load(const T* from) {
#pragma unroll
    for (int i = 0; i < count; i += group) {
      const uint4 bits = *reinterpret_cast<const uint4*>(from + place(i));
      memcpy(values + i, &bits, sizeof bits);
    }
  }
};

// A warp's part by ordinary multiply-adds. Its lanes form 4 rows and 8 columns.
template <typename T, int rows, int columns>
struct PlainPart {
  static constexpr int depth = 1, group = sizeof(uint4) / sizeof(T);
  using Left = Operands<T, rows / 4, 4 * group>;
  using Right = Operands<T, columns / 8, 8 * group>;
  T sums[rows / 4][columns / 8] = {};

  static __device__ int inner(int) { return 0; }
  static __device__ int left_line(int lane) { return (lane / 16 * 2 + lane % 2) * group; }
  static __device__ int right_line(int lane) { return lane / 2 % 8 * group; }
  static __device__ int column(int lane, int j) { return right_line(lane) + Right::place(j); }

  // The zigzag lets each multiply-add reuse an operand of the one before.
  __device__ void add_product(const Left& left, const Right& right) {
#pragma unroll
    for (int i = 0; i < rows / 4; ++i) {
#pragma unroll
      for (int step = 0; step < columns / 8; ++step) {
        const int j = i % 2 ? columns / 8 - 1 - step : step;
        sums[i][j] = fma(left.values[i], right.values[j], sums[i][j]);
      }
    }
  }
};

#if __CUDA_ARCH__ >= 800
// A warp's part by the f64 matrix instructions. A lane's 16 bytes are the same line of two interleaved 8-line tiles.
template <int rows, int columns>
struct TensorPart {
  static constexpr int depth = 4;
  using Left = Operands<f64, rows / 8, 16>;
  using Right = Operands<f64, columns / 8, 16>;
  f64 sums[rows / 8][columns / 4] = {};

  static __device__ int inner(int lane) { return lane % 4; }
  static __device__ int left_line(int lane) { return lane / 4 * 2; }
  static __device__ int right_line(int lane) { return lane / 4 * 2; }
  static __device__ int column(int lane, int j) { return lane % 4 * 4 + j % 2 * 2 + Right::place(j / 2); }

  __device__ void add_product(const Left& left, const Right& right) {
#pragma unroll
    for (int i = 0; i < rows / 8; i += __CUDA_ARCH__ >= 900 ? 2 : 1) {
#pragma unroll
      for (int j = 0; j < columns / 8; ++j) {
#if __CUDA_ARCH__ >= 900
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums[i][2 * j]), "+d"(sums[i][2 * j + 1]), "+d"(sums[i + 1][2 * j]), "+d"(sums[i + 1][2 * j + 1])
            : "d"(left.values[i]), "d"(left.values[i + 1]), "d"(right.values[j]));
#else
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i][2 * j]), "+d"(sums[i][2 * j + 1])
            : "d"(left.values[i]), "d"(right.values[j]));
#endif
      }
    }
  }
};
template <typename T, int rows, int columns>
using F64Part = TensorPart<rows, columns>;
#else
template <typename T, int rows, int columns>
using F64Part = PlainPart<T, rows, columns>;
#endif

// One slice of the inner axis of one pair of matrices.
struct Slice {
  i64 left, right;  // offsets
  int length;

  __device__ Slice(const MatmulArguments& a, i64 number) {
    const i64 matrix = a.slices > 1 ? number / a.slices : number, start = (number - matrix * a.slices) * a.slice_length;
    const BatchOffsets offsets(a.batch, matrix);
    left = offsets.left + start * a.left.inner_stride;
    right = offsets.right + start * a.right.inner_stride;
    length = min(a.slice_length, a.inner - start);
  }
};

template <typename T>
__device__ T* result_at(const MatmulArguments& a, i64 matrix, i64 row, i64 column) {
  return static_cast<T*>(a.result) + matrix * a.result_matrix_stride + row * a.result_row_stride +
         column * a.result_stride;
}

// A null place takes nothing. Updates read before any writes, so that the loads wait together.
template <typename T, int count>
__device__ void store(const MatmulArguments& a, T* const (&places)[count], const T (&sums)[count]) {
  T results[count];
  for (int k = 0; k < count; ++k) results[k] = sums[k];
  if (a.sign != 0) {
    for (int k = 0; k < count; ++k) results[k] = (places[k] ? *places[k] : 0) + (a.sign > 0 ? sums[k] : -sums[k]);
  }
  for (int k = 0; k < count; ++k) {
    if (places[k]) *places[k] = results[k];
  }
}

template <typename T, MatmulTile tile, template <typename, int, int> typename PartOf>
__device__ void multiply_tile(const MatmulArguments& a) {
  using Part = PartOf<T, tile.warp_rows, tile.warp_columns>;
  using LeftLoader = SlabLoader<T, tile.rows, tile.threads()>;
  using RightLoader = SlabLoader<T, tile.columns, tile.threads()>;
  constexpr int stage_size = LeftLoader::size + RightLoader::size, steps = matmul_step / Part::depth;
  extern __shared__ uint4 shared[];
  T* const ring = reinterpret_cast<T*>(shared);

  // Blocks run down bands of 8 tiles, so that those running together share their factors in the cache.
  // Each has results of its own, so 32 bits can count them.
  constexpr u32 band = 8;
  const u32 down = (a.left.lines + tile.rows - 1) / tile.rows,
            across = (a.right.lines + tile.columns - 1) / tile.columns;
  const u32 block = a.first_block + blockIdx.x, number = block / (down * across), in_matrix = block % (down * across);
  const u32 band_top = in_matrix / (band * across) * band, in_band = in_matrix - band_top * across;
  const u32 band_height = min(down - band_top, band);
  const i64 top = i64{band_top + in_band % band_height} * tile.rows, side = i64{in_band / band_height} * tile.columns;

  const Slice slice(a, number);
  LeftLoader left_loader(a.left, slice.left, top, slice.length);
  RightLoader right_loader(a.right, slice.right, side, slice.length);
  const auto load_stage = [&](int stage) {
    left_loader.load_next(a.left, ring + stage);
    right_loader.load_next(a.right, ring + stage + LeftLoader::size);
    end_stage();
  };
#pragma unroll 1
  for (int stage = 0; stage < tile.stages - 1; ++stage) load_stage(stage * stage_size);

  const int lane = threadIdx.x % warp_lanes, warp = threadIdx.x / warp_lanes;
  const int warp_top = warp % (tile.rows / tile.warp_rows) * tile.warp_rows;
  const int warp_side = warp / (tile.rows / tile.warp_rows) * tile.warp_columns;
  const T* const left_start = ring + Part::inner(lane) * LeftLoader::pitch + warp_top + Part::left_line(lane);
  const T* const right_start =
      ring + LeftLoader::size + Part::inner(lane) * RightLoader::pitch + warp_side + Part::right_line(lane);
  typename Part::Left left[2];
  typename Part::Right right[2];
  const auto load_operands = [&](int stage, int step) {
    left[step % 2].load(left_start + stage + step * Part::depth * LeftLoader::pitch);
    right[step % 2].load(right_start + stage + step * Part::depth * RightLoader::pitch);
  };

  Part part;
  int reading = 0, writing = (tile.stages - 1) * stage_size;
  await_stages<tile.stages - 2>();
  load_operands(reading, 0);
#pragma unroll 1
  for (int remaining = slice.length; remaining > 0; remaining -= matmul_step) {
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      if (step == steps - 1) {
        await_stages<tile.stages - 2>();
        writing = reading;
        reading = reading == (tile.stages - 1) * stage_size ? 0 : reading + stage_size;
      }
      load_operands(reading, (step + 1) % steps);
      if (step == 0) load_stage(writing);
      part.add_product(left[step % 2], right[step % 2]);
    }
  }
  await_stages<0>();

  const i64 rows = a.left.lines, columns = a.right.lines;
  const int rows_left = min(rows - top, i64{tile.rows}) - warp_top;
  const int columns_left = min(columns - side, i64{tile.columns}) - warp_side;
  T* const corner = result_at<T>(a, number, top + warp_top, side + warp_side);
  // The sums leave through shared memory, a few rows at a time, so that neighbouring lanes store neighbours.
  constexpr int lane_rows = sizeof part.sums / sizeof part.sums[0], lane_columns = sizeof part.sums[0] / sizeof(T);
  constexpr int group = Part::Left::group, count = warp_lanes * lane_columns;
  T* const staging = ring + warp * count;
#pragma unroll
  for (int i = 0; i < lane_rows; ++i) {
#pragma unroll
    for (int j = 0; j < lane_columns; ++j) {
      staging[Part::left_line(lane) / group * tile.warp_columns + Part::column(lane, j)] = part.sums[i][j];
    }
    __syncwarp();
    // A large tile spends little of its time here.
    constexpr int batch = tile.rows <= 64 ? 4 : 1;
#pragma unroll(tile.threads() == warp_lanes ? 2 : 1)
    for (u32 first = 0; first < count; first += batch * warp_lanes) {
      T* places[batch];
      T sums[batch];
      for (u32 k = 0, at = first; k < batch; ++k, at += warp_lanes) {
        const int row = at / tile.warp_columns * group + Part::Left::place(i), column = at % tile.warp_columns + lane;
        places[k] = row < rows_left && column < columns_left
                        ? corner + row * a.result_row_stride + column * a.result_stride
                        : nullptr;
        sums[k] = staging[at + lane];
      }
      store(a, places, sums);
    }
    __syncwarp();
  }
}

// The lanes that share one result, and each sum some of its terms.
struct Team {
  i64 matrix, row, column;
  int member;
  bool is_needed;  // spare teams repeat the last result, so that whole warps stay together

  __device__ explicit Team(const MatmulArguments& a) : member(threadIdx.x & (a.team - 1)) {
    const i64 number = ((a.first_block + blockIdx.x) * matmul_direct_threads + threadIdx.x) >> (__ffs(a.team) - 1);
    is_needed = number < a.results;
    const i64 result = is_needed ? number : a.results - 1, line = result / a.right.lines;
    column = result - line * a.right.lines;
    matrix = line / a.left.lines;
    row = line - matrix * a.left.lines;
  }

  template <typename T, typename Sum>
  __device__ void finish(const MatmulArguments& a, Sum sum) const {
    sum = warp_sum(sum, a.team);
    if (member == 0 && is_needed) store<T, 1>(a, {result_at<T>(a, matrix, row, column)}, {static_cast<T>(sum)});
  }
};

// For results too small or too thin to fill a tile.
template <typename T>
__device__ void multiply_directly(const MatmulArguments& a) {
  const Team team(a);
  const Slice slice(a, team.matrix);
  const T* left = static_cast<const T*>(a.left.data) + slice.left + team.row * a.left.line_stride;
  const T* right = static_cast<const T*>(a.right.data) + slice.right + team.column * a.right.line_stride;
  T sum = 0;
#pragma unroll 8
  for (int k = team.member; k < slice.length; k += a.team) {
    sum = fma(left[k * a.left.inner_stride], right[k * a.right.inner_stride], sum);
  }
  team.finish<T>(a, sum);
}

// For short sums, where finding a place costs more than they do. A thread takes a few rows of one column, and the
// launch's threads number fewer than 2^31.
template <typename T>
__device__ void multiply_short(const MatmulArguments& a) {
  const u32 number = (a.first_block + blockIdx.x) * matmul_direct_threads + threadIdx.x;
  if (number >= a.results) return;
  const u32 columns = a.right.lines, groups = ceil_div(a.left.lines, matmul_short_rows);
  const u32 line = number / columns, column = number - line * columns, matrix = line / groups;
  const i64 top = i64{line - matrix * groups} * matmul_short_rows;
  const int rows = min(a.left.lines - top, i64{matmul_short_rows});
  const BatchOffsets offsets(a.batch, matrix);
  const T* left = static_cast<const T*>(a.left.data) + offsets.left + top * a.left.line_stride;
  const T* right = static_cast<const T*>(a.right.data) + offsets.right + column * a.right.line_stride;
  T sums[matmul_short_rows] = {};
#pragma unroll 2
  for (int k = a.inner; k > 0; --k, left += a.left.inner_stride, right += a.right.inner_stride) {
    const T factor = *right;
#pragma unroll
    for (int i = 0; i < matmul_short_rows; ++i)
      sums[i] = fma(i < rows ? left[i * a.left.line_stride] : 0, factor, sums[i]);
  }
  T* const result = result_at<T>(a, matrix, top, column);
  T* places[matmul_short_rows];
  for (int i = 0; i < matmul_short_rows; ++i) places[i] = i < rows ? result + i * a.result_row_stride : nullptr;
  store(a, places, sums);
}

template <typename T>
__device__ void add_slices(const MatmulArguments& a) {
  const Team team(a);
  const i64 area = a.left.lines * a.right.lines;
  const T* terms =
      static_cast<const T*>(a.left.data) + team.matrix * a.slices * area + team.row * a.right.lines + team.column;
  f64 sum = 0;
#pragma unroll 4
  for (i64 slice = team.member; slice < a.slices; slice += a.team) sum += terms[slice * area];
  team.finish<T>(a, sum);
}

}  // namespace

extern "C" {

GRAFT_KERNEL(multiply_large_f32, MatmulArguments, __launch_bounds__(matmul_large_f32.threads(), 2)) {
  multiply_tile<f32, matmul_large_f32, PlainPart>(a);
}

GRAFT_KERNEL(multiply_large_f64, MatmulArguments, __launch_bounds__(matmul_large_f64.threads(), 1)) {
  multiply_tile<f64, matmul_large_f64, F64Part>(a);
}

GRAFT_KERNEL(multiply_small_f32, MatmulArguments, __launch_bounds__(matmul_small_f32.threads())) {
  multiply_tile<f32, matmul_small_f32, PlainPart>(a);
}

GRAFT_KERNEL(multiply_small_f64, MatmulArguments, __launch_bounds__(matmul_small_f64.threads())) {
  multiply_tile<f64, matmul_small_f64, F64Part>(a);
}

GRAFT_KERNEL(multiply_tiny_f32, MatmulArguments, __launch_bounds__(matmul_tiny.threads())) {
  multiply_tile<f32, matmul_tiny, PlainPart>(a);
}

GRAFT_KERNEL(multiply_tiny_f64, MatmulArguments, __launch_bounds__(matmul_tiny.threads())) {
  multiply_tile<f64, matmul_tiny, F64Part>(a);
}

GRAFT_KERNEL(multiply_direct_f32, MatmulArguments, __launch_bounds__(matmul_direct_threads)) {
  multiply_directly<f32>(a);
}

GRAFT_KERNEL(multiply_direct_f64, MatmulArguments, __launch_bounds__(matmul_direct_threads)) {
  multiply_directly<f64>(a);
}

GRAFT_KERNEL(multiply_short_f32, MatmulArguments, __launch_bounds__(matmul_direct_threads)) { multiply_short<f32>(a); }

GRAFT_KERNEL(multiply_short_f64, MatmulArguments, __launch_bounds__(matmul_direct_threads)) { multiply_short<f64>(a); }

GRAFT_KERNEL(add_slices_f32, MatmulArguments, __launch_bounds__(matmul_direct_threads)) { add_slices<f32>(a); }
GRAFT_KERNEL(add_slices_f64, MatmulArguments, __launch_bounds__(matmul_direct_threads)) { add_slices<f64>(a); }

}  // extern "C"
}  // namespace graft::cuda
