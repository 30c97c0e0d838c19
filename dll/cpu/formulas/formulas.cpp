// Shares a sweep out among threads. The cuts depend on the shape and the formula alone, so the bits of a sum do not
// change with the number of threads.
#include "backend/formulas.h"

#include "core/lru_cache.h"
#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/formulas/machine.h"

namespace graft::cpu {
namespace {

struct Compiled {
  explicit Compiled(const formula::Pass& pass)
      : body(pass, pass.body, pass.stores, pass.reducers), epilogue(pass, pass.epilogue, pass.results, {}) {
    for (const formula::Reducer& reducer : pass.reducers)
      reducers.push_back(GRAFT_SIMD(reducer_loops)(reducer, pass.wide));
  }

  Program body, epilogue;
  std::vector<ReducerLoops> reducers;
};

// Elements in a task: enough to be worth waking a thread for.
i64 grain_of(const Sweep& sweep) { return round_up(static_cast<i64>(2e6 / (sweep.effort.operations + 12)) + 1, 256); }

// The running results of every reducer, for a stretch of the kept elements.
class States {
 public:
  States(std::span<const ReducerLoops> reducers, i64 count) : reducers_(reducers), count_(count) {
    for (const ReducerLoops& reducer : reducers) {
      reducer.reset(memory_.emplace_back(reducer.state_size * count).data(), count);
    }
  }

  void* at(std::size_t reducer, i64 element) {
    return memory_[reducer].data() + element * reducers_[reducer].state_size;
  }

  void merge(States& other) {
    for (std::size_t reducer = 0; reducer < reducers_.size(); ++reducer) {
      reducers_[reducer].merge_each(at(reducer, 0), other.at(reducer, 0), count_);
    }
  }

 private:
  std::span<const ReducerLoops> reducers_;
  i64 count_;
  std::vector<std::vector<std::byte>> memory_;
};

// A task is a tile of the kept elements and a split of the reduced ones.
class Reduction {
 public:
  Reduction(const Compiled& compiled, const Sweep& sweep)
      : compiled_(compiled), sweep_(sweep), kept_(sweep.kept.size()), reduced_(sweep.reduced.size()) {
    const i64 grain = grain_of(sweep);
    tile_ = std::clamp<i64>(sweep.reduces_inner ? grain / std::max<i64>(reduced_, 1) : kept_, 1,
                            std::min<i64>(kept_, 4096));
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
    const bool along = sweep_.reduces_inner;
    Machine machine(compiled_.body, sweep_, along ? &sweep_.kept : &sweep_.reduced, sweep_.inner());
    const auto absorb_stretch = [&](i64 first, i64 end) {
      for (; first < end; first += machine.capacity()) {
        machine.compute(first, static_cast<int>(std::min<i64>(machine.capacity(), end - first)));
        for (std::size_t reducer = 0; reducer < compiled_.reducers.size(); ++reducer) {
          const auto [value, second] = sweep_.pass.reducers[reducer].values;
          const auto loop = along ? compiled_.reducers[reducer].absorb_all : compiled_.reducers[reducer].absorb_each;
          for (const auto& [lane, count, position] : machine.runs()) {
            void* state = states.at(reducer, (along ? position / reduced_ : position % kept_) - first_kept);
            loop(state, machine.value(value, lane), machine.value(second < 0 ? value : second, lane), count);
          }
        }
        machine.store();
      }
    };
    const auto [first_row, end_row] = along ? std::pair(first_kept, end_kept) : std::pair(first_reduced, end_reduced);
    const auto [first, end] = along ? std::pair(first_reduced, end_reduced) : std::pair(first_kept, end_kept);
    const i64 row_length = sweep_.inner().size();
    if (end - first == row_length) return absorb_stretch(first_row * row_length, end_row * row_length);
    for (i64 row = first_row; row < end_row; ++row) absorb_stretch(row * row_length + first, row * row_length + end);
  }

  void finish(States& states, i64 first, i64 end) const {
    Machine machine(compiled_.epilogue, sweep_, nullptr, sweep_.kept);
    for (i64 at = first; at < end; at += machine.capacity()) {
      const auto lanes = static_cast<int>(std::min<i64>(machine.capacity(), end - at));
      const auto give = [&](int reducer, i64 part, void* to) {
        compiled_.reducers[reducer].finish(states.at(reducer, at - first), part, to, lanes);
      };
      const Machine::Results results(give);
      machine.compute(at, lanes, &results);
      machine.store();
    }
  }

  const Compiled& compiled_;
  const Sweep& sweep_;
  i64 kept_, reduced_, tile_, splits_;
};

class BlockFormulas final : public Formulas {
  void prepare(Sweep& sweep) override { compiled(sweep.pass); }

  void run(Sweep& sweep) override {
    const std::shared_ptr<const Compiled> code = compiled(sweep.pass);
    if (!code->reducers.empty()) return Reduction(*code, sweep).run();
    parallel_for(sweep.kept.size(), grain_of(sweep), [&](i64 first, i64 end) {
      Machine machine(code->body, sweep, nullptr, sweep.kept);
      for (; first < end; first += machine.capacity()) {
        machine.compute(first, static_cast<int>(std::min<i64>(machine.capacity(), end - first)));
        machine.store();
      }
    });
  }

  std::shared_ptr<const Compiled> compiled(const formula::Pass& pass) {
    return cache_.get(pass.fingerprint, [&] { return std::make_shared<Compiled>(pass); });
  }

  LruCache<u64, const Compiled> cache_{512};
};

}  // namespace

std::unique_ptr<Family> make_formulas(Device& /*device*/) { return std::make_unique<BlockFormulas>(); }

}  // namespace graft::cpu
