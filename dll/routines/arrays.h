#pragma once

#include "routines/array.h"

namespace graft::routines {

using Sizes = std::span<const i64>;
using Axes = std::span<const i32>;

Array array_create(Context& context, Type type, Sizes shape);
Array array_wrap(Context& context, void* address, Type type, Sizes shape, Sizes strides);

inline std::shared_ptr<Context> array_context(const Array& array) { return array.context().shared_from_this(); }
inline Type array_type(const Array& array) { return array.type; }
inline Dims array_shape(const Array& array) { return array.shape; }
void* array_address(const Array& array);
Dims array_strides(const Array& array);

Array array_slice(const Array& array, i32 axis, i64 start, i64 count, i64 step);
Array array_select(const Array& array, i32 axis, i64 index);
Array array_permute(const Array& array, std::span<const i32> axes);
Array array_reshape(const Array& array, Sizes shape);
Array array_reinterpret(const Array& array, Type type);
Array array_real_part(const Array& array);
Array array_imaginary_part(const Array& array);

void array_fill(const Array& array, f64 value);
Array convert(const Array& input, Type type, const Array* out = nullptr);

// The array itself if it is packed and of that type; otherwise such a copy.
Array packed(const Array& array, Type type);
inline Array packed(const Array& array) { return packed(array, array.type); }

// The caller's own memory, checked for size and alignment. `strides` are in bytes, or none for packed.
View checked_view(void* address, Type type, Sizes shape, Sizes strides);

}  // namespace graft::routines
