#include "gpu/formulas/accumulators.h"

namespace graft::gpu {
namespace {

using formula::Gathered;
using formula::Op;

std::string operation_on(const Gathered& array) {
  return text("{}.u{}", array.use == Gathered::Use::maximum ? "max" : "add", 8 * size_of(array.type));
}

Reg is_not_zero(Reg value) { return value.ptx->apply(Op::not_equal, value, value.like(0)); }

}  // namespace

Reg Accumulators::shared_address(int number, Reg word) const {
  const Reg start = ptx_.special("dynamic") + memory_.parameter(layout_.copy_slot(number), Type::i32);
  return start + word * static_cast<f64>(size_of(layout_.pass.gathered[number].type));
}

void Accumulators::accumulate_globally(int number, Reg offset, Reg valid, Reg value) const {
  const Gathered& array = layout_.pass.gathered[number];
  const Reg address =
      memory_.address(memory_.parameter(layout_.gathered_slot(number), Type::u64), offset, size_of(array.type));
  Reg changes = valid & is_not_zero(value);
  if (array.use == Gathered::Use::maximum) {
    // Most values lose, which a load finds out more cheaply. A stale one only costs a write.
    const Reg seen = value.like(0);
    ptx_.line("@{} ld.global.{} {}, [{}]", changes.name(), suffix_of(array.type), seen.name(), address.name());
    changes = changes & ptx_.apply(Op::below, seen, value);
  }
  ptx_.line("@{} red.global.{} [{}], {}", changes.name(), operation_on(array), address.name(), value.name());
}

void Accumulators::accumulate(int number, Reg offset, Reg valid, Reg value) const {
  if (!layout_.is_copied[number]) return accumulate_globally(number, offset, valid, value);
  const Gathered& array = layout_.pass.gathered[number];
  const Reg copy = ptx_.special("%tid.x") & ((copy_bits().like(1) << copy_bits()) - 1);
  const Reg address = shared_address(number, (cast(offset, Type::i32) << copy_bits()) + copy);
  if (array.use == Gathered::Use::maximum) {
    return ptx_.line("@{} red.shared.{} [{}], {}", (valid & is_not_zero(value)).name(), operation_on(array),
                     address.name(), value.name());
  }
  // Shared memory adds 64 bits only by retrying, so the halves go one by one, with the carry.
  const Reg low = cast(value, Type::i32), before = low.like(0);
  ptx_.line("@{} atom.shared.add.u32 {}, [{}], {}", (valid & is_not_zero(low)).name(), before.name(), address.name(),
            low.name());
  const Reg high = cast(value >> 32, Type::i32) + cast(ptx_.apply(Op::below, before + low, low), Type::i32);
  ptx_.line("@{} red.shared.add.u32 [{} + 4], {}", (valid & is_not_zero(high)).name(), address.name(), high.name());
}

void Accumulators::clear() const {
  const Reg start = ptx_.special("dynamic");
  ptx_.count(
      ptx_.special("%tid.x") * 8, memory_.parameter(slot::shared_bytes, Type::i32), ptx_.special("%ntid.x") * 8,
      [&](Reg byte) { ptx_.line("st.shared.u64 [{}], {}", (start + byte).name(), ptx_.bits(Type::u64, 0).name()); });
  ptx_.line("bar.sync 0");
}

void Accumulators::flush() const {
  ptx_.line("bar.sync 0");
  for (int number = 0; number < std::ssize(layout_.is_copied); ++number) {
    if (!layout_.is_copied[number]) continue;
    const Gathered& array = layout_.pass.gathered[number];
    const Reg length = memory_.parameter(layout_.copy_slot(number), Type::i32, 4);
    ptx_.count(ptx_.special("%tid.x"), length, ptx_.special("%ntid.x"), [&](Reg place) {
      const Reg total = ptx_.bits(array.type, 0);
      ptx_.count(place << copy_bits(), (place + 1) << copy_bits(), place.like(1), [&](Reg word) {
        const Reg part = ptx_.emit(array.type, text("ld.shared.{}", suffix_of(array.type)),
                                   text("[{}]", shared_address(number, word).name()));
        ptx_.line("{0} {1}, {1}, {2}", operation_on(array), total.name(), part.name());
      });
      accumulate_globally(number, place, ptx_.bits(Type::boolean, 1), total);
    });
  }
}

}  // namespace graft::gpu
