// Arguments of the kernels in linalg_factors.cu. Strides count elements.
#pragma once

#include "core/numbers.h"

namespace graft::cuda {

constexpr int most_crew_threads = 512;  // in a block
constexpr int most_eliminating_threads = 1024;
constexpr i64 crew_reserved_bytes = 1024;  // of shared memory, beside the crews' own

// A crew of threads does one job. It is made of squads, each of up to 32 lanes of one warp. A block has several crews,
// which keep in step.
struct Crews {
  i64 first_job, end_job;
  i32 lanes, squads;
  i32 per_block;
  i32 shared_elements;  // of each crew; 0 if it works in global memory
  i32 pitch;            // of a column in shared memory
  i32 unused;
};

// Matrices whose columns are packed; or lists, as matrices of one column.
struct ColumnStack {
  void* data;
  i64 matrix_stride, column_stride;
  i32 rows, columns;
};

struct PanelArguments {
  Crews crews;
  ColumnStack panels;
  ColumnStack list;  // pivots or taus
  ColumnStack targets;
  i32 first;        // of the columns that keep their rows
  i32 is_backward;  // an upper triangle, or reflections from the last to the first
};
static_assert(sizeof(PanelArguments) == 144);

// The columns form an even number of groups. A job is a pair of groups, and a sweep has a round for each pairing.
struct JacobiArguments {
  Crews crews;
  void* matrices;
  void* vectors;  // may be null if the matrices are not Hermitian
  void* values;
  i32* sweeps_needed;  // by each matrix, as far as is known, less one
  i32 size;
  i32 groups, group_columns;
  i32 round;
  i32 first_sweep, end_sweep;
  i32 is_hermitian;
  i32 unused;
};
static_assert(sizeof(JacobiArguments) == 104);

}  // namespace graft::cuda
