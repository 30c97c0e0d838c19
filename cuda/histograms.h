// Arguments and geometry of the kernels in histogram.cu.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int histogram_threads = 512;
constexpr int histogram_counters = 8192;  // in a block's shared memory

// Each block counts one piece of one row, and adds what it found to that row's counts.
struct HistogramArguments {
  const void* input;
  const void* edges;  // bins + 1 values, of which the last is inside; null if a byte is its own bin
  u64* counts;
  i64 length;
  i64 piece;
  i64 first_block;
  u32 row_pieces;
  i32 bins;
};
static_assert(sizeof(HistogramArguments) == 56);

}  // namespace graft::cuda
