// An element-wise kernel gives each thread a few packs, a block's width apart.
#include "gpu/formulas/kernel.h"

#include "formula/graph/structure.h"
#include "formula/plan/traits.h"
#include "gpu/formulas/accumulators.h"
#include "gpu/formulas/body.h"
#include "gpu/formulas/pause.h"

namespace graft::gpu {
namespace {

// With more values to carry from round to round, it needs every register that it can get.
bool is_small_solver(const formula::Pass& pass) {
  const auto is_carried = [](const formula::Instruction& it) {
    return it.op == formula::Op::variable && it.type == Type::f32;
  };
  const auto is_wide = [](const formula::Instruction& it) { return it.type == Type::f64; };
  return pass.rounding == formula::Rounding::rough && pass.has_masked_loop &&
         std::ranges::none_of(pass.body, is_wide) && std::ranges::count_if(pass.body, is_carried) <= 200;
}

class Elementwise {
 public:
  Elementwise(Ptx& ptx, const Layout& layout)
      : ptx_(ptx), layout_(layout), pass_(layout.pass), memory_(ptx, layout), threads_(special("%ntid.x")) {}

  void emit() {
    const std::vector<Pack> packs = packs_from(first_pack(special("%ctaid.x") * threads_ * layout_.unroll));
    pass_.is_stencil ? emit_stencil(packs) : emit_body(packs, {});
  }

  // A block takes many rounds, so that it seldom has to hand on what it has gathered.
  void emit_with_copies() {
    const Accumulators accumulators(ptx_, layout_);
    accumulators.clear();
    const Reg length = memory_.index_parameter(slot::split_length), start = special("%ctaid.x") * length;
    const Reg end =
        min(memory_.index_parameter(slot::first) + start + length, memory_.index_parameter(slot::kept_count));
    ptx_.count(first_pack(start), end, threads_ * layout_.unroll, [&](Reg first) { emit_body(packs_from(first), {}); });
    accumulators.flush();
  }

  i64 emit_resuming() {
    const Reg start = special("%ctaid.x") * threads_, own = first_pack(start);
    ptx_.line("@!{} ret", (own < memory_.index_parameter(slot::kept_count)).name());
    Pause pause(ptx_, layout_, start + special("%tid.x"));
    emit_body(packs_from(own), {.pause = &pause});
    pause.finish();
    return pause.fields();
  }

 private:
  Reg special(std::string_view name) const { return memory_.as_index(ptx_.special(name)); }
  Reg first_pack(Reg start) const { return memory_.index_parameter(slot::first) + start + special("%tid.x"); }

  std::vector<Pack> packs_from(Reg first) const {
    std::vector<Pack> packs;
    packs.reserve(layout_.unroll);
    for (int turn = 0; turn < layout_.unroll; ++turn)
      packs.push_back(memory_.locate(Group::kept, first + threads_ * turn, memory_.index_parameter(slot::kept_count)));
    return packs;
  }

  void emit_body(const std::vector<Pack>& packs, Surroundings surroundings) const {
    Body(ptx_, layout_, pass_.body, packs, layout_.lanes, std::move(surroundings)).store(pass_.stores);
  }

  // Away from the edges every read is inside, and a second copy of the code tests none of them.
  void emit_stencil(const std::vector<Pack>& packs) const {
    const std::vector<int> tests = formula::regular_bounds_tests(pass_);
    Surroundings probe{.skipped = formula::Structure(pass_.body).needed_by(tests)};
    Surroundings interior{.assumed = std::vector<bool>(pass_.body.size())};
    probe.skipped.flip();
    const Body tested(ptx_, layout_, pass_.body, packs, layout_.lanes, std::move(probe));
    Reg is_interior = ptx_.bits(Type::boolean, 1);
    std::set<int> seen;
    for (const int test : tests) {
      interior.assumed[test] = true;
      for (const Reg& lane : tested.value(test))
        is_interior = seen.insert(lane.number).second ? is_interior & lane : is_interior;
    }
    // A warp that ran both copies would take longer than with the tests.
    is_interior = ptx_.emit(Type::boolean, "vote.sync.all.pred", is_interior.name() + ", 0xffffffff");
    ptx_.when(is_interior, [&] { emit_body(packs, std::move(interior)); });
    ptx_.when(negation(is_interior), [&] { emit_body(packs, {}); });
  }

  Ptx& ptx_;
  const Layout& layout_;
  const formula::Pass& pass_;
  Packs memory_;
  Reg threads_;
};

}  // namespace

Emitted emit_kernel(const Layout& layout) {
  Ptx ptx(layout.pass.rounding);
  i64 saved_fields = 0;
  if (layout.in_tiles) {
    emit_tiles(ptx, layout);
  } else if (layout.pass.in_lines) {
    emit_lines(ptx, layout);
  } else if (!layout.pass.reducers.empty()) {
    emit_reduction(ptx, layout);
  } else if (layout.pass.resumes) {
    saved_fields = Elementwise(ptx, layout).emit_resuming();
  } else if (layout.shared_bytes > 0) {
    Elementwise(ptx, layout).emit_with_copies();
  } else {
    Elementwise(ptx, layout).emit();
  }
  // Left alone, the compiler would hoist so many loads of a stencil or of a small solver that few threads fit.
  const int least_blocks = layout.pass.is_stencil || is_small_solver(layout.pass) ? 512 / layout.most_threads() : 0;
  const int slots = std::min<int>(layout.slot_count(), slot::parameter_space);
  return {ptx.module(slots, layout.most_threads(), "formula", least_blocks), saved_fields};
}

}  // namespace graft::gpu
