// Number types and integer helpers. Device code includes this too.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GRAFT_ANYWHERE __host__ __device__
#else
#define GRAFT_ANYWHERE
#endif

namespace graft {

using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

GRAFT_ANYWHERE constexpr i64 ceil_div(i64 value, i64 divisor) { return (value + divisor - 1) / divisor; }
GRAFT_ANYWHERE constexpr i64 round_up(i64 value, i64 multiple) { return ceil_div(value, multiple) * multiple; }

}  // namespace graft
