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

Effort effort_of(const Plan& plan, const Pass& pass, std::span<const u64> setup) {
  const auto bound = [&](int at) { return integer_of(plan.setup[at].type, setup[at]); };
  Effort total;
  for (const Region& region : pass.regions) {
    f64 times = 1;
    for (const Region* loop = &region; loop->parent >= 0; loop = &pass.regions[loop->parent]) {
      const u64 trips =
          bound(loop->end) > bound(loop->begin) ? static_cast<u64>(bound(loop->end)) - bound(loop->begin) : 0;
      times = std::min(times * static_cast<f64>(trips), 1e30);
    }
    total.counted += times * region.effort.counted;
    total.operations += times * region.effort.operations;
    total.f64_operations += times * region.effort.f64_operations;
  }
  return total;
}

}  // namespace graft::formula
