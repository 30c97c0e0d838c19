#pragma once

#include <algorithm>
#include <cstddef>

#include "core/numbers.h"
#include "cpu/simd.h"

namespace graft::cpu {

template <class T>
struct Matrix {
  T* data;
  i64 rows, columns, row_stride, column_stride;

  T& operator()(i64 row, i64 column) const { return data[row * row_stride + column * column_stride]; }
};

// The largest block of a result that one call works out.
inline constexpr i64 product_block_rows = 192, product_block_columns = 384;

// Where a call copies its factors, `depth` terms of the sums at a time.
template <class T>
struct ProductScratch {
  // Multiples of the panels' sides, with any width of vector.
  static constexpr i64 row_multiple = 6, column_multiple = 16;

  i64 rows, columns, depth;

  ProductScratch(i64 result_rows, i64 result_columns, i64 inner)
      : rows(round_up(std::min(result_rows, product_block_rows), row_multiple)),
        columns(round_up(std::min(result_columns, product_block_columns), column_multiple)),
        depth(std::min<i64>(inner, 1024 / sizeof(T))) {}

  i64 bytes() const { return (rows + columns) * depth * i64{sizeof(T)}; }
};

// Stores the product if `sign` is 0, and otherwise adds it with that sign.
GRAFT_DECLARE_SIMD(template <class T> void multiply_block(const Matrix<T>& left, const Matrix<T>& right, int sign,
                                                          const Matrix<T>& result, std::byte* scratch);)

}  // namespace graft::cpu
