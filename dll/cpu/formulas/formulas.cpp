// Shares a pass out among threads. The cuts depend on the shape and the formula alone, so the bits of a sum do not
// change with the number of threads.
#include "backend/formulas.h"

#include <cstring>

#include "core/lru_cache.h"
#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/formulas/accumulators.h"
#include "cpu/formulas/machine.h"

namespace graft::cpu {
namespace {

constexpr i64 longest_line = 1 << 14, tile_columns = 256;

std::vector<formula::Store> stores_of_body(const formula::Pass& pass) {
  std::vector<formula::Store> stores = pass.stores;
  if (pass.in_lines) stores.insert(stores.end(), pass.results.begin(), pass.results.end());
  return stores;
}

struct Compiled {
  explicit Compiled(const formula::Pass& pass)
      : body(pass, pass.body, stores_of_body(pass), pass.reducers),
        epilogue(pass, pass.epilogue, pass.in_lines ? std::vector<formula::Store>() : pass.results, {}) {
    for (const formula::Reducer& reducer : pass.reducers)
      reducers.push_back(GRAFT_SIMD(reducer_loops)(reducer, pass.wide));
  }

  Program body, epilogue;
  std::vector<ReducerLoops> reducers;
};

// Elements in a task: enough to be worth waking a thread for.
i64 grain_of(const BoundPass& bound) { return round_up(static_cast<i64>(2e6 / (bound.work.operations + 12)) + 1, 256); }

// The running results of every reducer, for a stretch of the kept elements.
class States {
 public:
  States(std::span<const ReducerLoops> reducers, i64 count) : reducers_(reducers), count_(count) {
    for (const ReducerLoops& reducer : reducers) {
      reducer.reset(memory_.emplace_back(ceil_div(reducer.state_size * count, sizeof(Vector))).data(), count);
    }
  }

  void* at(std::size_t reducer, i64 element) {
    return reinterpret_cast<std::byte*>(memory_[reducer].data()) + element * reducers_[reducer].state_size;
  }

  void merge(States& other) {
    for (std::size_t reducer = 0; reducer < reducers_.size(); ++reducer) {
      reducers_[reducer].merge_each(at(reducer, 0), other.at(reducer, 0), count_);
    }
  }

 private:
  struct alignas(32) Vector {
    std::byte bytes[32];
  };

  std::span<const ReducerLoops> reducers_;
  i64 count_;
  std::vector<std::vector<Vector>> memory_;
};

i64 row_length_of(const Axes& axes) { return axes.shape.empty() ? 1 : axes.shape.back(); }

// Runs of a few lanes, such as a pixel's channels, are slower than lanes that lie apart in memory.
bool is_short_beside(i64 run, i64 other) { return run <= 12 && other >= 4 * run; }

// Whether the lanes of a block go along the reduced axes.
bool goes_along(const BoundPass& bound) {
  const Axes& outer = bound.reduces_inner ? bound.kept : bound.reduced;
  return bound.reduces_inner != is_short_beside(bound.inner().size(), row_length_of(outer));
}

// A task is a tile of the kept elements and a split of the reduced ones.
class Reduction {
 public:
  Reduction(const Compiled& compiled, const BoundPass& bound)
      : compiled_(compiled),
        bound_(bound),
        kept_(bound.kept.size()),
        reduced_(bound.reduced.size()),
        along_(goes_along(bound)) {
    const i64 grain = grain_of(bound);
    tile_ = std::clamp<i64>(along_ ? grain / std::max<i64>(reduced_, 1) : kept_, 1, std::min<i64>(kept_, 4096));
    splits_ = std::max<i64>(std::min({reduced_ * tile_ / grain, 128 / ceil_div(kept_, tile_), reduced_}), 1);
  }

  void run() const {
    parallel_for(kept_, tile_, [&](i64 first, i64 end) {
      std::vector<States> partial(splits_, States(compiled_.reducers, end - first));
      parallel_for(splits_, 1, [&](i64 split, i64) {
        absorb(partial[split], first, end, reduced_ * split / splits_, reduced_ * (split + 1) / splits_);
      });
      for (i64 split = 1; split < splits_; ++split) partial[0].merge(partial[split]);
      finish(partial[0], first, end);
    });
  }

