#include "cpu/formulas/loops.h"

#include <algorithm>
#include <utility>

#include "formula/graph/semantics.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

template <class Function, class Result, class... Arguments>
void compute_lanes(Result* __restrict result, int lanes, const Arguments* __restrict... operands) {
  for (int lane = 0; lane < lanes; ++lane) result[lane] = Function{}(operands[lane]...);
}

template <class Function, class Result, class... Arguments>
ComputeLoop loop_of(Result (Function::* /*call*/)(Arguments...) const) {
  return [](void* result, const Operands& operands, int lanes, i64 /*detail*/) {
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      compute_lanes<Function>(static_cast<Result*>(result), lanes, static_cast<const Arguments*>(operands[index])...);
    }
    (std::index_sequence_for<Arguments...>());
  };
}

// How one part of an element lies in memory, and in a lane.
template <class Memory, bool is_bool = false>
struct Part {
  using Stored = Memory;
  using Lane =
      std::conditional_t<sizeof(Memory) < 4, i32, std::conditional_t<std::is_same_v<Memory, u32>, i64, Memory>>;

  static Lane read(Stored value) { return is_bool ? value != 0 : value; }
};

struct HalfPart {
  using Stored = f16;
  using Lane = f32;

  static Lane read(Stored value) { return static_cast<f32>(value); }
};

template <class Body>
auto with_part(Type element, Body body) {
  if (element == Type::boolean) return body(Part<u8, true>());
  if (element == Type::f16) return body(HalfPart());
  return with_scalar(part_of(element), [&]<class T>(T) { return body(Part<T>()); });
}

// A loop is vectorised only for a stride that is a constant.
template <i64... usual, class Body>
void with_stride(i64 stride, Body body) {
  if (!((stride == usual && (body(std::integral_constant<i64, usual>()), true)) || ...)) body(stride);
}

template <class P, class Offset, int parts>
void gather(void* result, const Operands& operands, int lanes, i64 address) {
  const auto* from = reinterpret_cast<const typename P::Stored*>(address);
  const auto* offsets = static_cast<const Offset*>(operands[0]);
  const auto* valid = static_cast<const i32*>(operands[1]);
  auto* to = static_cast<typename P::Lane*>(result);

  // Lanes that read neighbours, as those of a loop over rows or of a stencil do, need no gather. Whatever lies between
  // two valid ones can be read.
  using Unsigned = std::make_unsigned_t<Offset>;
  if (parts == 1 && lanes > 8 && Unsigned(offsets[lanes - 1]) - Unsigned(offsets[0]) == Unsigned(lanes - 1)) {
    Unsigned apart = 0;
    for (int lane = 0; lane < lanes; ++lane) apart |= Unsigned(offsets[lane]) - Unsigned(offsets[0]) - Unsigned(lane);
    if (apart == 0) {
      int first = 0, end = lanes;
      for (; first < end && valid[first] == 0; ++first) to[first] = 0;
      for (; first < end && valid[end - 1] == 0; --end) to[end - 1] = 0;
      const auto* start = first < end ? from + offsets[first] : from;
      for (i64 lane = first; lane < end; ++lane) {
        const typename P::Lane value = P::read(start[lane - first]);
        to[lane] = valid[lane] ? value : 0;
      }
      return;
    }
  }
  for (int lane = 0; lane < lanes; ++lane) to[lane] = valid[lane] ? P::read(from[i64{offsets[lane]} * parts]) : 0;
}

template <class P, class Offset, int parts>
void put(void* /*result*/, const Operands& operands, int lanes, i64 address) {
  auto* to = reinterpret_cast<typename P::Stored*>(address);
  const auto* offsets = static_cast<const Offset*>(operands[0]);
  const auto* valid = static_cast<const i32*>(operands[1]);
  const auto* from = static_cast<const typename P::Lane*>(operands[2]);
  for (int lane = 0; lane < lanes; ++lane) {
    if (valid[lane]) to[i64{offsets[lane]} * parts] = static_cast<typename P::Stored>(from[lane]);
  }
}

template <class Word>
void masked_write(void* variable, const Operands& operands, int lanes, i64 /*detail*/) {
  auto* to = static_cast<Word*>(variable);
  const auto* from = static_cast<const Word*>(operands[1]);
  const auto* mask = static_cast<const i32*>(operands[2]);
  for (int lane = 0; lane < lanes; ++lane) {
    const Word old = to[lane], given = from[lane];
    to[lane] = mask[lane] ? given : old;
  }
}

