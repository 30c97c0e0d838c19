#include "gpu/formulas/pause.h"

#include "formula/graph/structure.h"

namespace graft::gpu {

Pause::Pause(Ptx& ptx, const Layout& layout, Reg thread)
    : ptx_(ptx),
      pass_(layout.pass),
      memory_(ptx, layout),
      column_(memory_.address(memory_.parameter(slot::states, Type::u64), thread, 8)),
      pitch_(memory_.parameter(slot::field_pitch, Type::u64)),
      fuel_(memory_.parameter(slot::fuel, Type::i32)),
      last_uses_(formula::Structure(pass_.body).last_uses()) {
  for (const formula::Store& store : pass_.stores) {
    for (const int value : store.values) {
      if (value >= 0) last_uses_[value] = static_cast<int>(pass_.body.size());
    }
  }
  for (int at = 0; at < std::ssize(pass_.body); ++at) {
    if (pass_.body[at].op != formula::Op::loop) continue;
    loops_.push_back(at);
    labels_.push_back(ptx.label());
  }
}

Reg Pause::reserve(i64 fields) {
  return column_ + pitch_ * static_cast<f64>(std::exchange(reserved_, reserved_ + fields));
}

Reg Pause::field(Reg first, Reg number) const { return first + pitch_ * cast(cast(number, Type::i64), Type::u64); }

void Pause::set_standing(int standing) const {
  ptx_.line("st.global.s32 [{}], {}", column_.name(), ptx_.constant(Type::i32, standing).name());
}

void Pause::resume() {
  const Reg standing = ptx_.emit(Type::i32, "ld.global.s32", text("[{}]", column_.name()));
  ptx_.line("@{} ret", (standing < 0).name());
  for (int number = 0; number < std::ssize(labels_); ++number)
    ptx_.jump_if(equal(standing, standing.like(number + 1)), labels_[number]);
}

void Pause::before_next_round(int loop, int again, std::span<const Lanes> values) {
  const auto number = static_cast<int>(std::ranges::find(loops_, loop) - loops_.begin());
  ptx_.assign(fuel_, fuel_ - std::floor(pass_.regions[number + 1].work.cycles()));
  ptx_.jump_if(fuel_.like(0) < fuel_, again);

  Lanes live;
  for (int at = 0; at <= loop; ++at) {
    if (last_uses_[at] > loop && !is_renewed(pass_.body[at].op) && !values[at].empty() && values[at][0])
      live.push_back(values[at][0]);
  }
  most_saved_ = std::max<i64>(most_saved_, std::ssize(live));
  const auto each_field = [&](auto visit) {
    Reg address = column_ + pitch_ * static_cast<f64>(reserved_);
    for (const Reg& value : live) {
      visit(value, value.type == Type::boolean ? Type::i32 : value.type, address);
      address = address + pitch_;
    }
  };
  each_field([&](Reg value, Type type, Reg address) {
    ptx_.line("st.global.{} [{}], {}", suffix_of(type), address.name(), cast(value, type).name());
  });
  set_standing(number + 1);
  ptx_.line("st.global.s32 [{}], {}", memory_.parameter(slot::unfinished, Type::u64).name(), fuel_.like(1).name());
  ptx_.line("ret");

  ptx_.place(labels_[number]);
  each_field([&](Reg value, Type type, Reg address) {
    const Reg saved = ptx_.emit(type, text("ld.global.{}", suffix_of(type)), text("[{}]", address.name()));
    ptx_.assign(value, value.type == Type::boolean ? saved.like(0) < saved : saved);
  });
  ptx_.jump(again);
}

void Pause::finish() { set_standing(-1); }

}  // namespace graft::gpu
