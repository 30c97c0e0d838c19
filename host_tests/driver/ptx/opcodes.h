// The table of instructions. A key is an opcode less the modifiers that `decode` reads or ignores, such as
// "mul.hi.u32".
#pragma once

#include <utility>

#include "warp.h"

namespace ptx {

inline constexpr int any_count = -1;

struct Meaning {
  Handler run;
  int sources = any_count;
  Flow flow = Flow::next;
};

// Defines NAME.TYPE for each of the types, which spaces separate; or NAME alone, if there are none.
void define(std::string_view name, std::string_view types, Meaning meaning);

void define_integers();
void define_reals();
void define_conversions();
void define_accesses();
void define_collectives();

Type type_named(std::string_view name);

// An instruction with no operands yet, and the number of sources that it takes.
std::pair<Instruction, int> decode(std::string_view opcode);

template <class Function, class Result, class... Sources>
Meaning lanewise(Result (Function::*)(const Instruction&, Sources...) const) {
  return {[](Warp& warp, const Instruction& instruction, Mask lanes) {
            [&]<std::size_t... at>(std::index_sequence<at...>) {
              Row& result = warp.rows[instruction.results[0]];
              const std::array<const Row*, sizeof...(at)> sources{&warp.rows[instruction.sources[at]]...};
              for_lanes(lanes, [&](int lane) {
                result[lane] = to_bits(Function()(instruction, from_bits<Sources>((*sources[at])[lane])...));
              });
            }
            (std::index_sequence_for<Sources...>());
          },
          sizeof...(Sources)};
}

// The meaning of an instruction that each lane computes by itself, as function(instruction, sources...).
template <class Function>
Meaning lanewise(Function) {
  return lanewise(&Function::operator());
}

template <class T>
std::string name_of() {
  return (std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 's' : 'u') + std::to_string(8 * sizeof(T));
}

// For a function that is a template of its type.
template <class... Types, class Function>
void define_for(std::string_view name, Function) {
  (define(name, name_of<Types>(), lanewise(&Function::template operator()<Types>)), ...);
}

using Op = const Instruction&;

}  // namespace ptx
