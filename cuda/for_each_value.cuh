#pragma once

#include "core/numbers.h"

namespace graft::cuda {

// Shares packed values out among a block's threads, which read 16 bytes at a time between the unaligned ends.
template <int threads, typename T, typename Visit>
__device__ void for_each_value(const T* values, int size, Visit visit) {
  constexpr int width = sizeof(uint4) / sizeof(T);
  const int head = min(static_cast<int>(-reinterpret_cast<u64>(values) % sizeof(uint4) / sizeof(T)), size);
  const int vectors = (size - head) / width;
  const uint4* body = reinterpret_cast<const uint4*>(values + head);
  uint4 next = threadIdx.x < vectors ? body[threadIdx.x] : uint4{};
  for (int i = threadIdx.x; i < vectors; i += threads) {
    T group[width];
    memcpy(group, &next, sizeof next);
    if (i + threads < vectors) next = body[i + threads];
#pragma unroll
    for (const T value : group) visit(value);
  }
  if (threadIdx.x < size - vectors * width) visit(values[threadIdx.x + (threadIdx.x < head ? 0 : vectors * width)]);
}

}  // namespace graft::cuda
