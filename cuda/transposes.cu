// A block carries one square tile through shared memory, so that it both reads and writes whole cache lines.
// Elements of one or two bytes travel in aligned words of four: a thread takes a square of them and turns it over in
// its registers.
#include <type_traits>

#include "cuda/kernel.cuh"
#include "cuda/transposes.h"

namespace graft::cuda {
namespace {

template <class T>
__device__ void turn_over(T (&)[1]) {}

__device__ void turn_over(u32 (&pairs)[2]) {
  const u32 first = __byte_perm(pairs[0], pairs[1], 0x5410);
  pairs[1] = __byte_perm(pairs[0], pairs[1], 0x7632);
  pairs[0] = first;
}

__device__ void turn_over(u32 (&bytes)[4]) {
  u32 left[] = {__byte_perm(bytes[0], bytes[1], 0x5140), __byte_perm(bytes[2], bytes[3], 0x5140)};
  u32 right[] = {__byte_perm(bytes[0], bytes[1], 0x7362), __byte_perm(bytes[2], bytes[3], 0x7362)};
  turn_over(left);
  turn_over(right);
  bytes[0] = left[0], bytes[1] = left[1], bytes[2] = right[0], bytes[3] = right[1];
}

template <class T>
struct Tile {
  static constexpr int side = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  using Line = std::conditional_t<side == 1, T, u32>;
  static constexpr int length = transpose_tile(sizeof(T)), squares = length / side;
  static constexpr int slow_step = transpose_threads / squares, turns = squares / slow_step;

  Line turned[side][squares][squares + 1];

  // `rows` and `columns` are those that lie in the image.
  __device__ __forceinline__ void move(const T* source, i64 column_stride, T* destination, i64 row_stride, int rows,
                                       int columns) {
    const int fast = threadIdx.x % squares, slow = threadIdx.x / squares;
    source += slow * side * column_stride + fast * side;
    Line read[turns][side] = {};
#pragma unroll
    for (int turn = 0; turn < turns; ++turn, source += slow_step * side * column_stride) {
      if (fast * side >= rows || (slow + turn * slow_step) * side >= columns) continue;
#pragma unroll
      for (int line = 0; line < side; ++line)
        read[turn][line] = *reinterpret_cast<const Line*>(source + line * column_stride);
    }
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      turn_over(read[turn]);
#pragma unroll
      for (int line = 0; line < side; ++line) turned[line][fast][slow + turn * slow_step] = read[turn][line];
    }
    __syncthreads();

    destination += slow * side * row_stride + fast * side;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn, destination += slow_step * side * row_stride) {
      const int square = slow + turn * slow_step;
      if (square * side >= rows || fast * side >= columns) continue;
#pragma unroll
      for (int line = 0; line < side; ++line)
        *reinterpret_cast<Line*>(destination + line * row_stride) = turned[line][square][fast];
    }
  }
};

// No memory holds 2^32 tiles.
template <class T>
__device__ void transpose(const Transpose& job) {
  __shared__ Tile<T> tile;
  const u32 index = static_cast<u32>(job.first_tile) + blockIdx.x, band = index / job.tiles_across;
  const i64 image = band / job.tiles_down;
  const i64 top = i64{band % job.tiles_down} * tile.length, left = i64{index % job.tiles_across} * tile.length;
  tile.move(
      static_cast<const T*>(job.source) + image * job.source_image_stride + left * job.source_column_stride + top,
      job.source_column_stride,
      static_cast<T*>(job.destination) + image * job.destination_image_stride + top * job.destination_row_stride + left,
      job.destination_row_stride, static_cast<int>(min(job.rows - top, i64{tile.length})),
      static_cast<int>(min(job.columns - left, i64{tile.length})));
}

}  // namespace

// Named by the element's bytes.
#define GRAFT_TRANSPOSE(bytes, T) \
  GRAFT_KERNEL(transpose_##bytes, Transpose, __launch_bounds__(transpose_threads)) { transpose<T>(a); }

GRAFT_TRANSPOSE(1, u8)
GRAFT_TRANSPOSE(2, u16)
GRAFT_TRANSPOSE(4, u32)
GRAFT_TRANSPOSE(8, u64)
GRAFT_TRANSPOSE(16, uint4)

}  // namespace graft::cuda
