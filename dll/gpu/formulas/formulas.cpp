// Compiles and launches formulas' kernels.
#include "backend/formulas.h"

#include <bit>

#include "core/lru_cache.h"
#include "gpu/device.h"
#include "gpu/formulas/kernel.h"
#include "gpu/formulas/reducers.h"

namespace graft::gpu {
namespace {

struct Compiled {
  Compiled(Device& device, const Layout& layout)
      : module(device, emit_kernel(layout)),
        kernel(module.kernel("formula")),
        resident_blocks(std::max<i64>(device.resident_blocks(kernel, block_threads), 1)) {}

  CompiledModule module;
  Kernel kernel;
  i64 resident_blocks;
};

struct Prepared final : Sweep::Preparation {
  explicit Prepared(const Sweep& sweep) : layout(sweep) {}

  Layout layout;
  std::shared_ptr<const Compiled> code;
};

i64 power_of_two_from(i64 least) { return static_cast<i64>(std::bit_ceil(static_cast<u64>(least))); }

Cost cost_of(const Sweep& sweep, i64 elements) {
  i64 bytes = 0;
  for (const formula::Stream& stream : sweep.pass.streams) bytes += size_of(stream.type);
  const auto count = static_cast<f64>(elements);
  const auto reducers = static_cast<f64>(sweep.pass.reducers.size());
  return {count * (sweep.effort.operations + 8 * reducers + 8), count * (sweep.effort.f64_operations + reducers),
          count * static_cast<f64>(bytes)};
}

// One block is the least that a launch can be cut to, so long loops get small blocks.
i64 threads_for(const Sweep& sweep) { return sweep.effort.operations > 1e5 ? 32 : block_threads; }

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

  void prepare(Sweep& sweep) override {
    if (sweep.preparation) return;
    auto prepared = std::make_unique<Prepared>(sweep);
    prepared->code = cache_.get(std::pair(sweep.pass.fingerprint, prepared->layout.key()),
                                [&] { return std::make_shared<Compiled>(device_, prepared->layout); });
    sweep.preparation = std::move(prepared);
  }

  void run(Sweep& sweep) override {
    prepare(sweep);
    const auto& [layout, code] = static_cast<const Prepared&>(*sweep.preparation);
    layout.fill_slots(sweep, slots_);
    const Buffer overflow = upload_overflow();
    sweep.pass.reducers.empty() ? run_elementwise(sweep, layout, *code) : run_reduction(sweep, layout, *code);
  }

 private:
  Buffer upload_overflow() {
    const i64 bytes = 8 * std::max<i64>(std::ssize(slots_) - slot::parameter_space, 0);
    Buffer overflow = device_.allocate(bytes);
    if (bytes > 0) device_.upload(overflow.data(), HostView::of_bytes(&slots_[slot::parameter_space], bytes));
    slots_[slot::overflow] = reinterpret_cast<u64>(overflow.data());
    return overflow;
  }

  i64 read_slot(int slot) const { return static_cast<i64>(slots_[slot]); }

  void launch(const Compiled& code, i64 blocks, i64 threads, const Cost& each, i64 first_scale) {
    device_.in_slices(blocks, each, [&](i64 first, i64 count) {
      slots_[slot::first] = first * first_scale;
      void* parameter = slots_.data();
      device_.launch_with(code.kernel, {{count}, {threads}}, &parameter);
    });
  }

  void run_elementwise(const Sweep& sweep, const Layout& layout, const Compiled& code) {
    if (layout.in_tiles) {
      return launch(code, read_slot(slot::kept_count), block_threads, cost_of(sweep, i64{block_threads} * layout.lanes),
                    1);
    }
    const i64 threads = threads_for(sweep);
    const i64 packs = threads * layout.turns;
    launch(code, ceil_div(read_slot(slot::kept_count), packs), threads, cost_of(sweep, packs * layout.lanes), packs);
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

  void run_reduction(const Sweep& sweep, const Layout& layout, const Compiled& code) {
    const i64 columns = read_slot(slot::kept_count);
    const i64 length = read_slot(slot::reduced_count);
    const i64 threads = threads_for(sweep), wanted_threads = code.resident_blocks * block_threads;
    const i64 waves = layout.reduces_inner ? 4 : 1;  // Short blocks end more nearly together.
    const i64 team = choose_team(layout, threads, columns, ceil_div(length, layout.turns), waves * wanted_threads);
    const i64 round = team * layout.turns;
    const i64 rounds = std::max<i64>(ceil_div(length, round), 1);

    // Split to fill the GPU, and to keep each block short. The launch time has no say, so it changes no result.
    const f64 round_operations = cost_of(sweep, layout.turns * layout.lanes).operations;
    const i64 most_rounds = std::max<i64>(static_cast<i64>(2e5 / round_operations), 1);
    const i64 splits_to_fill = std::max<i64>(wanted_threads / threads / ceil_div(columns, threads / team), 1);
    const i64 split_rounds = std::min(std::max<i64>(ceil_div(rounds, splits_to_fill), 4), most_rounds);
    const i64 splits = ceil_div(rounds, split_rounds);

    const i64 fields = longest_state * std::ssize(sweep.pass.reducers) * layout.results_per_thread();
    const Buffer states = device_.allocate(splits == 1 ? 0 : 8 * fields * splits * columns);
    slots_[slot::states] = reinterpret_cast<u64>(states.data());
    const i64 block_elements = std::min(split_rounds, rounds) * layout.turns * layout.lanes * threads;
    launch(code, arrange(threads, team, splits, split_rounds * round), threads, cost_of(sweep, block_elements), 1);
    if (splits == 1) return;

    slots_[slot::merging] = 1;
    const i64 mergers = choose_team(layout, block_threads, columns, splits, wanted_threads);
    const Cost merging{.bytes = static_cast<f64>(8 * fields * block_threads * ceil_div(splits, mergers))};
    launch(code, arrange(block_threads, mergers, 1, splits), block_threads, merging, 1);
  }

  Device& device_;
  LruCache<std::pair<u64, std::string>, const Compiled> cache_{1024};
  std::vector<u64> slots_;
};

}  // namespace

std::unique_ptr<Family> make_formulas(Device& device) { return std::make_unique<PtxFormulas>(device); }

}  // namespace graft::gpu
