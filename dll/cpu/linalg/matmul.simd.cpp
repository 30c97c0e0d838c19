// The scheme of Goto and van de Geijn: both factors are copied into narrow panels, which a kernel that keeps a few rows
// of the result in registers then reads in order.
#include "cpu/linalg/matmul.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/linalg/vectors.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

constexpr i64 panel_rows = 6;
template <class T>
constexpr i64 panel_columns = 2 * Vector<T>::size;

// Copies `depth` columns of a factor, from `first` on, into panels of `width` rows padded with zeros.
template <i64 width, class T>
void pack(const Matrix<T>& factor, i64 first, i64 depth, T* panels) {
  for (i64 top = 0; top < factor.rows; top += width) {
    const i64 present = std::min(width, factor.rows - top);
    for (i64 k = 0; k < depth; ++k, panels += width) {
      const T* const from = &factor(top, first + k);
      if (present == width) {
        for (i64 i = 0; i < width; ++i) panels[i] = from[i * factor.row_stride];
      } else {
        for (i64 i = 0; i < width; ++i) panels[i] = i < present ? from[i * factor.row_stride] : 0;
      }
    }
  }
}

// The pack expansions unroll the rows, which keeps the sums in registers.
template <class T, std::size_t... row>
void multiply_panels(const T* left, const T* right, i64 depth, T* products, std::index_sequence<row...>) {
  constexpr i64 width = panel_columns<T>, half = width / 2;
  Vector<T> first[] = {(static_cast<void>(row), Vector<T>(T{0}))...}, second[] = {first[row]...};
  for (i64 k = 0; k < depth; ++k, left += panel_rows, right += width) {
    const auto low = Vector<T>::load_aligned(right), high = Vector<T>::load_aligned(right + half);
    ((first[row] = xsimd::fma(Vector<T>(left[row]), low, first[row]),
      second[row] = xsimd::fma(Vector<T>(left[row]), high, second[row])),
     ...);
  }
  ((first[row].store_unaligned(products + row * width), second[row].store_unaligned(products + row * width + half)),
   ...);
}

}  // namespace

template <class T>
void multiply_block(const Matrix<T>& left, const Matrix<T>& right, int sign, const Matrix<T>& result,
                    std::byte* scratch) {
  constexpr i64 width = panel_columns<T>;
  static_assert(ProductScratch<T>::row_multiple % panel_rows == 0 && ProductScratch<T>::column_multiple % width == 0);
  const ProductScratch<T> layout(result.rows, result.columns, left.columns);
  T *const right_panels = reinterpret_cast<T*>(scratch), *const left_panels =
                                                             right_panels + layout.columns * layout.depth;
  const Matrix<T> right_lines{right.data, right.columns, right.rows, right.column_stride, right.row_stride};
  const T scale = sign < 0 ? -1 : 1;
  for (i64 first = 0; first < left.columns; first += layout.depth) {
    const i64 depth = std::min(layout.depth, left.columns - first);
    const bool adds = first > 0 || sign != 0;
    pack<panel_rows>(left, first, depth, left_panels);
    pack<width>(right_lines, first, depth, right_panels);
    for (i64 top = 0; top < result.rows; top += panel_rows) {
      for (i64 side = 0; side < result.columns; side += width) {
        std::array<T, panel_rows * width> products;
        multiply_panels(left_panels + top * depth, right_panels + side * depth, depth, products.data(),
                        std::make_index_sequence<panel_rows>());
        const i64 rows = std::min(panel_rows, result.rows - top), columns = std::min(width, result.columns - side);
        for (i64 i = 0; i < rows; ++i) {
          for (i64 j = 0; j < columns; ++j) {
            T& sum = result(top + i, side + j);
            sum = scale * products[i * width + j] + (adds ? sum : 0);
          }
        }
      }
    }
  }
}

template void multiply_block(const Matrix<f32>&, const Matrix<f32>&, int, const Matrix<f32>&, std::byte*);
template void multiply_block(const Matrix<f64>&, const Matrix<f64>&, int, const Matrix<f64>&, std::byte*);

}  // namespace graft::cpu::GRAFT_ISA
