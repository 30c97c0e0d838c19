// The scheduler. A block's warps run one after another, each as far as the next barrier. Where a warp's lanes have
// parted, those furthest behind in the code go first, so that they meet again as early as they can.
#include "launch.h"

#include <algorithm>
#include <cfenv>
#include <span>

#include "warp.h"

namespace ptx {
namespace {

using std::to_string;

// Of one block. No launch that fits a watchdog comes near it.
constexpr i64 most_jumps = 100'000'000;

// Lanes that are at one instruction.
struct Path {
  int at;
  Mask lanes;
  bool waits = false;  // at a barrier or a collective
};

using Paths = std::vector<Path>;

// A warp on its way through the kernel.
struct Runner {
  Warp warp;
  Mask threads = 0;  // those that a barrier or a collective waits for
  Paths paths;
};

// Kept from launch to launch, since fresh memory would cost more than a small kernel does.
struct Workspace {
  std::vector<Runner> runners = std::vector<Runner>(1024 / warp_size);
  SharedMemory shared;
};

void join(Paths& paths, int at, Mask lanes) {
  if (lanes == 0) return;
  const auto place = std::ranges::lower_bound(paths, at, {}, &Path::at);
  if (place != paths.end() && place->at == at) {
    *place = {at, place->lanes | lanes};
  } else {
    paths.insert(place, {at, lanes});
  }
}

void pass(Warp& warp, const std::vector<int>& from, const std::vector<int>& to, Mask lanes) {
  for (std::size_t at = 0; at < from.size(); ++at) {
    for_lanes(lanes, [&](int lane) { warp.rows[to[at]][lane] = warp.rows[from[at]][lane]; });
    warp.written[to[at]] = (warp.written[to[at]] & ~lanes) | (warp.written[from[at]] & lanes);
  }
}

void check_written(const Warp& warp, int row, Mask lanes) {
  if (const Mask missing = lanes & ~warp.written[row]; missing != 0)
    throw Fault{Fault::undefined, "it reads a register that was never written", std::countr_zero(missing)};
}

void execute(Warp& warp, const Instruction& instruction, Mask lanes) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const bool is_directed = instruction.rounding != Rounding::nearest;
  if (is_directed) std::fesetround(modes[static_cast<int>(instruction.rounding)]);
  instruction.run(warp, instruction, lanes);
  if (is_directed) std::fesetround(FE_TONEAREST);
  for (const int row : instruction.results) warp.written[row] |= lanes;
}

// Whether every lane that a collective names is there.
bool have_met(const Runner& runner, const Instruction& collective, Mask lanes) {
  Mask named = 0;
  for_lanes(lanes, [&](int lane) {
    const auto members = from_bits<Mask>(runner.warp.rows[collective.sources[collective.sources.count - 1]][lane]);
    if ((members >> lane & 1) == 0) throw Fault{Fault::undefined, "the thread is not in its own mask", lane};
    named |= members;
  });
  return (named & runner.threads & ~lanes) == 0;
}

class Grid {
 public:
  Grid(const Program& program, const Launch& launch, Workspace& workspace)
      : program_(program),
        launch_(launch),
        workspace_(workspace),
        global_(program, launch),
        threads_(static_cast<int>(launch.block[0] * launch.block[1] * launch.block[2])) {}

  i64 run() {
    workspace_.shared.begin_launch(program_, launch_);
    try {
      const auto [width, height, depth] = launch_.grid;
      for (u64 turn = 0, blocks = u64{width} * height * depth; turn < blocks; ++turn) {
        const u64 block = whose_turn(turn, blocks), row = block / width;
        block_ = {static_cast<u32>(block % width), static_cast<u32>(row % height), static_cast<u32>(row / height)};
        run_block();
      }
    } catch (Fault& fault) {
      fault.what = "kernel " + program_.name + ", block (" + to_string(block_[0]) + ", " + to_string(block_[1]) + ", " +
                   to_string(block_[2]) + "), thread " + to_string(warp_ * warp_size + fault.lane) + ", at `" +
                   std::string(program_.code[at_].text) + "`: " + fault.what;
      throw;
    }
    return f64_operations_;
  }