 private:
  void absorb(States& states, i64 first_kept, i64 end_kept, i64 first_reduced, i64 end_reduced) const {
    const Axes& inner = along_ ? bound_.reduced : bound_.kept;
    Machine machine(compiled_.body, bound_, along_ ? &bound_.kept : &bound_.reduced, inner);
    const auto absorb_stretch = [&](i64 first, i64 end) {
      for (; first < end; first += machine.capacity()) {
        machine.compute(first, static_cast<int>(std::min<i64>(machine.capacity(), end - first)), [](auto&&...) {});
        for (std::size_t reducer = 0; reducer < compiled_.reducers.size(); ++reducer) {
          const auto [value, second] = bound_.pass.reducers[reducer].values;
          const auto loop = along_ ? compiled_.reducers[reducer].absorb_all : compiled_.reducers[reducer].absorb_each;
          for (const auto& [lane, count, position] : machine.runs()) {
            void* state = states.at(reducer, (along_ ? position / reduced_ : position % kept_) - first_kept);
            loop(state, machine.value(value, lane), machine.value(second < 0 ? value : second, lane), count);
          }
        }
        machine.store();
      }
    };
    const auto [first_row, end_row] = along_ ? std::pair(first_kept, end_kept) : std::pair(first_reduced, end_reduced);
    const auto [first, end] = along_ ? std::pair(first_reduced, end_reduced) : std::pair(first_kept, end_kept);
    const i64 row_length = inner.size();
    if (end - first == row_length) return absorb_stretch(first_row * row_length, end_row * row_length);
    for (i64 row = first_row; row < end_row; ++row) absorb_stretch(row * row_length + first, row * row_length + end);
  }

  void finish(States& states, i64 first, i64 end) const {
    Machine machine(compiled_.epilogue, bound_, nullptr, bound_.kept);
    for (i64 at = first; at < end; at += machine.capacity()) {
      const auto lanes = static_cast<int>(std::min<i64>(machine.capacity(), end - at));
      machine.compute(at, lanes, [&](const formula::Instruction& result, const Operands&, void* to, int) {
        compiled_.reducers[result.source].finish(states.at(result.source, at - first), result.detail, to, lanes);
      });
      machine.store();
    }
  }

  const Compiled& compiled_;
  const BoundPass& bound_;
  i64 kept_, reduced_;
  bool along_;
  i64 tile_, splits_;
};

// Whether an input lies closer along the last axis but one, and a row would push its cache lines out before their
// reuse.
bool reads_transposed(const BoundPass& bound) {
  const int last = bound.kept.shape.size() - 1;
  for (int stream = 0; stream < std::ssize(bound.pass.streams) && bound.kept.shape[last] > 2 * tile_columns; ++stream) {
    const Dims& strides = bound.kept.strides[stream];
    if (bound.pass.streams[stream].is_memory() && strides[last - 1] != 0 &&
        std::abs(strides[last - 1]) < std::abs(strides[last]))
      return true;
  }
  return false;
}

// An axis that is short or closest in memory becomes the slowest, and each block of the other axes takes its positions
// in turn.
struct Turns {
  explicit Turns(const BoundPass& bound) : axes(bound.kept) {
    const int last = axes.shape.size() - 1;
    if (last < 1) return;
    const bool is_short = is_short_beside(axes.shape[last], axes.shape[last - 1]);
    if (!is_short && !reads_transposed(bound)) return;
    const int turned = is_short ? last : last - 1;
    count = axes.shape[turned];
    const auto put_first = [turned](Dims& dims) {
      const i64 moved = dims[turned];
      dims = dims.without(turned);
      dims.insert(0, moved);
    };
    put_first(axes.shape);
    for (Dims& strides : axes.strides) put_first(strides);
    is_tiled = !is_short;
  }

