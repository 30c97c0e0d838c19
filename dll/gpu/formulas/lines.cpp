// The kernel of a formula that reduces lines and goes on with the results. A team of threads holds a whole line in its
// registers, so memory is read once and nothing is computed twice.
#include "gpu/formulas/body.h"
#include "gpu/formulas/kernel.h"
#include "gpu/formulas/reducers.h"

namespace graft::gpu {
namespace {

constexpr int warp = 32;

class Lines {
 public:
  Lines(Ptx& ptx, const Layout& layout)
      : ptx_(ptx), layout_(layout), memory_(ptx, layout), thread_(ptx.special("%tid.x")) {
    if (layout.team > warp) ptx.line(".shared .align 8 .b8 exchange[{}]", longest_state * warp * 8);
  }

  void emit() {
    const Reg member = memory_.as_index(thread_ & (layout_.team - 1));
    const Reg block = memory_.index_parameter(slot::first) + memory_.as_index(ptx_.special("%ctaid.x"));
    const int lines_in_block = layout_.most_threads() / layout_.team;
    const Reg line = block * lines_in_block + memory_.as_index(thread_ / layout_.team);
    Pack start = memory_.locate(Group::kept, line, memory_.index_parameter(slot::kept_count));
    for (int turn = 0; turn < layout_.unroll; ++turn) {
      Pack& pack = packs_.emplace_back(memory_.locate(Group::reduced, member + turn * layout_.team,
                                                      memory_.index_parameter(slot::reduced_count), &start));
      // Along one axis only the last turn can fall short. A team with no line repeats the last, and stores nothing.
      const bool is_full = layout_.reduced_rank == 1 && turn + 1 < layout_.unroll;
      if (is_full) pack.count = start.count;
      counts_.push_back(is_full ? pack.count.like(layout_.lanes) : pack.count);
    }
    const auto reduce = [&](int reducer, const Lanes& values, const Lanes& seconds) {
      return reduced(layout_.pass.reducers[reducer], values, seconds);
    };
    const Body body(ptx_, layout_, layout_.pass.body, packs_, layout_.lanes, {.reduce = reduce});
    body.store(layout_.pass.stores);
    start.count = select(equal(member, member.like(0)), start.count, start.count.like(0));
    for (const auto& [stream, values] : layout_.pass.results)
      memory_.store(stream, start,
                    {Lanes{body.value(values[0])[0]}, values[1] < 0 ? Lanes() : Lanes{body.value(values[1])[0]}});
  }

 private:
  // `form` is bfly or idx.
  State shuffled(State state, std::string_view form, Reg lane) const {
    const auto word = [&](Reg bits) {
      return ptx_.emit(Type::i32, text("shfl.sync.{}.b32", form),
                       text("{}, {}, 31, 0xffffffff", bits.name(), lane.name()));
    };
    for (Reg& field : state) {
      const Type type = field.type;
      if (size_of(type) == 8) {
        const Reg low = ptx_.fresh(Type::i32), high = ptx_.fresh(Type::i32);
        ptx_.line("mov.b64 {{{}, {}}}, {}", low.name(), high.name(), field.name());
        const Reg new_low = word(low), new_high = word(high);
        field = ptx_.emit(type, "mov.b64", text("{{{}, {}}}", new_low.name(), new_high.name()));
      } else {
        field = {&ptx_, type, word(field).number};
      }
    }
    return state;
  }

  State merged_over(const formula::Reducer& reducer, State state, int threads) const {
    for (int distance = 1; distance < threads; distance *= 2)
      state = merged(reducer, state, shuffled(state, "bfly", thread_.like(distance)));
    // Only this rule rounds differently from its two sides.
    const bool is_lopsided = reducer.kind == formula::Reducer::Kind::squared_deviations;
    return is_lopsided && threads > 1 ? shuffled(state, "idx", thread_ & (warp - threads)) : state;
  }

