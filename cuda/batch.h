// The leading axes over which two stacks of matrices are broadcast.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int max_batch_rank = 6;

struct Batch {
  i64 rank;  // at least 1; the fastest axis comes first
  i64 sizes[max_batch_rank];
  i64 left_strides[max_batch_rank];
  i64 right_strides[max_batch_rank];
};
static_assert(sizeof(Batch) == 152);

#ifdef __CUDACC__
struct BatchOffsets {
  i64 left = 0, right = 0;

  __device__ BatchOffsets(const Batch& batch, i64 matrix) {
#pragma unroll
    for (int axis = 0; axis < max_batch_rank; ++axis) {
      if (axis >= batch.rank) break;
      const i64 rest = axis + 1 < batch.rank ? matrix / batch.sizes[axis] : 0,
                index = matrix - rest * batch.sizes[axis];
      left += index * batch.left_strides[axis];
      right += index * batch.right_strides[axis];
      matrix = rest;
    }
  }
};
#endif

}  // namespace graft::cuda
