// Compiles and launches formulas' kernels.
#include "backend/formulas.h"

#include <bit>

#include "core/lru_cache.h"
#include "formula/limits.h"
#include "gpu/device.h"
#include "gpu/formulas/kernel.h"
#include "gpu/formulas/reducers.h"

namespace graft::gpu {
namespace {

struct Compiled {
  Compiled(Device& device, const Layout& layout, const Emitted& emitted)
      : module(device, emitted.module),
        kernel(module.kernel("formula")),
        resident_blocks(std::max<i64>(device.resident_blocks(kernel, layout.most_threads()), 1)),
        saved_fields(emitted.saved_fields),
        bytes(std::ssize(emitted.module) + (32 << 10)) {}

  CompiledModule module;
  Kernel kernel;
  i64 resident_blocks;  // if they take no dynamic shared memory
  i64 saved_fields;
  i64 bytes;  // that the driver holds for it, roughly
};

struct Prepared final : BoundPass::Preparation {
  explicit Prepared(const BoundPass& bound) : layout(bound) {}

  Layout layout;
  std::shared_ptr<const Compiled> code;
};

i64 power_of_two_from(i64 least) { return static_cast<i64>(std::bit_ceil(static_cast<u64>(least))); }

// Of a block whose threads each take `rounds` times their packs. A thread's lanes do not wait for one another.
Cost worst_cost_of(const BoundPass& bound, const Layout& layout, i64 threads, f64 rounds = 1) {
  i64 bytes = 0;
  for (std::size_t at = 0; at < bound.pass.streams.size(); ++at) {
    // An element that lies apart from its neighbours takes a sector of 32 bytes.
    const formula::Stream& stream = bound.pass.streams[at];
    const bool lies_apart = stream.is_memory() && layout.access[at] == Access::strided;
    const i64 gap = lies_apart ? std::clamp<i64>(std::abs(bound.inner().strides[at].back()), 1, 32) : 1;
    bytes += std::min<i64>(gap * size_of(stream.type), 32);
  }
  const f64 count = static_cast<f64>(threads * layout.unroll * layout.lanes) * rounds;
  const auto reducers = static_cast<f64>(bound.pass.reducers.size());
  const formula::Work& work = bound.work;
  const f64 chained = bound.pass.regions.size() > 1 ? rounds : 0;
  return {count * (work.operations + 8 * reducers + 8),
          count * (work.f64_operations + reducers),
          count * static_cast<f64>(bytes),
          count * work.gathers,
          {chained * (work.operations - work.f64_operations), chained * work.f64_operations, chained * work.gathers},
          static_cast<f64>(threads)};
}

// The most rounds that keep a block short. The launch time has no say, so it changes no result.
i64 most_rounds_of(const BoundPass& bound, const Layout& layout) {
  const Cost round = worst_cost_of(bound, layout, 1);
  return std::max<i64>(static_cast<i64>(2e5 / (round.operations + 16 * round.gathers)), 1);
}

// One block is the least that a launch can be cut to, so long loops get small blocks.
i64 threads_for(const BoundPass& bound) {
  if (bound.pass.has_masked_loop) return bound.work.operations > 1e6 ? 32 : 128;
  return bound.work.operations > 1e5 ? 32 : block_threads;
}

// The threads for each result: enough to fill the GPU, and to read whole cache lines, but none without work.
i64 choose_team(const Layout& layout, i64 threads, i64 columns, i64 rounds, i64 wanted_threads) {
  const i64 for_whole_lines = layout.reduces_inner ? 32 : threads / std::min(power_of_two_from(columns), threads);
  const i64 most = layout.reduces_inner ? threads : std::max<i64>(for_whole_lines, 8);
  const i64 team = std::clamp(power_of_two_from(wanted_threads / columns), for_whole_lines, most);
  return std::min(team, power_of_two_from(rounds));
}

class PtxFormulas final : public Formulas {
 public:
  explicit PtxFormulas(Device& device) : device_(device) {}

  void prepare(BoundPass& bound) override {
    if (bound.preparation) return;
    auto prepared = std::make_unique<Prepared>(bound);
    const Layout& layout = prepared->layout;
    const auto compile = [&] { return std::make_shared<Compiled>(device_, layout, emit_kernel(layout)); };
    prepared->code = device_.cached(cache_, std::pair(bound.pass.key, layout.key()), compile,
                                    [](const Compiled& code) { return code.bytes; });
    bound.preparation = std::move(prepared);
  }

  void run(BoundPass& bound) override {
    prepare(bound);
    const auto& [layout, code] = static_cast<const Prepared&>(*bound.preparation);
    layout.fill_slots(bound, slots_);
    const Buffer overflow = upload_overflow();
    if (bound.pass.in_lines) return run_lines(bound, layout, *code);
    if (!bound.pass.reducers.empty()) return run_reduction(bound, layout, *code);
    if (bound.pass.resumes) return run_resuming(bound, layout, *code);
    layout.shared_bytes > 0 ? run_with_copies(bound, layout, *code) : run_elementwise(bound, layout, *code);
  }

