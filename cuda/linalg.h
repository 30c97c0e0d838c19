// Arguments of the kernels in linalg.cu. Strides count elements.
#pragma once

#include "core/numbers.h"
#include "cuda/batch.h"

namespace graft::cuda {

// A team of lanes takes one job at a time: a matrix, with a group of the right-hand sides if it is to be solved.
constexpr int solve_group_columns = 256;

struct LinalgMatrices {
  const void* data;
  i64 row_stride;
  i64 column_stride;
};

struct LinalgArguments {
  LinalgMatrices matrices;
  LinalgMatrices sides;
  Batch batch;
  void* result;  // packed
  i32* statuses;
  void* workspaces;  // one for each team of the launch, or null if they are in shared memory
  i64 columns;       // of the right-hand sides
  i64 groups;
  i64 first_job;
  i64 end_job;
  i32 size;
  i32 team;
  i32 teams;  // in a block
  i32 is_cholesky;
};
static_assert(sizeof(LinalgArguments) == 120 + sizeof(Batch));

}  // namespace graft::cuda