  // Each thread gets the state of one of its team's warps.
  State exchanged(State state) const {
    const int warps = layout_.team / warp;
    const Reg own_warp = thread_ >> 5, exchange = ptx_.special("exchange");
    const Reg to = exchange + own_warp * 8, from = exchange + ((own_warp & -warps) + (thread_ & (warps - 1))) * 8;
    const Reg leads = equal(thread_ & (warp - 1), thread_.like(0));
    for (std::size_t at = 0; at < state.size(); ++at)
      ptx_.line("@{} st.shared.{} [{} + {}], {}", leads.name(), suffix_of(state[at].type), to.name(), 8 * warp * at,
                state[at].name());
    ptx_.line("bar.sync 0");
    for (std::size_t at = 0; at < state.size(); ++at)
      state[at] = ptx_.emit(state[at].type, text("ld.shared.{}", suffix_of(state[at].type)),
                            text("[{} + {}]", from.name(), 8 * warp * at));
    ptx_.line("bar.sync 0");
    return state;
  }

  std::array<Reg, 2> reduced(const formula::Reducer& reducer, const Lanes& values, const Lanes& seconds) const {
    std::vector<Sample> samples;
    for (int at = 0; at < std::ssize(values); ++at) {
      const Reg count = counts_[at / layout_.lanes];
      samples.push_back({values[at], seconds[at], count.like(at % layout_.lanes) < count});
    }
    if (has_light_state(reducer)) return {squared_deviations(samples)};
    const State empty = empty_state(ptx_, reducer, memory_.index_type());
    return result_of(reducer, over_team(reducer, state_of(reducer, samples), samples[0].valid, empty));
  }

  // Of f32, which is scaled down if it overflows.
  Reg squared_deviations(std::vector<Sample> samples) const {
    const Reg quick = deviations_in_two_passes(samples), has_failed = negation(is_finite(quick));
    const Reg result = cast(quick, Type::f64);
    ptx_.when(in_any_neighbour(has_failed), [&] {
      for (Sample& sample : samples) sample.value = sample.value * 0x1p-80;
      ptx_.assign(result, cast(deviations_in_two_passes(samples), Type::f64) * 0x1p160, has_failed);
    });
    return result;
  }

  // The sum of the deviations makes up for the mean's rounding.
  Reg deviations_in_two_passes(const std::vector<Sample>& samples) const {
    const Reg zero = ptx_.constant(Type::f32, 0);
    const auto totals = [&](const Lanes& firsts, const Lanes& seconds) {
      return over_team({formula::Reducer::Kind::sum, Type::f32}, {total(firsts), total(seconds)}, samples[0].valid,
                       {zero, zero});
    };
    Lanes counts, values, squares;
    for (const Reg& count : counts_) counts.push_back(cast(count, Type::f32));
    for (const Sample& sample : samples) values.push_back(select(sample.valid, sample.value, zero));
    const State sums = totals(counts, values);
    const Reg mean = sums[1] / sums[0];
    for (std::size_t at = 0; at < samples.size(); ++at) {
      values[at] = select(samples[at].valid, samples[at].value - mean, zero);
      squares.push_back(values[at] * values[at]);
    }
    const State rests = totals(values, squares);
    const Reg result = rests[1] - rests[0] * (rests[0] / sums[0]);
    return select((result < 0) & is_finite(result), zero, result);
  }

  State over_team(const formula::Reducer& reducer, State state, Reg has_any, const State& empty) const {
    for (std::size_t at = 0; at < state.size(); ++at) state[at] = select(has_any, state[at], empty[at]);
    state = merged_over(reducer, state, std::min(layout_.team, warp));
    return layout_.team > warp ? merged_over(reducer, exchanged(state), layout_.team / warp) : state;
  }

  // Over all the threads that must meet for a merge.
  Reg in_any_neighbour(Reg condition) const {
    return layout_.team > warp
               ? ptx_.emit(Type::boolean, "bar.red.or.pred", text("0, {}", condition.name()))
               : ptx_.emit(Type::boolean, "vote.sync.any.pred", text("{}, 0xffffffff", condition.name()));
  }

  Ptx& ptx_;
  const Layout& layout_;
  Packs memory_;
  Reg thread_;
  std::vector<Pack> packs_;
  Lanes counts_;  // of each pack's lanes that a reduction takes
};

}  // namespace

void emit_lines(Ptx& ptx, const Layout& layout) { Lines(ptx, layout).emit(); }

}  // namespace graft::gpu