 private:
  // An emitter may count on no order of blocks or warps, so they are taken from both ends in turn.
  template <class T>
  T whose_turn(T turn, T count) const {
    if (!program_.is_strict) return turn;
    return turn % 2 == 0 ? count - 1 - turn / 2 : turn / 2;
  }

  Runner& prepared_runner(std::size_t number) {
    Runner& runner = workspace_.runners[number];
    if (number < prepared_) return runner;
    ++prepared_;
    runner.warp.rows.resize(std::max<std::size_t>(runner.warp.rows.size(), program_.rows));
    for (const auto& [row, bits] : program_.constants) runner.warp.rows[row].fill(bits);
    runner.warp.global = &global_;
    runner.warp.shared = &workspace_.shared;
    return runner;
  }

  void start(Runner& runner, int index) const {
    Warp& warp = runner.warp;
    warp.index = index;
    warp.local.begin_warp(program_);
    warp.is_strict = program_.is_strict;
    warp.written.assign(program_.rows, program_.is_strict ? 0 : ~Mask{0});
    std::fill_n(warp.written.begin(), special::count, ~Mask{0});
    for (const Constant& constant : program_.constants) warp.written[constant.row] = ~Mask{0};
    for (int axis = 0; axis < 3; ++axis) {
      warp.rows[special::ntid + axis].fill(launch_.block[axis]);
      warp.rows[special::ctaid + axis].fill(block_[axis]);
      warp.rows[special::nctaid + axis].fill(launch_.grid[axis]);
    }
    warp.rows[special::warpid].fill(index);
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 thread = index * warp_size + lane, row = thread / launch_.block[0], own = 1U << lane;
      warp.rows[special::tid][lane] = thread % launch_.block[0];
      warp.rows[special::tid + 1][lane] = row % launch_.block[1];
      warp.rows[special::tid + 2][lane] = row / launch_.block[1];
      warp.rows[special::laneid][lane] = lane;
      for (int at = special::lanemask_eq; const Mask mask : {own, own - 1, 2 * own - 1, ~(2 * own - 1), ~(own - 1)})
        warp.rows[at++][lane] = mask;
    }
    runner.threads = ~Mask{0} >> std::max((index + 1) * warp_size - threads_, 0);
    runner.paths = {{program_.entry, runner.threads}};
  }

  void run_block() {
    workspace_.shared.begin_block();
    jumps_ = 0;
    // A warp that ends hands its registers to the next, so a kernel with no barrier stays in the cache.
    std::size_t waiting = 0;
    for (int turn = 0, warps = (threads_ + warp_size - 1) / warp_size; turn < warps; ++turn) {
      Runner& runner = prepared_runner(waiting);
      start(runner, whose_turn(turn, warps));
      advance(runner, runner.paths);
      if (!runner.paths.empty()) ++waiting;
    }
    while (release_barrier(waiting)) {
      for (std::size_t at = 0; at < waiting; ++at) advance(workspace_.runners[at], workspace_.runners[at].paths);
    }
  }

  // Every thread has now ended or is waiting. Returns false if all have ended.
  bool release_barrier(std::size_t runners) {
    int arrived = 0, ayes = 0, expected = program_.is_strict ? threads_ : 0;
    const std::span waiting = std::span(workspace_.runners).first(runners);
    for (const Runner& runner : waiting) {
      if (!program_.is_strict) expected += std::popcount(runner.threads);
      for (const Path& path : runner.paths) {
        if (arrived == 0) at_ = path.at, warp_ = runner.warp.index;
        if (path.at == at_ || !program_.is_strict) arrived += std::popcount(path.lanes);
        const Instruction& barrier = program_.code[path.at];
        if (barrier.results.count > 0) ayes += std::popcount(runner.warp.where_true(barrier.sources[1], path.lanes));
      }
    }
    if (arrived == 0) return false;
    if (arrived < expected)
      throw Fault{Fault::undefined, "only " + to_string(arrived) + " of " + to_string(expected) + " threads reach it"};
    for (Runner& runner : waiting) {
      runner.warp.ayes = ayes;
      runner.warp.noes = arrived - ayes;
      for (Path& path : runner.paths) {
        execute(runner.warp, program_.code[path.at], path.lanes);
        path = {path.at + 1, path.lanes};
      }
    }
    workspace_.shared.pass_barrier();
    return true;
  }

