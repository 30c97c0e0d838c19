#include "gpu/fft/schedule.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "backend/fft_roots.h"

namespace graft::gpu::fft {
namespace {

constexpr int largest_radix = 32;
constexpr int most_threads = 1024;
constexpr int warp = 32;
constexpr int sector_bytes = 32;
constexpr int bank_row_bytes = 128;
constexpr int most_register_bytes = 128 << 10;  // half of a multiprocessor's registers hold values

struct Factoring {
  std::vector<int> radices;
  int threads = 1;
  f64 cost = std::numeric_limits<f64>::infinity();
};

int fewest_lines(bool wide, bool across) { return across ? sector_bytes / (wide ? 16 : 8) : 1; }

// The bytes of values that a block can hold, leaving an eighth of shared memory for padding.
int capacity(int shared_limit) { return std::min(most_register_bytes, (shared_limit - 4096) / 9 * 8); }

// Roughly the instructions per value: arithmetic, the trip through shared memory, idle threads, scattered accesses to
// global memory, and the occupancy that is lost when a thread holds many values.
f64 estimate(const Problem& problem, const std::vector<int>& radices, int threads) {
  f64 cost = 0;
  int held = 0;
  for (const int radix : radices) {
    const int values = ceil_div(problem.length / radix, threads) * radix;
    cost += (3.5 * std::log2(radix) + 10) * values * threads / problem.length;
    held = std::max(held, values);
  }
  const auto scatter = [&](int radix) { return 32.0 / std::min({threads, problem.length / radix, 16}); };
  if (!problem.across_in) cost += scatter(radices.front());
  if (!problem.across_out) cost += scatter(radices.back());
  return cost * (1 + std::max(held - (problem.lean ? 10 : 16), 0) / 16.0);
}

// Tries every way to write `rest` as falling radices after those chosen. Recursion ends within log2(length) levels.
void search(const Problem& problem, int rest, std::vector<int>& radices, Factoring& best) {
  if (rest > 1) {
    for (int radix = radices.empty() ? largest_radix : radices.back(); radix > 1; --radix) {
      if (rest % radix != 0) continue;
      radices.push_back(radix);
      search(problem, rest / radix, radices, best);
      radices.pop_back();
    }
    return;
  }
  const int limit = most_threads / fewest_lines(problem.wide, problem.across_in || problem.across_out);
  for (const int radix : radices) {
    for (int rounds = 1; rounds <= 4; ++rounds) {
      const int threads = std::min<int>(limit, ceil_div(problem.length / radix, rounds));
      const f64 cost = estimate(problem, radices, threads);
      if (cost < best.cost) best = {radices, threads, cost};
    }
  }
}

int choose_lines(const Problem& problem, int threads_per_line, int shared_limit) {
  const int line_bytes = problem.length * problem.value_bytes();
  const int most = std::min(capacity(shared_limit) / line_bytes, most_threads / threads_per_line);
  if (problem.across_in || problem.across_out) {
    // Whole cache lines, unless that leaves room for only one block on a multiprocessor; half ones even so.
    int lines = fewest_lines(problem.wide, true);
    for (; 2 * lines <= most; lines *= 2) {
      const int width = lines * problem.value_bytes();
      const bool wanted = width < bank_row_bytes || lines * threads_per_line < 128;
      if (!wanted || (2 * width >= bank_row_bytes && 2 * lines * line_bytes > most_register_bytes / 2)) break;
    }
    return lines;
  }
  int lines = std::min<int>(most, ceil_div(128, threads_per_line));
  const auto idle = [&] { return (warp - lines * threads_per_line % warp) % warp; };
  while (lines < most && idle() * 10 > lines * threads_per_line) ++lines;
  return lines;
}

// The passes that shared memory needs to serve one access by each of the first threads of a block.
template <class Place>
int bank_passes(const Problem& problem, const Schedule& schedule, const Stage& stage, int pitch, Place place) {
  const int banks = bank_row_bytes / problem.value_bytes();
  const int threads = std::min(schedule.threads(), 256);
  int passes = 0;
  for (int first = 0; first < threads; first += banks) {
    std::array<int, 16> hits{};
    for (int thread = first; thread < std::min(first + banks, threads); ++thread) {
      const int line = stage.across ? thread % schedule.lines : thread / schedule.threads_per_line;
      const int butterfly = stage.across ? thread / schedule.lines : thread % schedule.threads_per_line;
      if (butterfly < problem.length / stage.radix) ++hits[(line * pitch + place(butterfly)) % banks];
    }
    passes += *std::max_element(hits.begin(), hits.end());
  }
  return passes;
}

// Picks the padding and pitch with the fewest bank conflicts between a stage and the next.
void lay_out_exchange(const Problem& problem, const Schedule& schedule, Stage& writer, const Stage& reader,
                      int shared_limit) {
  const int joined = writer.done * writer.radix;
  int fewest = std::numeric_limits<int>::max();
  for (int padding = 0; padding < std::min(16, 2 + joined / 8); ++padding) {
    const int span = problem.length / joined * (joined + padding);
    const auto written = [&](int b) { return b / writer.done * (joined + padding) + b % writer.done; };
    const auto read = [&](int b) { return b + b / joined * padding; };
    for (int pitch = span; pitch < span + 16 && pitch * schedule.lines * problem.value_bytes() <= shared_limit;
         ++pitch) {
      const int passes =
          bank_passes(problem, schedule, writer, pitch, written) + bank_passes(problem, schedule, reader, pitch, read);
      if (passes >= fewest) continue;
      fewest = passes;
      writer.padding = padding;
      writer.pitch = pitch;
    }
  }
}

void add_transform(const Problem& problem, const std::vector<int>& radices, Schedule& schedule) {
  int done = 1;
  for (const int radix : radices) {
    schedule.stages.push_back({.radix = radix,
                               .done = done,
                               .across = problem.across_in,
                               .first_twiddle = static_cast<int>(schedule.twiddles.size())});
    for (i64 power = 1; power < radix; power *= 2) {
      for (i64 k = 0; k < done; ++k) schedule.twiddles.push_back(unit_root(power * k, i64{done} * radix));
    }
    done *= radix;
  }
}

}  // namespace

int longest_line(bool wide, bool across, int shared_limit) {
  return capacity(shared_limit) / (wide ? 16 : 8) / fewest_lines(wide, across);
}

Schedule make_schedule(const Problem& problem, int shared_limit) {
  Factoring best{.radices = {1}};
  std::vector<int> chosen;
  search(problem, problem.length, chosen, best);
  Schedule schedule;
  schedule.threads_per_line = best.threads;
  schedule.lines = choose_lines(problem, best.threads, shared_limit);
  add_transform(problem, best.radices, schedule);
  // With the radices reversed, the second transform starts from the values that each thread already holds.
  if (problem.filtered) add_transform(problem, {best.radices.rbegin(), best.radices.rend()}, schedule);
  if (best.radices.size() > 1) schedule.stages.back().across = problem.across_out;
  for (size_t i = 0; i < schedule.stages.size(); ++i) {
    Stage& stage = schedule.stages[i];
    if (stage.done * stage.radix == problem.length) continue;
    lay_out_exchange(problem, schedule, stage, schedule.stages[i + 1], shared_limit);
    schedule.shared_bytes = std::max(schedule.shared_bytes, stage.pitch * schedule.lines * problem.value_bytes());
  }
  return schedule;
}

}  // namespace graft::gpu::fft
