// What the filter kernels share. A block copies the part of one channel that it needs into shared memory as f32, which
// holds every pixel type exactly. Types, strides and borders end there, so each algorithm is compiled only once.
#pragma once

#include "cuda/filters.h"
#include "cuda/kernel.cuh"

// `blocks` is how many should fit in a multiprocessor's registers. Turing has threads for only four.
#if __CUDA_ARCH__ == 750
#define FILTER_BLOCKS(blocks) ((blocks) < 4 ? (blocks) : 4)
#else
#define FILTER_BLOCKS(blocks) (blocks)
#endif
#define FILTER_KERNEL(name, blocks) \
  GRAFT_KERNEL(name, FilterArguments, __launch_bounds__(filter_threads, FILTER_BLOCKS(blocks)))

namespace graft::cuda {

// cvt rounds to nearest even, saturates, and turns NaN into 0.
template <class T>
__device__ __forceinline__ T converted(f32 value) {
  if constexpr (T(0.5F) != 0) {
    return value;
  } else {
    u32 bits;
    if constexpr (sizeof(T) == 1) {
      asm("cvt.rni.u8.f32 %0, %1;" : "=r"(bits) : "f"(value));
    } else if constexpr (T(-1) > 0) {
      asm("cvt.rni.u16.f32 %0, %1;" : "=r"(bits) : "f"(value));
    } else {
      asm("cvt.rni.s16.f32 %0, %1;" : "=r"(bits) : "f"(value));
    }
    return T(bits);
  }
}

// The block's channel, as offsets in elements, and the position of its first result.
struct Tile {
  i64 in, out;
  i64 y, x;
};

__device__ __forceinline__ Tile locate_tile(const FilterArguments& a, int height, int width) {
  i64 column = a.first_block[0] + blockIdx.x, channel = 0;
  if (a.channels > 1) {
    channel = column % a.channels;
    column /= a.channels;
  }
  const i64 image = a.first_block[2] + blockIdx.z;
  return {image * a.in.image_stride + channel * a.in.channel_stride,
          image * a.out.image_stride + channel * a.out.channel_stride, (a.first_block[1] + blockIdx.y) * height,
          column * width};
}

// A rectangle of the image, at most filter_threads wide, and the steps between its rows and columns in shared memory.
struct Region {
  i64 y, x;
  int rows, columns, row_step, column_step;
};

struct Unchanged {
  __device__ f32 operator()(f32 value) const { return value; }
};

// Exact for numbers up to a few thousand, in a tenth of the instructions of an integer division.
__device__ __forceinline__ int quotient(int number, int divisor) { return int(__fdividef(number + 0.5F, divisor)); }

// Each thread keeps to one column, so it maps that through the border only once. It loads filter_batch rows at a time,
// all in flight together: shared memory must have room for a whole number of batches.
template <class Encode = Unchanged, class Word>
__device__ __forceinline__ void load_region(const FilterArguments& a, i64 plane, const Region& region, Word* shared,
                                            Encode encode = {}) {
  const int groups = quotient(filter_threads, region.columns), group = quotient(threadIdx.x, region.columns);
  if (group >= groups) return;
  const int column = threadIdx.x - group * region.columns;
  const i64 x = border_index(region.x + column, a.in.width, a.border);

  with_pixel_type(a.in.type, [&](auto pixel) {
    const auto* top = static_cast<const decltype(pixel)*>(a.in.data) + (plane + x * a.in.column_stride);
    asm("" : "+l"(top));  // or the compiler works it out again for every batch
    __builtin_assume(__isGlobal(top));
#pragma unroll 1
    for (int row = group * filter_batch; row < region.rows; row += groups * filter_batch) {
      const i64 first = region.y + row;
      Word* to = shared + row * region.row_step + column * region.column_step;
      if (x >= 0 && first >= 0 && first + filter_batch <= a.in.height) {
        const auto* from = top + first * a.in.row_stride;
        f32 values[filter_batch];
#pragma unroll
        for (int i = 0; i < filter_batch; ++i, from += a.in.row_stride) values[i] = f32(*from);
#pragma unroll
        for (int i = 0; i < filter_batch; ++i) to[i * region.row_step] = encode(values[i] * a.gain_in);
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < min(filter_batch, region.rows - row); ++i) {
        const i64 y = border_index(first + i, a.in.height, a.border);
        to[i * region.row_step] = encode((x < 0 || y < 0 ? a.fill : f32(top[y * a.in.row_stride])) * a.gain_in);
      }
    }
  });
}

// Writes the first `wanted` values down a column from (y, x), but for those outside the image.
template <int count>
__device__ __forceinline__ void store_column(const FilterArguments& a, i64 plane, i64 y, i64 x,
                                             const f32 (&values)[count], int wanted = count) {
  if (x >= a.in.width) return;
  const int inside = int(max(min(a.in.height - y, i64{wanted}), i64{0}));
  const i64 offset = plane + y * a.out.row_stride + x * a.out.column_stride;
  f32 scaled[count];
#pragma unroll
  for (int i = 0; i < count; ++i) scaled[i] = values[i] * a.gain_out;
  with_pixel_type(a.out.type, [&](auto pixel) {
    using T = decltype(pixel);
    T* to = static_cast<T*>(a.out.data) + offset;
    const auto write = [&](int rows) {
#pragma unroll
      for (int i = 0; i < count; ++i, to += a.out.row_stride) {
        if (i < rows) *to = converted<T>(scaled[i]);
      }
    };
    inside == count ? write(count) : write(inside);  // the first has no tests
  });
}

__device__ __forceinline__ int run_column() { return threadIdx.x % filter_tile; }
__device__ __forceinline__ int run_row() { return threadIdx.x / filter_tile * filter_run; }

// Slides a run along `taps` places, calling visit(i, value, weight) for each of its results i and each non-zero weight.
// The values wait in a ring of registers, so each is read from shared memory once and used filter_run times.
template <int step, class Word, class Weight, class Visit>
__device__ __forceinline__ void slide(const Word* values, int taps, Weight weight_at, Visit visit) {
  Word ring[filter_run];
#pragma unroll
  for (int i = 0; i < filter_run - 1; ++i) ring[i] = values[i * step];
#pragma unroll 1
  for (int first = 0;; first += filter_run, values += filter_run * step) {
#pragma unroll
    for (int j = 0; j < filter_run; ++j) {
      if (j >= taps - first) return;
      const f32 weight = weight_at(first + j);
      ring[(j + filter_run - 1) % filter_run] = values[(j + filter_run - 1) * step];
      if (weight == 0) continue;
#pragma unroll
      for (int i = 0; i < filter_run; ++i) visit(i, ring[(i + j) % filter_run], weight);
    }
  }
}

// A piece of the window small enough for its pixels to fit in shared memory.
struct Part {
  int y, x, rows, columns;
};

template <int side, class Body>
__device__ __forceinline__ void for_each_part(int rows, int columns, Body body) {
  for (int y = 0; y < rows; y += side) {
    for (int x = 0; x < columns; x += side) body(Part{y, x, min(side, rows - y), min(side, columns - x)});
  }
}

// The same where each part is a step: only those of this launch.
template <int side, class Body>
__device__ __forceinline__ void for_each_step(const FilterArguments& a, Body body) {
  int step = 0;
  for_each_part<side>(a.rows, a.columns, [&](const Part& part) {
    if (step >= a.steps.first && step < a.steps.end) body(part);
    ++step;
  });
}

// A thread's words between launches. `each(visit)` calls visit(word) on all of them, always in one order.
template <class Each, class Move>
__device__ __forceinline__ void move_words(const Steps& steps, Each each, Move move) {
  const u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  u32* place = steps.saved + (block * steps.words * blockDim.x + threadIdx.x);
  each([&](auto& word) {
    move(word, *reinterpret_cast<std::remove_reference_t<decltype(word)>*>(place));
    place += blockDim.x;
  });
}

template <class Each>
__device__ __forceinline__ void resume(const Steps& steps, Each each) {
  if (steps.first > 0) move_words(steps, each, [](auto& word, auto& saved) { word = saved; });
}

// Tells whether a later launch goes on with the work.
template <class Each>
__device__ __forceinline__ bool suspend(const Steps& steps, Each each) {
  if (steps.end == steps.count) return false;
  move_words(steps, each, [](auto& word, auto& saved) { saved = word; });
  return true;
}

// The pixels that a square tile reads for a part of the window.
__device__ __forceinline__ Region region_of(const FilterArguments& a, const Tile& tile, const Part& part,
                                            int side = filter_tile, int pitch = filter_pitch) {
  return {tile.y - a.top + part.y, tile.x - a.left + part.x, side + part.rows - 1, side + part.columns - 1, pitch, 1};
}

}  // namespace graft::cuda
