// The inner loops that a formula is made of on the CPU. Each works on a block of lanes.
#pragma once

#include <cstddef>

#include "cpu/simd.h"
#include "formula/plan/plan.h"

namespace graft::cpu {

using Operands = std::array<const void*, 3>;

// `detail` is the instruction's own or, for a gather or a put, the array's address.
using ComputeLoop = void (*)(void* result, const Operands& operands, int lanes, i64 detail);

// Between lanes and one part of the elements in memory. Strides count parts.
using LoadLoop = void (*)(void* lanes, const std::byte* from, i64 stride, int count);
using StoreLoop = void (*)(const void* lanes, std::byte* to, i64 stride, int count);

// A reducer's running results are opaque states.
struct ReducerLoops {
  i64 state_size;
  void (*reset)(void* states, i64 count);
  void (*absorb_all)(void* state, const void* values, const void* seconds, int count);
  void (*absorb_each)(void* states, const void* values, const void* seconds, int count);
  void (*merge_each)(void* states, const void* others, i64 count);
  void (*finish)(const void* states, i64 part, void* lanes, int count);
};

GRAFT_DECLARE_SIMD(ComputeLoop compute_loop(const formula::Instruction& instruction);
                   ComputeLoop running_sum_loop(const formula::Instruction& instruction);
                   ComputeLoop maths_loop(const formula::Instruction& instruction);
                   ComputeLoop gather_loop(Type element, bool wide); ComputeLoop put_loop(Type element, bool wide);
                   ComputeLoop masked_write_loop(Type type); bool any_lane(const void* mask, int lanes);
                   void count_up(Type type, void* lanes, i64 first, i64 stride, int count);
                   void fill_lanes(void* lanes, i64 size, u64 bits, int count); LoadLoop load_loop(Type element);
                   StoreLoop store_loop(Type element);
                   void store_complex(Type element, const void* reals, const void* imaginaries, std::byte* memory,
                                      int count);
                   ReducerLoops reducer_loops(const formula::Reducer& reducer, bool wide);)

}  // namespace graft::cpu
