// Generated from api/*.toml by `python -m api.generator`. Do not edit.
// clang-format off
#pragma once

namespace graft {

// An element type.
enum class Type : int {
  boolean = 1,
  u8 = 2,
  i8 = 3,
  u16 = 4,
  i16 = 5,
  u32 = 6,
  i32 = 7,
  u64 = 8,
  i64 = 9,
  f32 = 10,
  f64 = 11,
  c64 = 12,
  c128 = 13,
};

// What lies outside an array, shown for the row a b c d.
enum class Border : int {
  mirror = 0,
  reflect = 1,
  nearest = 2,
  wrap = 3,
  constant = 4,
};

}  // namespace graft
