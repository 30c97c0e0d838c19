// How a kernel is defined. Its body follows, and reads its arguments from `a`:
//
//   GRAFT_KERNEL(label_tiles, LabelArguments, __launch_bounds__(label_threads)) { ... }
//
// The body is skipped once the work is cancelled; gpu/backlog.h says how.
#pragma once

#include "core/numbers.h"

#define GRAFT_KERNEL(name, Arguments, ...)                                                \
  static __device__ __forceinline__ void name##_body(const Arguments& a);                 \
  extern "C" __global__ void __VA_ARGS__ name(const Arguments a, const unsigned* latch) { \
    if (__ldg(latch) == 0) name##_body(a);                                                \
  }                                                                                       \
  static __device__ __forceinline__ void name##_body(const Arguments& a)
