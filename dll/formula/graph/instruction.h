// The intermediate form that both back ends run. Complex numbers, vectors, sampling, random numbers and the type rules
// have all been lowered to plain instructions on six machine types: bool, i32, i64, u64, f32 and f64.
//
// A back end may run a block for elements that do not take it, as the CPU does for the neighbours of one that does. So
// whatever leaves a block names its mask: a `write`, or the (valid) of an access to memory.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/type.h"

namespace graft::formula {

// Each row: the name, the fewest and the most operands, and about how many machine instructions it takes.
// clang-format off
#define GRAFT_OPERATIONS(X)                                                                                        \
  X(constant, 0, 0, 0)       /* detail: its bits */                                                                \
  /* Known before the launch, and so found only in Plan::setup. */                                                 \
  X(number, 0, 0, 0)         /* part `detail` of the number bound to `source` */                                   \
  X(size, 0, 0, 0)           /* axis `detail` of the array bound to `source` */                                    \
  X(stride, 0, 0, 0)                                                                                               \
  X(extent, 0, 0, 0)         /* axis `detail` of the domain */                                                     \
  X(limb_bits, 0, 0, 0)      /* of an addend, so that no scattered sum can overflow 63 */                          \
                                                                                                                   \
  X(uniform, 0, 0, 0)        /* Pass::uniforms[source] */                                                          \
  X(load, 0, 0, 1)           /* part `detail` of the element in stream `source` */                                 \
  X(gather, 2, 2, 8)         /* (offset, valid): of gathered array `source`, `detail` parts further on; or 0 */    \
  X(reduce, 1, 2, 8)         /* (value, second): part `detail` of reducer `source`, over the element's line */     \
  X(result, 0, 0, 1)         /* the same in an epilogue, where the line is done */                                 \
                                                                                                                   \
  /* Only in a graph, before it is cut into passes. */                                                             \
  X(kept, 1, 1, 0)           /* (value): stage `source` computes it, and later ones read it */                     \
  X(store, 1, 1, 0)          /* (value): to part `detail` of stream `source` */                                    \
  X(seed, 1, 1, 0)           /* (value): a copy to differentiate by */                                             \
  X(derivative, 2, 2, 0)     /* (value, seed) */                                                                   \
                                                                                                                   \
  /* These keep their order. */                                                                                    \
  X(variable, 1, 1, 0)       /* (initial value) */                                                                 \
  X(read, 1, 1, 0)           /* (variable) */                                                                      \
  X(write, 2, 3, 0)          /* (variable, value, mask) */                                                         \
  X(loop, 2, 3, 1)           /* (begin, end, the element's own end or a variable: runs on?): the counter */        \
  X(branch, 1, 1, 1)         /* (mask) */                                                                          \
  X(end, 1, 1, 0)            /* (loop or branch) */                                                                \
  X(table, 0, 0, 0)          /* `detail` values that are the element's own */                                      \
  X(look_up, 2, 2, 4)        /* (table, place): 0 outside */                                                       \
  X(enter, 3, 3, 4)          /* (table, place, value): dropped outside */                                          \
  X(fetch, 2, 2, 8)          /* as gather, of what the element may have put */                                     \
  X(put, 3, 3, 8)            /* (offset, valid, value) */                                                          \
  X(accumulate, 3, 3, 8)     /* (offset, valid, value): as the gathered array's use says; a 0 changes nothing */   \
                                                                                                                   \
  /* Arithmetic, as semantics.h defines it. Integers wrap; their division truncates, and never traps. */           \
  X(add, 2, 2, 1)                                                                                                  \
  X(subtract, 2, 2, 1)                                                                                             \
  X(multiply, 2, 2, 1)                                                                                             \
  X(divide, 2, 2, 16)                                                                                              \
  X(negate, 1, 1, 1)                                                                                               \
  X(abs, 1, 1, 1)                                                                                                  \
  X(min, 2, 2, 1)                                                                                                  \
  X(max, 2, 2, 1)            /* NaN wins */                                                                        \
  X(bit_and, 2, 2, 1)                                                                                              \
  X(bit_or, 2, 2, 1)                                                                                               \
  X(bit_xor, 2, 2, 1)                                                                                              \
  X(shift_left, 2, 2, 1)                                                                                           \
  X(shift_right, 2, 2, 1)    /* a count past the width, or negative, shifts everything out */                      \
  X(multiply_high, 2, 2, 1)  /* of two i32 taken as unsigned */                                                    \
  X(popcount, 1, 1, 2)                                                                                             \
  X(leading_zeros, 1, 1, 2)                                                                                        \
  X(less, 2, 2, 1)                                                                                                 \
  X(less_equal, 2, 2, 1)                                                                                           \
  X(equal, 2, 2, 1)                                                                                                \
  X(not_equal, 2, 2, 1)                                                                                            \
  X(below, 2, 2, 1)          /* less, of integers taken as unsigned */                                             \
  X(select, 3, 3, 1)                                                                                               \
  X(cast, 1, 1, 1)           /* never from a real to an integer */                                                 \
  X(reinterpret, 1, 1, 1)    /* the same bits as another type */                                                   \
  X(saturate, 1, 1, 1)       /* from a real to the nearest value of the integer type, or f16, in `detail` */       \
  X(sqrt, 1, 1, 16)                                                                                                \
  X(floor, 1, 1, 1)                                                                                                \
  X(ceil, 1, 1, 1)                                                                                                 \
  X(trunc, 1, 1, 1)                                                                                                \
  X(rint, 1, 1, 1)                                                                                                 \
  X(copysign, 2, 2, 1)                                                                                             \
  X(fma, 3, 3, 1)                                                                                                  \
  X(multiply_add, 3, 3, 1)   /* fused or not, whichever is faster */                                               \
  X(maths, 1, 2, 50)         /* the Maths in `detail` */
// clang-format on

#define GRAFT_ENUMERATOR(name, fewest, most, weight) name,
enum class Op : u8 { GRAFT_OPERATIONS(GRAFT_ENUMERATOR) };
#undef GRAFT_ENUMERATOR

struct Operation {
  std::string_view name;
  int fewest_operands, most_operands;
  f64 weight;
};

#define GRAFT_ROW(name, fewest, most, weight) Operation{#name, fewest, most, weight},
inline constexpr std::array operations{GRAFT_OPERATIONS(GRAFT_ROW)};
#undef GRAFT_ROW

constexpr const Operation& operation_of(Op op) { return operations[static_cast<int>(op)]; }
constexpr bool is_arithmetic(Op op) { return op >= Op::add; }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::below; }
constexpr bool is_ordered(Op op) { return op >= Op::store && op < Op::add; }
constexpr bool opens_block(Op op) { return op == Op::loop || op == Op::branch; }
constexpr bool is_scattered_write(Op op) { return op == Op::put || op == Op::accumulate; }
constexpr bool uses_gathered(Op op) { return op == Op::gather || op == Op::fetch || is_scattered_write(op); }

// The machine type that holds an element, or each part of a complex one.
constexpr Type machine_type(Type element) {
  if (element == Type::u32) return Type::i64;
  if (element == Type::f16) return Type::f32;
  return element != Type::boolean && size_of(element) < 4 ? Type::i32 : part_of(element);
}

constexpr int part_count(Type element) { return is_complex(element) ? 2 : 1; }

// How far a back end may stray from semantics.h.
enum class Rounding : u8 {
  exact,
  fused,  // a product into a sum
  rough,  // that, and quotients and roots of f32 to 2 ulp
};

struct Instruction {
  Op op;
  Type type;
  std::array<int, 3> operands{-1, -1, -1};  // earlier instructions
  i64 detail = 0;
  int source = 0;
  Type operand_type = type;  // of the last operand
  bool varies = false;       // from one element to the next
  bool is_uniform = false;   // known before the launch
};

using Code = std::vector<Instruction>;

}  // namespace graft::formula