  // A line's block cannot be cut, so it must be short.
  bool holds_lines(const BoundPass& bound) const override {
    return Layout(bound).holds_line() && bound.work.cycles() * static_cast<f64>(bound.reduced.size()) < 1e9;
  }

  void clear(std::byte* memory, i64 bytes) override { device_.set_bytes(memory, 0, bytes); }
  void trim() override { cache_.drop_unused(); }

 private:
  // A gather that finds its sector in the cache takes far less than a line from memory. A loop that elements leave
  // seldom reaches its bound, so its launches may be four times as long if it does.
  Cost cost_of(const BoundPass& bound, const Layout& layout, i64 threads, f64 rounds = 1) const {
    const bool is_left_early = bound.pass.has_masked_loop && !bound.pass.resumes;
    Cost cost = worst_cost_of(bound, layout, threads, is_left_early ? rounds / 4 : rounds);
    i64 reach = 0;
    for (int at = 0; at < std::ssize(bound.pass.gathered); ++at) {
      const View& array = bound.gathered(at);
      reach += (array.highest() - array.lowest() + 1) * size_of(array.type);
    }
    if (reach <= device_.properties().l2_cache && bound.work.accumulations == 0) cost.gathers /= 8;
    return cost;
  }

  Buffer upload_overflow() {
    const i64 bytes = 8 * std::max<i64>(std::ssize(slots_) - slot::parameter_space, 0);
    Buffer overflow = device_.allocate(bytes);
    if (bytes > 0) device_.upload(overflow.data(), HostView::of_bytes(&slots_[slot::parameter_space], bytes));
    slots_[slot::overflow] = reinterpret_cast<u64>(overflow.data());
    return overflow;
  }

  i64 read_slot(int slot) const { return static_cast<i64>(slots_[slot]); }

  void launch_once(const Compiled& code, const Launch& shape) {
    device_.launch_bytes(code.kernel, shape, std::as_bytes(std::span(slots_)));
  }

  void launch(const Compiled& code, i64 blocks, i64 threads, const Cost& each, i64 first_scale, i64 shared_bytes = 0) {
    device_.in_slices(blocks, each, [&](i64 first, i64 count) {
      slots_[slot::first] = first * first_scale;
      launch_once(code, {{count}, {threads}, shared_bytes});
    });
  }

  void run_elementwise(const BoundPass& bound, const Layout& layout, const Compiled& code) {
    const i64 threads = layout.in_tiles ? block_threads : std::min<i64>(threads_for(bound), layout.most_threads());
    const i64 packs = layout.in_tiles ? 1 : threads * layout.unroll;
    launch(code, ceil_div(read_slot(slot::kept_count), packs), threads, cost_of(bound, layout, threads), packs);
  }

  void run_lines(const BoundPass& bound, const Layout& layout, const Compiled& code) {
    const i64 threads = layout.most_threads();
    launch(code, ceil_div(read_slot(slot::kept_count), threads / layout.team), threads, cost_of(bound, layout, threads),
           1);
  }

  // Each block ends with a write for each word of its copies, so there are no more than fill the GPU.
  void run_with_copies(const BoundPass& bound, const Layout& layout, const Compiled& code) {
    const i64 threads = bound.work.operations > 1e5 ? 64 : layout.most_threads(), round = threads * layout.unroll;
    const i64 blocks = std::min(code.resident_blocks, 2 * device_.properties().multiprocessors);
    const i64 rounds =
        std::clamp<i64>(ceil_div(read_slot(slot::kept_count), blocks * round), 1, most_rounds_of(bound, layout));
    slots_[slot::split_length] = rounds * round;
    slots_[slot::shared_bytes] = layout.shared_bytes;
    slots_[slot::copy_bits] = layout.copy_bits;
    launch(code, ceil_div(read_slot(slot::kept_count), rounds * round), threads,
           cost_of(bound, layout, threads, static_cast<f64>(rounds)), rounds * round, layout.shared_bytes);
  }

