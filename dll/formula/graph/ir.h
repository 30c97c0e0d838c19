// The intermediate form that both back ends run. Complex numbers, sampling, random numbers and the type rules have
// all been lowered to plain instructions on six machine types: bool, i32, i64, u64, f32 and f64.
#pragma once

#include <array>
#include <vector>

#include "core/type.h"

namespace graft::formula {

enum class Op : u8 {
  constant,  // detail: its bits

  // Known before the launch, and so found only in Plan::setup.
  number,  // part `detail` of the number bound to `source`
  size,    // axis `detail` of the array bound to `source`
  stride,
  extent,  // axis `detail` of the domain

  uniform,  // Pass::uniforms[source]
  load,     // part `detail` of the element in stream `source`
  gather,   // of Pass::gathered[source], `detail` parts after the element at (offset) if (valid), else 0
  result,   // part `detail` of reducer `source`; only in an epilogue

  // A loop is: its variables, `loop` (whose value is the counter), reads, the body, writes, `end_loop`.
  variable,  // (initial value)
  read,      // (variable)
  write,     // (variable, value)
  loop,      // (begin, end)
  end_loop,  // (loop)

  // Integers wrap. Integer division truncates, and never traps.
  add,
  subtract,
  multiply,
  divide,
  negate,
  abs,
  min,
  max,  // NaN wins
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,    // a count past the width, or negative, shifts everything out
  multiply_high,  // of two i32 taken as unsigned
  less,
  less_equal,
  equal,
  not_equal,
  below,  // less, of integers taken as unsigned
  select,
  cast,      // never from a real to an integer
  saturate,  // from a real to the integer Type in `detail`, rounding to even
  sqrt,
  floor,
  ceil,
  trunc,
  rint,
  copysign,
  fma,
  multiply_add,  // fused or not, whichever is faster
  maths,         // the Maths in `detail`
};

// The machine type that holds an element, or each part of a complex one.
constexpr Type machine_type(Type element) {
  if (element == Type::u32) return Type::i64;
  return element != Type::boolean && size_of(element) < 4 ? Type::i32 : part_of(element);
}

constexpr int part_count(Type element) { return is_complex(element) ? 2 : 1; }

struct Instruction {
  Op op;
  Type type;
  std::array<int, 3> operands{-1, -1, -1};  // earlier instructions
  i64 detail = 0;
  int source = 0;
  Type operand_type = type;  // of the last operand
  bool varies = false;       // from one element to the next
};

using Code = std::vector<Instruction>;

// Something that advances with the position in the domain, by one stride per axis.
struct Stream {
  enum class Role : u8 {
    input,
    output,
    result,    // a reduction's output
    index,     // not memory: its offset is the position along axis `source`
    position,  // not memory: its offset is the row-major position among the reduced axes
  };

  Role role;
  Type type;
  int source;  // the symbol, or the axis

  bool is_memory() const { return role < Role::index; }
  bool operator==(const Stream&) const = default;
};

struct Gathered {
  int symbol;
  Type type;
  bool may_be_written;  // read at the element's own index, so perhaps in place

  bool operator==(const Gathered&) const = default;
};

// Its values are already in the range of the stream's type.
struct Store {
  int stream;
  std::array<int, 2> values;
};

struct Reducer {
  enum class Kind : u8 { sum, product, complex_product, minimum, maximum, first_minimum, first_maximum, spread };

  Kind kind;
  Type type;
  std::array<int, 2> values;  // the second is the imaginary part, or the position

  // Spread is the sum of squared distances from the mean.
  Type result_type() const {
    if (kind == Kind::minimum || kind == Kind::maximum) return type;
    if (kind == Kind::first_minimum || kind == Kind::first_maximum) return Type::i64;
    return is_real(type) ? Type::f64 : type == Type::u64 ? Type::u64 : Type::i64;
  }
};

// The work for one element.
struct Effort {
  f64 counted = 0;  // against the limit
  f64 operations = 0, f64_operations = 0;
};

// The code directly inside a loop, or outside all of them.
struct Region {
  int parent = -1;
  int begin = -1, end = -1;  // the loop's bounds, in Plan::setup
  Effort effort;
};

// One sweep over the domain.
struct Pass {
  bool wide = false;  // whether positions and offsets need 64 bits
  u32 reduced_axes = 0;
  std::vector<Stream> streams;
  std::vector<Gathered> gathered;
  std::vector<int> uniforms;  // places in Plan::setup

  Code body;
  std::vector<Store> stores;
  std::vector<Reducer> reducers;

  Code epilogue;  // once for each result of the reducers
  std::vector<Store> results;

  std::vector<Region> regions;
  u64 fingerprint = 0;  // equal for passes that compile to the same kernel
};

// A formula, specialised for the types of its bindings.
struct Plan {
  struct Output {
    int symbol;
    Type type;  // of storage that is made for it
    u32 reduced_axes;
    bool needs_elements;  // as a minimum does
  };

  Code setup;  // computed on the host, once per run
  std::vector<Pass> passes;
  std::vector<Output> outputs;
};

}  // namespace graft::formula