  Axes axes;
  i64 count = 1;
  bool is_tiled = false;
};

void run_elements(const Compiled& compiled, const BoundPass& bound) {
  const Turns turns(bound);
  const i64 each_turn = bound.kept.size() / turns.count;
  const i64 grain = std::max(grain_of(bound), Accumulators::least_elements(bound));
  parallel_for(each_turn, round_up(ceil_div(grain, turns.count), turns.is_tiled ? tile_columns : 1),
               [&](i64 first, i64 end) {
                 Machine machine(compiled.body, bound, nullptr, turns.axes);
                 Accumulators accumulators(bound, (end - first) * turns.count);
                 const auto accumulate = [&](const formula::Instruction& instruction, const Operands& operands, void*,
                                             int lanes) {
                   accumulators.accumulate(instruction.source, operands[0], static_cast<const i32*>(operands[1]),
                                           operands[2], lanes);
                 };
                 for (int lanes = 0; first < end; first += lanes) {
                   lanes = machine.lanes_from(first, turns.is_tiled ? std::min(end, first + tile_columns) : end);
                   for (i64 turn = 0; turn < turns.count; ++turn) {
                     machine.compute(turn * each_turn + first, lanes, accumulate);
                     machine.store();
                   }
                 }
                 accumulators.flush();
               });
}

// A block of lanes is some whole lines.
void run_lines(const Compiled& compiled, const BoundPass& bound) {
  const auto length = static_cast<int>(bound.reduced.size());
  parallel_for(bound.kept.size(), ceil_div(grain_of(bound), length), [&](i64 first, i64 end) {
    Machine machine(compiled.body, bound, &bound.kept, bound.reduced);
    States states(compiled.reducers, 1);
    const auto reduce = [&](const formula::Instruction& it, const Operands&, void* result, int lanes) {
      const ReducerLoops& loops = compiled.reducers[it.source];
      void* state = states.at(it.source, 0);
      for (int lane = 0; lane < lanes; lane += length) {
        u64 bits = 0;
        loops.reset(state, 1);
        loops.absorb_all(state, machine.value(it.operands[0], lane),
                         machine.value(it.operands[it.operands[1] < 0 ? 0 : 1], lane), length);
        loops.finish(state, it.detail, &bits, 1);
        if (size_of(it.type) == 8) std::fill_n(static_cast<u64*>(result) + lane, length, bits);
        if (size_of(it.type) == 4) std::fill_n(static_cast<u32*>(result) + lane, length, static_cast<u32>(bits));
      }
    };
    for (const i64 lines = machine.capacity() / length; first < end; first += lines) {
      machine.compute(first * length, static_cast<int>(std::min(lines, end - first)) * length, reduce);
      machine.store();
    }
  });
}

class BlockFormulas final : public Formulas {
  bool holds_lines(const BoundPass& bound) const override {
    return bound.reduces_inner && bound.reduced.size() <= longest_line;
  }
  void clear(std::byte* memory, i64 bytes) override { std::memset(memory, 0, bytes); }
  void prepare(BoundPass& bound) override { compiled(bound.pass); }
  void trim() override { cache_.clear(); }

  void run(BoundPass& bound) override {
    const std::shared_ptr<const Compiled> code = compiled(bound.pass);
    if (bound.pass.in_lines) return run_lines(*code, bound);
    code->reducers.empty() ? run_elements(*code, bound) : Reduction(*code, bound).run();
  }

  std::shared_ptr<const Compiled> compiled(const formula::Pass& pass) {
    const auto bytes = [&](const Compiled& code) {
      const std::size_t steps = code.body.steps.capacity() + code.epilogue.steps.capacity();
      return static_cast<i64>(sizeof code + steps * sizeof(Program::Step) + pass.key.size());
    };
    return cache_.get(
        pass.key, [&] { return std::make_shared<Compiled>(pass); }, bytes);
  }

  LruCache<std::string, const Compiled> cache_{8 << 20};
};

}  // namespace

std::unique_ptr<Family> make_formulas(Device& /*device*/) { return std::make_unique<BlockFormulas>(); }

}  // namespace graft::cpu
