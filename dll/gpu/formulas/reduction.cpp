// In a reduction a block is a table of columns, each a result (or a pack of them), by a team of threads that share
// the column's elements and then merge their states through shared memory. Neighbouring threads lie along whichever
// of the two is fastest in memory. If there are too few results to fill the GPU, several blocks split each column and
// write their states out, and a second launch of the same kernel merges those. Every order is fixed, so results repeat.
#include "gpu/formulas/body.h"
#include "gpu/formulas/kernel.h"
#include "gpu/formulas/reducers.h"

namespace graft::gpu {
namespace {

constexpr f64 most_recent = 256;
constexpr int field_bytes = 8 * block_threads;

class Reduction {
 public:
  Reduction(Ptx& ptx, const Layout& layout) : ptx_(ptx), layout_(layout), memory_(ptx, layout) {
    place_thread();
    for (const formula::Reducer& reducer : layout.pass.reducers) {
      for (int lane = 0; lane < layout.results_per_thread(); ++lane) {
        accumulators_.push_back({reducer, lane, empty_state(ptx, reducer, memory_.index_type()),
                                 has_light_state(reducer) ? empty_light_state(ptx) : State()});
      }
    }
  }

  void emit() {
    const Reg merging = memory_.parameter(slot::merging, Type::boolean);
    ptx_.when(negation(merging), [&] { absorb_elements(); });
    ptx_.when(merging, [&] { absorb_splits(); });
    merge_team();
    ptx_.when(equal(member_, member_.like(0)) & (column_ < parameter(slot::kept_count)), [&] {
      const Reg is_final = parameter(slot::splits) < 2;
      ptx_.when(is_final, [&] { write_results(); });
      ptx_.when(negation(is_final), [&] { write_split(); });
    });
  }

 private:
  struct Accumulator {
    const formula::Reducer& reducer;
    int lane;
    State state;
    State recent;  // a light state, if the reducer has one, of the elements that are not yet in the other
  };

  Reg parameter(int slot) const { return memory_.index_parameter(slot); }

  void place_thread() {
    thread_ = ptx_.special("%tid.x");
    const Reg one = thread_.like(1);
    const Reg team_bits = memory_.parameter(slot::team_bits, Type::i32);
    const Reg column_bits = memory_.parameter(slot::column_bits, Type::i32);
    const bool along = layout_.reduces_inner;
    const Reg fast_bits = along ? team_bits : column_bits;
    const Reg fast = memory_.as_index(thread_ & ((one << fast_bits) - 1));
    const Reg slow = memory_.as_index(thread_ >> fast_bits);

    const Reg block = parameter(slot::first) + memory_.as_index(ptx_.special("%ctaid.x"));
    const Reg block_row = block / parameter(along ? slot::splits : slot::column_blocks);
    const Reg in_row = block - block_row * parameter(along ? slot::splits : slot::column_blocks);
    split_ = along ? in_row : block_row;
    column_ = ((along ? block_row : in_row) << column_bits) + (along ? slow : fast);
    member_ = along ? fast : slow;
    team_ = memory_.as_index(one << team_bits);
    member_distance_ = along ? one : one << column_bits;
    column_pack_ = memory_.locate(Group::kept, column_, parameter(slot::kept_count));
  }

  void assign(const State& variables, const State& values, Reg condition = {}) {
    for (std::size_t field = 0; field < values.size(); ++field) ptx_.assign(variables[field], values[field], condition);
  }

  void update(Accumulator& accumulator, const State& other) {
    assign(accumulator.state, merged(accumulator.reducer, accumulator.state, other));
  }

  void absorb(Accumulator& accumulator, const std::vector<Sample>& samples) {
    const auto in_full = [&] { update(accumulator, state_of(accumulator.reducer, samples)); };
    if (accumulator.recent.empty()) return in_full();
    const State more = merged(accumulator.reducer, accumulator.recent, light_state_of(samples));
    const Reg is_right = is_finite(more.back());
    assign(accumulator.recent, more, is_right);
    ptx_.when(negation(is_right), in_full);
    ptx_.when(negation(accumulator.recent[0] < most_recent), [&] { settle(accumulator); });
  }

  void settle(Accumulator& accumulator) {
    update(accumulator, widened(accumulator.recent));
    assign(accumulator.recent, empty_light_state(ptx_));
  }

  void absorb_elements() {
    const Reg begin = split_ * parameter(slot::split_length);
    const Reg end = min(begin + parameter(slot::split_length), parameter(slot::reduced_count));
    ptx_.when(column_ < parameter(slot::kept_count), [&] {
      ptx_.count(begin + member_, end, team_ * layout_.unroll, [&](Reg first) {
        std::vector<Pack> packs;
        packs.reserve(layout_.unroll);
        for (int turn = 0; turn < layout_.unroll; ++turn) {
          packs.push_back(memory_.locate(Group::reduced, first + team_ * turn, end, &column_pack_));
        }
        const Body body(ptx_, layout_, layout_.pass.body, packs, layout_.lanes);
        for (Accumulator& accumulator : accumulators_) absorb(accumulator, samples(accumulator, body, packs));
        body.store(layout_.pass.stores);
      });
    });
  }

  std::vector<Sample> samples(const Accumulator& accumulator, const Body& body, const std::vector<Pack>& packs) const {
    const auto [value, second] = accumulator.reducer.values;
    std::vector<Sample> samples;
    for (int at = accumulator.lane; at < layout_.unroll * layout_.lanes; at += layout_.results_per_thread()) {
      const Reg count = packs[at / layout_.lanes].count;
      const Reg valid = count.like(layout_.reduces_inner ? at % layout_.lanes : 0) < count;
      samples.push_back({body.value(value)[at], second < 0 ? Reg() : body.value(second)[at], valid});
    }
    return samples;
  }

