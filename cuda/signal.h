#pragma once

#include "core/numbers.h"

namespace graft::cuda {

inline constexpr int convolution_threads = 256;

// See backend/signal.h. The input is (any, size, width) and the output (any, count, width).
struct Convolution {
  const void* in;
  const void* kernel;
  void* out;
  i64 size, count, width, taps;
  i64 first, step;
  i64 begin, end;  // the outputs of this launch
};
static_assert(sizeof(Convolution) == 88);

inline constexpr int tile_run = 4;  // the neighbouring outputs of one thread

// Here `begin` counts tiles.
struct TiledConvolution {
  Convolution sum;
  u32 row_tiles;
  i32 pitch, depth;  // of one phase's values and of its taps, in whole runs
  i32 unused;
};

// As a Convolution, with a kernel of shape (taps, up).
struct Resampling {
  Convolution sum;
  i64 up;
};

}  // namespace graft::cuda
