#include "cuda/kernel.cuh"
#include "cuda/tapes.h"

namespace graft::cuda {

GRAFT_KERNEL(write_bytes, TapeBytes, __launch_bounds__(tape_threads)) {
  const i64 first = (i64{blockIdx.x} * tape_threads + threadIdx.x) * tape_thread_bytes;
  const bool is_aligned = (reinterpret_cast<u64>(a.to) | reinterpret_cast<u64>(a.from)) % tape_thread_bytes == 0;
  if (is_aligned && first + tape_thread_bytes <= a.count) {
    const u32 word = static_cast<u32>(a.value) * 0x01010101U;
    *reinterpret_cast<uint4*>(a.to + first) =
        a.from ? *reinterpret_cast<const uint4*>(a.from + first) : make_uint4(word, word, word, word);
    return;
  }
#pragma unroll 1
  for (i64 at = first; at < min(first + tape_thread_bytes, a.count); ++at)
    a.to[at] = a.from ? a.from[at] : static_cast<u8>(a.value);
}

}  // namespace graft::cuda
