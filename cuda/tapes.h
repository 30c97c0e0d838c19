// Fills and copies as kernels, so that a pipeline's graph has nodes of one kind.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int tape_threads = 256;
constexpr int tape_thread_bytes = 16;

struct TapeBytes {
  u8* to;
  const u8* from;  // null to fill
  i64 count;
  u64 value;
};

}  // namespace graft::cuda