  // Each slice of the elements is launched until all of them are done. Most loops that can be left end long before
  // their bound, so a slice is as large as can be, and this is the one place where a back end waits: now and then, to
  // ask whether such a loop has ended. A tape takes all the launches, and the later ones leave at once.
  void run_resuming(const BoundPass& bound, const Layout& layout, const Compiled& code) {
    constexpr i64 threads = 64, launches_between_questions = 8, most_bytes = 64 << 20;
    constexpr f64 least_fuel = 1e5;
    const auto cost_with = [&](f64 fuel) {
      return cost_of(bound, layout, threads, std::min(fuel / bound.work.cycles(), 1.0));
    };
    const i64 all_blocks = ceil_div(read_slot(slot::kept_count), threads),
              most_blocks = device_.items_per_launch(cost_with(least_fuel));
    const i64 blocks = std::min({all_blocks, most_blocks, ceil_div(most_bytes, 8 * code.saved_fields * threads)});
    const f64 most_fuel = std::clamp(device_.launch_seconds * 1e9 / 2, least_fuel, formula::most_cycles_at_once);
    const f64 fuel = std::min(least_fuel * static_cast<f64>(most_blocks) / static_cast<f64>(blocks), most_fuel);
    const auto most_launches = static_cast<i64>(bound.work.cycles() / fuel) + 1;
    const bool may_end_early = bound.pass.has_masked_loop && !device_.is_taping();
    const Cost each = cost_with(fuel);
    const i64 pitch = 8 * blocks * threads;
    const Buffer states = device_.allocate(pitch * code.saved_fields + 8);
    std::byte* flag = states.data() + pitch * code.saved_fields;
    slots_[slot::states] = reinterpret_cast<u64>(states.data());
    slots_[slot::field_pitch] = pitch;
    slots_[slot::fuel] = static_cast<u64>(fuel);
    slots_[slot::unfinished] = reinterpret_cast<u64>(flag);
    for (i64 first = 0; first < all_blocks; first += blocks) {
      const i64 count = std::min(blocks, all_blocks - first);
      slots_[slot::first] = first * threads;
      device_.set_bytes(states.data(), 0, pitch);
      for (i32 launches = 0, unfinished = 1; launches < most_launches && unfinished != 0; ++launches) {
        const bool asks = may_end_early && launches % launches_between_questions == 0 &&
                          launches + launches_between_questions < most_launches;
        if (asks) device_.set_bytes(flag, 0, sizeof unfinished);
        launch_once(code, {{count}, {threads}});
        device_.end_slice(count, each);
        if (asks) device_.download(HostView::of_bytes(&unfinished, sizeof unfinished), flag);
      }
    }
  }

  // Sets the geometry's slots, and returns the number of blocks.
  i64 arrange(i64 threads, i64 team, i64 splits, i64 split_length) {
    slots_[slot::team_bits] = std::countr_zero(static_cast<u64>(team));
    slots_[slot::column_bits] = std::countr_zero(static_cast<u64>(threads / team));
    slots_[slot::column_blocks] = ceil_div(read_slot(slot::kept_count), threads / team);
    slots_[slot::splits] = splits;
    slots_[slot::split_length] = split_length;
    return read_slot(slot::column_blocks) * splits;
  }

  void run_reduction(const BoundPass& bound, const Layout& layout, const Compiled& code) {
    const i64 columns = read_slot(slot::kept_count);
    const i64 length = read_slot(slot::reduced_count);
    const i64 threads = threads_for(bound), wanted_threads = code.resident_blocks * block_threads;
    const i64 waves = layout.reduces_inner ? 4 : 1;  // Short blocks end more nearly together.
    const i64 team = choose_team(layout, threads, columns, ceil_div(length, layout.unroll), waves * wanted_threads);
    const i64 round = team * layout.unroll;
    const i64 rounds = std::max<i64>(ceil_div(length, round), 1);

    // Split to fill the GPU, and to keep each block short.
    const i64 most_rounds = most_rounds_of(bound, layout);
    const i64 splits_to_fill = std::max<i64>(wanted_threads / threads / ceil_div(columns, threads / team), 1);
    const i64 split_rounds = std::min(std::max<i64>(ceil_div(rounds, splits_to_fill), 4), most_rounds);
    const i64 splits = ceil_div(rounds, split_rounds);

    const i64 fields = longest_state * std::ssize(bound.pass.reducers) * layout.results_per_thread();
    const Buffer states = device_.allocate(splits == 1 ? 0 : 8 * fields * splits * columns);
    slots_[slot::states] = reinterpret_cast<u64>(states.data());
    const Cost block = cost_of(bound, layout, threads, static_cast<f64>(std::min(split_rounds, rounds)));
    launch(code, arrange(threads, team, splits, split_rounds * round), threads, block, 1);
    if (splits == 1) return;

    slots_[slot::merging] = 1;
    // Few columns have many splits, and those lie in the cache, so more threads matter more than whole cache lines.
    const i64 to_share = power_of_two_from(std::min({splits / 8, wanted_threads / columns, i64{block_threads}}));
    const i64 mergers = std::max(choose_team(layout, block_threads, columns, splits, wanted_threads), to_share);
    const Cost merging{.bytes = static_cast<f64>(8 * fields * block_threads * ceil_div(splits, mergers))};
    launch(code, arrange(block_threads, mergers, 1, splits), block_threads, merging, 1);
  }

  Device& device_;
  LruCache<std::pair<std::string, std::string>, const Compiled> cache_{64 << 20};
  std::vector<u64> slots_;
};

}  // namespace

std::unique_ptr<Family> make_formulas(Device& device) { return std::make_unique<PtxFormulas>(device); }

}  // namespace graft::gpu