template <class T, bool of_products>
void add_in_place(void* variable, const Operands& operands, int lanes, i64 /*detail*/) {
  auto* __restrict sums = static_cast<T*>(variable);
  const auto *a = static_cast<const T*>(operands[1]), *b = static_cast<const T*>(operands[2]);
  for (int lane = 0; lane < lanes; ++lane) sums[lane] += of_products ? a[lane] * b[lane] : a[lane];
}

}  // namespace

ComputeLoop running_sum_loop(const formula::Instruction& instruction) {
  const bool of_products = instruction.op == formula::Op::multiply_add;
  if (instruction.type == Type::f32) return of_products ? add_in_place<f32, true> : add_in_place<f32, false>;
  return of_products ? add_in_place<f64, true> : add_in_place<f64, false>;
}

ComputeLoop masked_write_loop(Type type) { return size_of(type) == 8 ? masked_write<u64> : masked_write<u32>; }

void count_up(Type type, void* lanes, i64 first, i64 stride, int count) {
  const auto fill = [=]<class T>(T value) {
    for (int lane = 0; lane < count; ++lane, value += static_cast<T>(stride)) static_cast<T*>(lanes)[lane] = value;
  };
  type == Type::i32 ? fill(static_cast<u32>(first)) : fill(static_cast<u64>(first));
}

void fill_lanes(void* lanes, i64 size, u64 bits, int count) {
  const auto fill = [=]<class T>(T value) {
    for (int lane = 0; lane < count; ++lane) static_cast<T*>(lanes)[lane] = value;
  };
  size == 4 ? fill(static_cast<u32>(bits)) : fill(bits);
}

bool any_lane(const void* mask, int lanes) {
  i32 any = 0;
  for (int lane = 0; lane < lanes; ++lane) any |= static_cast<const i32*>(mask)[lane];
  return any != 0;
}

ComputeLoop put_loop(Type element, bool wide) {
  return with_part(element, [&]<class P>(P) -> ComputeLoop {
    if constexpr (std::is_floating_point_v<typename P::Stored>) {
      if (is_complex(element)) return wide ? put<P, i64, 2> : put<P, i32, 2>;
    }
    return wide ? put<P, i64, 1> : put<P, i32, 1>;
  });
}

ComputeLoop compute_loop(const formula::Instruction& instruction) {
  return formula::with_operation(instruction, []<class Function>(Function) { return loop_of(&Function::operator()); });
}

ComputeLoop gather_loop(Type element, bool wide) {
  return with_part(element, [&]<class P>(P) -> ComputeLoop {
    if constexpr (std::is_floating_point_v<typename P::Stored>) {
      if (is_complex(element)) return wide ? gather<P, i64, 2> : gather<P, i32, 2>;
    }
    return wide ? gather<P, i64, 1> : gather<P, i32, 1>;
  });
}

LoadLoop load_loop(Type element) {
  return with_part(element, []<class P>(P) -> LoadLoop {
    return [](void* lanes, const std::byte* memory, i64 stride, int count) {
      auto* __restrict to = static_cast<typename P::Lane*>(lanes);
      const auto* __restrict from = reinterpret_cast<const typename P::Stored*>(memory);
      if (stride == 0) {
        std::fill_n(to, count, P::read(*from));
        return;
      }
      with_stride<1, 2, -1, -2, 3>(stride, [=](auto step) {
        for (i64 lane = 0; lane < count; ++lane) to[lane] = P::read(from[lane * step]);
      });
    };
  });
}

StoreLoop store_loop(Type element) {
  return with_part(element, []<class P>(P) -> StoreLoop {
    return [](const void* lanes, std::byte* memory, i64 stride, int count) {
      const auto* from = static_cast<const typename P::Lane*>(lanes);
      auto* to = reinterpret_cast<typename P::Stored*>(memory);
      with_stride<1, -1>(stride, [=](auto step) {
        for (i64 lane = 0, end = step == 0 ? 1 : count; lane < end; ++lane)
          to[lane * step] = static_cast<typename P::Stored>(from[lane]);
      });
    };
  });
}

void store_complex(Type element, const void* reals, const void* imaginaries, std::byte* memory, int count) {
  const auto interleave = [=]<class T>(T* __restrict to) {
    for (i64 lane = 0; lane < count; ++lane) {
      to[2 * lane] = static_cast<const T*>(reals)[lane];
      to[2 * lane + 1] = static_cast<const T*>(imaginaries)[lane];
    }
  };
  element == Type::c64 ? interleave(reinterpret_cast<f32*>(memory)) : interleave(reinterpret_cast<f64*>(memory));
}

}  // namespace graft::cpu::GRAFT_ISA
