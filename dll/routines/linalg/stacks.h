// What the routines on matrices share. Inside them a stack has three axes: (matrices, rows, columns).
#pragma once

#include "backend/linalg.h"
#include "routines/result.h"

namespace graft::routines {

inline constexpr i64 max_eliminated_size = 8192;
inline constexpr i64 max_reflected_size = 1024;

// Each fails unless the last two axes are such matrices, and their shorter side is within the limit.
void check_matrices(const Array& matrices, i64 limit);
void check_square(const Array& matrices, i64 limit);

// Fails if two of these results, which may be null, share memory.
void check_apart(std::initializer_list<std::pair<std::string_view, const Array*>> results);

// As in NumPy, integers give f64.
inline Type fractional_type(Type type) { return is_integer(type) ? Type::f64 : type; }

// That in which matrices are factored: f32, f64 or c128.
inline Type factored_type(Type type) { return is_complex(type) ? Type::c128 : computed_type(fractional_type(type)); }

Dims joined(Dims leading, const Dims& trailing);

// With the leading axes broadcast, and made one. It copies only if the strides forbid a view.
Array flat_stack(const Array& matrices, const Dims& leading);
inline Array flat_stack(const Array& matrices) { return flat_stack(matrices, leading_shape(matrices)); }

// Stacks whose columns are packed: new, or a copy.
Array column_stack(Context& context, Type type, const Dims& shape);
Array column_copy(const Array& stack, Type type);

Array identity_matrix(Context& context, Type type, i64 size);
Array transposed_stack(const Array& stack);
Array adjoint_stack(const Array& stack);  // a copy if it is complex
Array diagonals_of(const Array& stack);
Array rows_of(const Array& stack, i64 first, i64 count);
Array columns_of(const Array& stack, i64 first, i64 count);

// Multiplies each matrix by a power of two that brings its largest element near 1, and gives those, of shape
// (matrices, 1, 1). A matrix that is not finite becomes zeros, and its scale is NaN.
Array normalise_stack(const Array& stack);

// result = left @ right, or result -= left @ right. The result's rows or its columns are packed.
void multiply_stacks(const Array& left, const Array& right, Linalg::Update update, const Array& result);

// A result, from values in row-major order under any shape. It is `out` if that is given.
Array deliver(const Array& values, Type type, const Dims& shape, const Array* out);

}  // namespace graft::routines