  // Split states lie by field, then split, then column. Calls visit(accumulator, field, its address) for each.
  template <class Visit>
  void for_each_split_field(Reg split, Reg splits, Visit visit) {
    const Reg plane = splits * parameter(slot::kept_count);
    Reg address =
        memory_.address(memory_.parameter(slot::states, Type::u64), split * parameter(slot::kept_count) + column_, 8);
    for (std::size_t at = 0; at < accumulators_.size(); ++at) {
      for (const Reg& field : accumulators_[at].state) {
        visit(at, field, address);
        address = memory_.address(address, plane, 8);
      }
    }
  }

  void write_split() {
    for_each_split_field(split_, parameter(slot::splits), [&](std::size_t, Reg field, Reg address) {
      ptx_.line("st.global.{} [{}], {}", suffix_of(field.type), address.name(), field.name());
    });
  }

  // In this launch, the reduced elements are the first launch's splits.
  void absorb_splits() {
    const Reg splits = parameter(slot::split_length);
    const int turns = accumulators_.size() <= 2 ? 4 : 1;
    ptx_.when(column_ < parameter(slot::kept_count), [&] {
      ptx_.count(member_, splits, team_ * turns, [&](Reg first) {
        std::vector<std::vector<State>> loaded(turns);
        for (int turn = 0; turn < turns; ++turn) {
          const Reg split = first + team_ * turn;
          const Reg valid = split < splits;
          for (const Accumulator& accumulator : accumulators_)
            loaded[turn].push_back(empty_state(ptx_, accumulator.reducer, splits.type));
          for_each_split_field(split, splits, [&](std::size_t at, const Reg& field, Reg address) {
            const Reg into = loaded[turn][at][&field - accumulators_[at].state.data()];
            ptx_.line("@{} ld.global.{} {}, [{}]", valid.name(), suffix_of(into.type), into.name(), address.name());
          });
        }
        for (const std::vector<State>& states : loaded) {
          for (std::size_t at = 0; at < states.size(); ++at) update(accumulators_[at], states[at]);
        }
      });
    });
  }

  // A team whose elements are all in light states merges those, unless they overflow.
  void merge_team() {
    ptx_.line(".shared .align 8 .b8 exchange[{}]", longest_state * field_bytes);
    std::vector<Accumulator> plain, light, full;
    for (const Accumulator& accumulator : accumulators_) {
      (accumulator.recent.empty() ? plain : full).push_back(accumulator);
    }
    for (const auto& [reducer, lane, state, recent] : full) {
      State& own = light.emplace_back(Accumulator{reducer, lane}).state;
      for (const Reg& field : recent) own.push_back(ptx_.copy(field));
      ptx_.assign(own.back(), own.back().like(INFINITY), negation(state[0] < 1));
      plain.push_back(light.back());
    }
    merge_in_butterfly(plain);
    if (full.empty()) return;
    Reg has_failed = ptx_.constant(Type::boolean, 0);
    for (const Accumulator& accumulator : light)
      has_failed = has_failed | negation(is_finite(accumulator.state.back()));
    ptx_.when(ptx_.emit(Type::boolean, "bar.red.or.pred", text("0, {}", has_failed.name())), [&] {
      for (Accumulator& accumulator : full) settle(accumulator);
      merge_in_butterfly(full);
    });
    for (std::size_t at = 0; at < full.size(); ++at) {
      ptx_.when(is_finite(light[at].state.back()) & equal(member_, member_.like(0)),
                [&] { assign(full[at].state, widened(light[at].state)); });
    }
  }

  // At each step every thread merges with the one that differs in one bit of its place in the team.
  void merge_in_butterfly(std::vector<Accumulator>& accumulators) {
    const Reg exchange = ptx_.special("exchange");
    const Reg own = exchange + thread_ * 8;
    ptx_.count(thread_.like(0), memory_.parameter(slot::team_bits, Type::i32), thread_.like(1), [&](Reg bit) {
      const Reg partner = exchange + (thread_ ^ (member_distance_ << bit)) * 8;
      for (Accumulator& accumulator : accumulators) {
        State other;
        for (int offset = 0; const Reg& field : accumulator.state) {
          ptx_.line("st.shared.{} [{} + {}], {}", suffix_of(field.type), own.name(), field_bytes * offset++,
                    field.name());
        }
        ptx_.line("bar.sync 0");
        for (const Reg& field : accumulator.state) {
          other.push_back(ptx_.emit(field.type, text("ld.shared.{}", suffix_of(field.type)),
                                    text("[{} + {}]", partner.name(), field_bytes * other.size())));
        }
        ptx_.line("bar.sync 0");
        update(accumulator, other);
      }
    });
  }

  void write_results() {
    std::vector<std::array<Lanes, 2>> results(layout_.pass.reducers.size());
    for (const auto& [reducer, lane, state, recent] : accumulators_) {
      const std::array<Reg, 2> parts = result_of(reducer, state);
      for (const int part : {0, 1}) results[&reducer - layout_.pass.reducers.data()][part].push_back(parts[part]);
    }
    Body(ptx_, layout_, layout_.pass.epilogue, {&column_pack_, 1}, layout_.results_per_thread(), {.results = results})
        .store(layout_.pass.results);
  }

  Ptx& ptx_;
  const Layout& layout_;
  Packs memory_;
  Reg thread_, split_, column_, member_, team_, member_distance_;
  Pack column_pack_;
  std::vector<Accumulator> accumulators_;
};

}  // namespace

void emit_reduction(Ptx& ptx, const Layout& layout) { Reduction(ptx, layout).emit(); }

}  // namespace graft::gpu
