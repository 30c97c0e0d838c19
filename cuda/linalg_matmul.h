// Arguments and geometry of the kernels in matmul.cu. Strides count real elements.
#pragma once

#include "core/numbers.h"
#include "cuda/batch.h"

namespace graft::cuda {

constexpr int matmul_step = 8;  // of the inner axis, in one stage of shared memory
constexpr int matmul_direct_threads = 256;
constexpr int matmul_short_rows = 4;  // of the result, that one thread of multiply_short works out

// A block is a grid of warps, and each warp works out a part of the block's tile of the result.
struct MatmulTile {
  int rows, columns, warp_rows, warp_columns, stages;

  GRAFT_ANYWHERE constexpr int threads() const { return rows / warp_rows * (columns / warp_columns) * 32; }
};
constexpr MatmulTile matmul_large_f32{128, 128, 64, 64, 3};
constexpr MatmulTile matmul_small_f32{64, 64, 32, 32, 3};
constexpr MatmulTile matmul_large_f64{128, 128, 64, 32, 3};
constexpr MatmulTile matmul_small_f64{64, 64, 32, 32, 3};
constexpr MatmulTile matmul_tiny{32, 32, 32, 32, 3};
constexpr int matmul_padding = 4;  // elements after each line in shared memory, against bank conflicts

// Either factor is a set of lines that run along the inner axis: the rows of the left one, the columns of the right.
struct MatmulFactor {
  const void* data;
  i64 lines;
  i64 line_stride;
  i64 inner_stride;
};

// The inner axis is cut into slices, and each slice's product is a matrix of its own in the result.
// add_slices then takes those matrices from `left.data`.
struct MatmulArguments {
  MatmulFactor left;
  MatmulFactor right;
  Batch batch;
  void* result;  // (matrices, slices, rows, columns)
  i64 inner;
  i64 slice_length;
  i64 slices;
  i64 first_block;
  i64 results;  // how many there are in all
  i64 result_matrix_stride;
  i64 result_row_stride;
  i32 result_stride;  // 2 for one part of a complex result
  i32 sign;           // 0 to store the product, or 1 or -1 to add or subtract it
  i32 team;           // of the direct kernels: lanes that share one result
  i32 unused;
};
static_assert(sizeof(MatmulArguments) == 144 + sizeof(Batch));

}  // namespace graft::cuda
