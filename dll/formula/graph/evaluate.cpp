#include "formula/graph/evaluate.h"

#include "formula/graph/semantics.h"

namespace graft::formula {
namespace {

template <class Result, class... Operands>
u64 call(Result (*function)(Operands...), const std::array<u64, 3>& operands) {
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return to_bits(function(from_bits<Operands>(operands[index])...));
  }
  (std::index_sequence_for<Operands...>());
}

}  // namespace

u64 evaluate(const Instruction& instruction, const std::array<u64, 3>& operands) {
  if (instruction.op != Op::maths)
    return with_operation(instruction, [&](auto function) { return call(+function, operands); });
  const auto maths = [&]<class T>(T) {
    return to_bits(
        compute(static_cast<Maths>(instruction.detail), from_bits<T>(operands[0]), from_bits<T>(operands[1])));
  };
  return instruction.type == Type::f32 ? maths(f32{}) : maths(f64{});
}

}  // namespace graft::formula
