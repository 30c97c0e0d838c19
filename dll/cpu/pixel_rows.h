// Loops that the CPU's vision routines share.
#pragma once

#include "backend/image_pixels.h"
#include "core/parallel.h"
#include "core/type.h"

namespace graft::cpu {

// Calls body(T{}) with the C++ type of an image's pixels.
template <class Body>
void with_pixel_type(Type type, Body body) {
  switch (type) {
    case Type::u16: return body(u16{});
    case Type::i16: return body(i16{});
    case Type::f32: return body(f32{});
    default: return body(u8{});
  }
}

// Calls body(image, row) for every row of a batch, on several threads.
inline void for_each_pixel_row(const Pixels& pixels, FunctionRef<void(i64, i32)> body) {
  constexpr i64 piece = 1 << 15;
  parallel_for(pixels.images * pixels.rows, ceil_div(piece, pixels.columns), [&](i64 begin, i64 end) {
    for (i64 row = begin; row < end; ++row) body(row / pixels.rows, static_cast<i32>(row % pixels.rows));
  });
}

}  // namespace graft::cpu
