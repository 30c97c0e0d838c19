// Loads, stores and atomics.
#include <algorithm>
#include <cstring>

#include "opcodes.h"

namespace ptx {
namespace {

u8* reach(Warp& warp, Op op, Access access, int lane) {
  u64 address = warp.rows[op.sources[0]][lane] + op.offset;
  const int bytes = op.type.bytes * op.vector;
  Space space = op.space;
  if (space == Space::generic) {
    const u64 window = address >> 32 << 32;
    space = window == shared_window ? Space::shared : window == local_window ? Space::local : Space::global;
  }
  if (space != Space::global) address = static_cast<u32>(address);
  try {
    if ((address & (bytes - 1)) != 0) fail_misaligned(address, bytes);
    switch (space) {
      case Space::shared:
        return warp.shared->reach(address, bytes, access, op.is_volatile, warp.index * warp_size + lane);
      case Space::local: return warp.local.reach(address, bytes, access, lane);
      case Space::parameter: return warp.global->reach_parameter(address, bytes, access);
      default: return warp.global->reach(address, bytes, access);
    }
  } catch (Fault& fault) {
    fault.lane = lane;
    throw;
  }
}

template <class T>
T read(const u8* memory) {
  T value;
  std::memcpy(&value, memory, sizeof value);
  return value;
}

template <class T>
void load(Warp& warp, Op op, Mask lanes) {
  const u8* memory = nullptr;
  u64 previous = 0;
  for_lanes(lanes, [&](int lane) {
    const u64 address = warp.rows[op.sources[0]][lane];
    if (!memory || address != previous || op.space != Space::parameter) memory = reach(warp, op, Access::load, lane);
    previous = address;
    for (int at = 0; at < op.vector; ++at) warp.rows[op.results[at]][lane] = to_bits(read<T>(memory + at * sizeof(T)));
  });
}

template <class T>
void store(Warp& warp, Op op, Mask lanes) {
  for_lanes(lanes, [&](int lane) {
    u8* memory = reach(warp, op, Access::store, lane);
    for (int at = 0; at < op.vector; ++at)
      std::memcpy(memory + at * sizeof(T), &warp.rows[op.sources[at + 1]][lane], sizeof(T));
  });
}

// The operands are the two addresses, the size, and whether to write zeros instead. It is done at once.
void copy_to_shared(Warp& warp, Op op, Mask lanes) {
  Instruction to = op, from = op;
  to.space = Space::shared;
  from.sources.rows[0] = op.sources[1];
  from.offset = 0;
  for_lanes(lanes, [&](int lane) {
    const int bytes = to.type.bytes = from.type.bytes = from_bits<i32>(warp.rows[op.sources[2]][lane]);
    u8* memory = reach(warp, to, Access::store, lane);
    const bool skips = from_bits<bool>(warp.rows[op.sources[3]][lane]);
    skips ? std::memset(memory, 0, bytes) : std::memcpy(memory, reach(warp, from, Access::load, lane), bytes);
  });
}

// `update` takes the old value, and the first and last operands.
template <class T, class Update>
void define_atomic(const std::string& name, std::string_view types, Update) {
  const Handler run = [](Warp& warp, Op op, Mask lanes) {
    for_lanes(lanes, [&](int lane) {
      const auto source = [&](int at) { return from_bits<T>(warp.rows[op.sources[at]][lane]); };
      u8* memory = reach(warp, op, Access::atomic, lane);
      const T old = read<T>(memory), updated = Update()(old, source(1), source(op.sources.count - 1));
      std::memcpy(memory, &updated, sizeof updated);
      if (op.results.count > 0) warp.rows[op.results[0]][lane] = to_bits(old);
    });
  };
  for (const char* verb : {"atom.", "red."}) define(verb + name, types, {run, name == "cas" ? 3 : 2});
}

// Floating-point atomics are left out, since their results would depend on the threads' order.
template <class T>
void define_atomics() {
  using Signed = std::make_signed_t<T>;
  const std::string size = std::to_string(8 * sizeof(T)), bits = "b" + size;
  define_atomic<T>("add", "u" + size + (sizeof(T) == 4 ? " s32" : ""), [](T old, T a, T) { return old + a; });
  define_atomic<T>("min", "u" + size, [](T old, T a, T) { return std::min(old, a); });
  define_atomic<T>("max", "u" + size, [](T old, T a, T) { return std::max(old, a); });
  define_atomic<Signed>("min", "s" + size, [](Signed old, Signed a, Signed) { return std::min(old, a); });
  define_atomic<Signed>("max", "s" + size, [](Signed old, Signed a, Signed) { return std::max(old, a); });
  define_atomic<T>("and", bits, [](T old, T a, T) { return old & a; });
  define_atomic<T>("or", bits, [](T old, T a, T) { return old | a; });
  define_atomic<T>("xor", bits, [](T old, T a, T) { return old ^ a; });
  define_atomic<T>("exch", bits, [](T, T a, T) { return a; });
  define_atomic<T>("cas", bits, [](T old, T expected, T a) { return old == expected ? a : old; });
}

template <class T>
void define_transfers(std::string_view types) {
  define("ld", types, {load<T>, 1});
  define("st", types, {store<T>});
}

}  // namespace

void define_accesses() {
  define_transfers<u8>("b8 u8");
  define_transfers<i8>("s8");
  define_transfers<u16>("b16 u16");
  define_transfers<i16>("s16");
  define_transfers<u32>("b32 u32 f32");
  define_transfers<i32>("s32");
  define_transfers<u64>("b64 u64 s64 f64");
  define("cp.async", "", {copy_to_shared, 4});
  for (const char* name : {"membar", "fence", "cp.async.commit_group", "cp.async.wait_group"})
    define(name, "", {[](Warp&, Op, Mask) {}});
  define_atomics<u32>();
  define_atomics<u64>();
  define_atomic<u32>("inc", "u32", [](u32 old, u32 last, u32) { return old >= last ? 0 : old + 1; });
}

}  // namespace ptx
