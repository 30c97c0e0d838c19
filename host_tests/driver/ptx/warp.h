// What an instruction acts on: 32 threads' registers and their memory.
#pragma once

#include <bit>
#include <type_traits>

#include "memory.h"

namespace ptx {

// One register in every lane. Whatever lies above a value's own bits is ignored when it is read.
using Row = std::array<u64, warp_size>;

template <class T>
T from_bits(u64 bits) {
  if constexpr (std::is_same_v<T, bool>) return (bits & 1) != 0;
  if constexpr (std::is_same_v<T, f32>) return std::bit_cast<f32>(static_cast<u32>(bits));
  if constexpr (std::is_same_v<T, f64>) return std::bit_cast<f64>(bits);
  return static_cast<T>(bits);
}

// A narrow integer is extended, since its register may be wider.
template <class T>
u64 to_bits(T value) {
  if constexpr (std::is_same_v<T, f32>) return std::bit_cast<u32>(value);
  if constexpr (std::is_same_v<T, f64>) return std::bit_cast<u64>(value);
  return static_cast<u64>(value);
}

template <class Visit>
void for_lanes(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct Warp {
  std::vector<Row> rows;
  std::vector<Mask> written;  // for each row
  Mask carry = 0;
  int ayes = 0, noes = 0;  // of the block's threads, at the last barrier
  bool is_strict = true;
  int index = 0;  // in its block
  GlobalMemory* global = nullptr;
  SharedMemory* shared = nullptr;
  LocalMemory local;

  Mask where_true(int row, Mask lanes) const {
    Mask found = 0;
    for (int lane = 0; lane < warp_size; ++lane) found |= static_cast<Mask>(rows[row][lane] & 1) << lane;
    return found & lanes;
  }
};

}  // namespace ptx
