// A PTX kernel, decoded once: every operand is a row of a warp's register file, and every instruction has its handler.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ptx {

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

inline constexpr int warp_size = 32;
using Mask = u32;  // a bit for each lane

// Thrown by the parser and by a running kernel.
struct Fault {
  // The driver's codes.
  enum Kind { invalid_ptx = 218, illegal_address = 700, timeout = 702, misaligned_address = 716, undefined = 719 };

  Kind kind;
  std::string what;
  int lane = 0;
};

enum class Space : u8 { generic, global, shared, local, parameter };

// Where the other spaces lie among generic addresses. A module's tables are global.
inline constexpr u64 shared_window = u64{0x7B} << 56, local_window = u64{0x7C} << 56, tables_start = u64{0x7D} << 56;

// After every static variable.
inline constexpr u64 dynamic_shared_start = 1 << 16;

struct Type {
  char kind = 0;  // b, u, s, f, or p for a predicate
  int bytes = 0;
};

// Which of two numbers' relations make a comparison true.
enum Relation : u8 { less = 1, equal = 2, greater = 4, unordered = 8 };

enum class Rounding : u8 { nearest, to_zero, down, up };

// What the scheduler does about an instruction. The last source of a `collective` names the lanes that must meet there.
enum class Flow : u8 { next, collective, branch, call, leave, barrier };

struct Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, Mask);

template <std::size_t capacity>
struct Rows {
  std::array<int, capacity> rows{};
  int count = 0;

  int operator[](std::size_t at) const { return rows[at]; }
  const int* begin() const { return rows.data(); }
  const int* end() const { return rows.data() + count; }

  void add(int row) {
    if (count == capacity) throw Fault{Fault::invalid_ptx, "too many operands"};
    rows[count++] = row;
  }
};

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::next;
  Rows<4> results;
  Rows<7> sources;  // an address comes first
  int guard = -1;
  bool guard_is_negated = false;
  i64 offset = 0;  // from an address
  int target = 0;  // of a branch, an instruction; of a call, its place in `Program::calls`

  Type result_type, type;  // the opcode's first and last
  Space space = Space::generic;
  Rounding rounding = Rounding::nearest;
  u8 relations = 0;
  int vector = 1;
  int f64_operations = 0;
  bool rounds_to_whole = false, flushes = false, saturates = false, is_volatile = false;

  std::string_view text;
};

// A variable's place in its space.
struct Extent {
  u64 start, size;
};

// None is recursive, so its registers have fixed rows. So do its parameters: one for every four bytes.
struct Function {
  int entry = -1;
  std::vector<int> parameters, results;
};

struct Call {
  int function;
  std::vector<int> arguments, results;
};

// The first rows. Each of the first four has x, y and z.
namespace special {
enum : int {
  tid = 0,
  ntid = 3,
  ctaid = 6,
  nctaid = 9,
  laneid = 12,
  warpid,
  lanemask_eq,
  lanemask_lt,
  lanemask_le,
  lanemask_gt,
  lanemask_ge,
  count
};
}

struct Constant {
  int row;
  u64 bits;
};

// nvcc's code may compute with what was never written, to discard it, and lets threads end before a barrier or a
// shuffle. Hardware allows both, but from an emitter they are faults.
enum class Author { emitter, nvcc };

struct Program {
  bool is_strict = true;
  std::string name;
  std::vector<Instruction> code;
  int entry = -1;
  int rows = special::count;
  std::vector<Constant> constants;
  std::vector<Function> functions;
  std::vector<Call> calls;
  std::vector<Extent> parameters, shared, local;
  std::vector<u8> tables;
  i64 most_threads = 1024;
};

inline u64 end_of(const std::vector<Extent>& space) {
  return space.empty() ? 0 : space.back().start + space.back().size;
}

// One kernel of a module, whose text must outlive it.
Program parse(std::string_view module, std::string_view kernel, Author author);

}  // namespace ptx
