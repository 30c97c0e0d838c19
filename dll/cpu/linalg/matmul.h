#pragma once

#include "core/numbers.h"
#include "cpu/simd.h"

namespace graft::cpu {

template <class T>
struct Matrix {
  T* data;
  i64 rows, columns, row_stride, column_stride;

  T& operator()(i64 row, i64 column) const { return data[row * row_stride + column * column_stride]; }
};

// The largest block of a result that one call works out, and the room that it needs.
inline constexpr i64 product_block_rows = 192, product_block_columns = 384;

template <class T>
struct alignas(64) ProductRoom {
  static constexpr i64 depth = 1024 / sizeof(T);
  T left[product_block_rows * depth];
  T right[product_block_columns * depth];
};

// Stores the product if `sign` is 0, and otherwise adds it with that sign.
GRAFT_DECLARE_SIMD(template <class T> void multiply_block(const Matrix<T>& left, const Matrix<T>& right, int sign,
                                                          const Matrix<T>& result, ProductRoom<T>& room);)

}  // namespace graft::cpu