  // Until every lane has left, or waits at a barrier.
  void advance(Runner& runner, Paths& paths) {
    warp_ = runner.warp.index;
    for (auto next = paths.begin(); (next = std::ranges::find(paths, false, &Path::waits)) != paths.end();) {
      const Path path = *next;
      next = paths.erase(next);
      follow(runner, path, next == paths.end() ? -1 : next->at, paths);
    }
    for (const Path& path : paths) {
      at_ = path.at;
      if (program_.code[at_].flow == Flow::collective)
        throw Fault{Fault::undefined, "not all the lanes in its mask reach it", std::countr_zero(path.lanes)};
    }
  }

  // Runs a path until it jumps, waits, or comes to `meeting`, where others are. What is left of it joins `paths`.
  void follow(Runner& runner, Path path, int meeting, Paths& paths) {
    Warp& warp = runner.warp;
    for (; path.at != meeting; ++path.at) {
      const Instruction& instruction = program_.code[at_ = path.at];
      const Mask lanes = active_lanes(warp, instruction, path.lanes);
      if (lanes == 0) continue;
      f64_operations_ += i64{instruction.f64_operations} * warp_size;
      for (const int row : instruction.sources) check_written(warp, row, lanes);
      if (instruction.flow == Flow::next ||
          (instruction.flow == Flow::collective && have_met(runner, instruction, lanes))) {
        execute(warp, instruction, lanes);
      } else if (instruction.flow == Flow::call) {
        call(runner, program_.calls[instruction.target], lanes);
      } else {
        join(paths, path.at + 1, path.lanes & ~lanes);
        return divert(runner, instruction, lanes, paths);
      }
    }
    join(paths, path.at, path.lanes);
  }

  static Mask active_lanes(const Warp& warp, const Instruction& instruction, Mask lanes) {
    if (instruction.guard < 0) return lanes;
    check_written(warp, instruction.guard, lanes);
    return warp.where_true(instruction.guard, lanes) ^ (instruction.guard_is_negated ? lanes : 0);
  }

  void divert(Runner& runner, const Instruction& instruction, Mask lanes, Paths& paths) {
    if (instruction.flow == Flow::branch) {
      if (++jumps_ > most_jumps) throw Fault{Fault::timeout, "the loop does not end", std::countr_zero(lanes)};
      join(paths, instruction.target, lanes);
    } else if (instruction.flow != Flow::leave) {
      join(paths, at_, lanes);
      std::ranges::find(paths, at_, &Path::at)->waits = true;
    } else if (!program_.is_strict && &paths == &runner.paths) {
      runner.threads &= ~lanes;
      for (Path& path : paths) path.waits &= program_.code[path.at].flow != Flow::collective;
    }
  }

  void call(Runner& runner, const Call& call, Mask lanes) {
    const Function& function = program_.functions[call.function];
    pass(runner.warp, call.arguments, function.parameters, lanes);
    Paths paths{{function.entry, lanes}};
    advance(runner, paths);
    if (!paths.empty()) throw Fault{Fault::invalid_ptx, "the stand-in takes no barrier inside a function"};
    pass(runner.warp, function.results, call.results, lanes);
  }

  const Program& program_;
  const Launch& launch_;
  Workspace& workspace_;
  GlobalMemory global_;
  int threads_;
  std::size_t prepared_ = 0;  // runners that hold this program's constants
  i64 jumps_ = 0, f64_operations_ = 0;

  // What is running.
  std::array<u32, 3> block_{};
  int warp_ = 0, at_ = 0;
};

// A host's rounding and traps are not a GPU's.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&hosts_); }

 private:
  std::fenv_t hosts_{};
};

}  // namespace

i64 run(const Program& program, const Launch& launch) {
  static Workspace& workspace = *new Workspace;
  const DefaultArithmetic arithmetic;
  return Grid(program, launch, workspace).run();
}

}  // namespace ptx
