// A block carries one square tile through shared memory, so that it both reads and writes whole cache lines.
// Where the views' alignment allows, elements of one or two bytes travel in words of four: a thread takes a square of
// them and turns it over in its registers.
#include "cuda/transposes.h"

namespace graft::cuda {
namespace {

template <class T, int side>
struct alignas(sizeof(T) * side) Word {
  T elements[side];
};

template <class T, int side>
__device__ void transpose(const Transpose& job) {
  using Line = Word<T, side>;
  constexpr int tile = transpose_tile(sizeof(T));
  constexpr int squares = tile / side;
  constexpr int turns = squares * squares / transpose_threads;
  __shared__ Line turned[side][squares][squares + 1];

  const i64 down = ceil_div(job.rows, tile);
  const i64 across = ceil_div(job.columns, tile);
  const i64 index = job.first_tile + blockIdx.x;
  const i64 image = index / (down * across);
  const i64 place = index - image * down * across;
  const i64 top = place / across * tile;
  const i64 left = place % across * tile;
  const int rows = static_cast<int>(min(job.rows - top, i64{tile}));
  const int columns = static_cast<int>(min(job.columns - left, i64{tile}));
  const int fast = threadIdx.x % squares;
  const int slow = threadIdx.x / squares;
  constexpr int slow_step = transpose_threads / squares;

  const T* source = static_cast<const T*>(job.source) + image * job.source_image_stride + top + fast * side;
  Line read[turns < 16 ? turns : 16][side] = {};
#pragma unroll 1
  for (int first = 0; first < turns; first += 16) {
#pragma unroll
    for (int turn = 0; turn < turns && turn < 16; ++turn) {
      const int column = (slow + (first + turn) * slow_step) * side;
#pragma unroll
      for (int line = 0; line < side; ++line) {
        if (fast * side < rows && column < columns) {
          read[turn][line] = *reinterpret_cast<const Line*>(source + (left + column + line) * job.source_column_stride);
        }
      }
    }
#pragma unroll
    for (int turn = 0; turn < turns && turn < 16; ++turn) {
#pragma unroll
      for (int line = 0; line < side; ++line) {
        Line row;
#pragma unroll
        for (int column = 0; column < side; ++column) row.elements[column] = read[turn][column].elements[line];
        turned[line][fast][slow + (first + turn) * slow_step] = row;
      }
    }
  }
  __syncthreads();

  T* destination = static_cast<T*>(job.destination) + image * job.destination_image_stride + left + fast * side;
#pragma unroll 16
  for (int turn = 0; turn < turns; ++turn) {
    const int square = slow + turn * slow_step;
#pragma unroll
    for (int line = 0; line < side; ++line) {
      if (square * side < rows && fast * side < columns) {
        *reinterpret_cast<Line*>(destination + (top + square * side + line) * job.destination_row_stride) =
            turned[line][square][fast];
      }
    }
  }
}

}  // namespace

// Named by the element's bytes and the side of a thread's square.
#define GRAFT_TRANSPOSE(bytes, side, T)                                                                       \
  extern "C" __global__ void __launch_bounds__(transpose_threads) transpose_##bytes##_##side(Transpose job) { \
    transpose<T, side>(job);                                                                                  \
  }

GRAFT_TRANSPOSE(1, 1, u8)
GRAFT_TRANSPOSE(1, 4, u8)
GRAFT_TRANSPOSE(2, 1, u16)
GRAFT_TRANSPOSE(2, 2, u16)
GRAFT_TRANSPOSE(4, 1, u32)
GRAFT_TRANSPOSE(8, 1, u64)
GRAFT_TRANSPOSE(16, 1, uint4)

}  // namespace graft::cuda
