// How the geometry, colour and blob kernels share out an image: each thread takes a short strip of one column,
// so that a warp reads and writes along rows and what depends on the column is worked out once.
#pragma once

#include "backend/image.h"
#ifdef __CUDACC__
#include "cuda/kernel.cuh"
#endif

namespace graft::cuda {

constexpr i32 strip_threads = 128;

// Where one launch starts; its grid is (columns, strips, images).
struct StripOrigin {
  i64 image;
  i32 row;
  i32 column;
};

#ifdef __CUDACC__
struct Strip {
  i64 image;
  i32 row;
  i32 column;

  __device__ Strip(StripOrigin origin, i32 length)
      : image(origin.image + blockIdx.z),
        row(origin.row + static_cast<i32>(blockIdx.y) * length),
        column(origin.column + static_cast<i32>(blockIdx.x * strip_threads + threadIdx.x)) {}
};

// Defines the kernels NAME_u8, NAME_u16, NAME_i16 and NAME_f32, which run a statement that uses `Pixel` and `a`.
#define GRAFT_STRIP_KERNEL(name, type, Arguments, ...)                       \
  GRAFT_KERNEL(name##_##type, Arguments, __launch_bounds__(strip_threads)) { \
    using Pixel = type;                                                      \
    __VA_ARGS__;                                                             \
  }
#define GRAFT_STRIP_KERNELS(name, Arguments, ...)       \
  GRAFT_STRIP_KERNEL(name, u8, Arguments, __VA_ARGS__)  \
  GRAFT_STRIP_KERNEL(name, u16, Arguments, __VA_ARGS__) \
  GRAFT_STRIP_KERNEL(name, i16, Arguments, __VA_ARGS__) \
  GRAFT_STRIP_KERNEL(name, f32, Arguments, __VA_ARGS__)
#endif

}  // namespace graft::cuda
