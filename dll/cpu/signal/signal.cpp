#include "backend/signal.h"

#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/scratch.h"
#include "cpu/signal/loops.h"

namespace graft::cpu {
namespace {

// A piece's inputs stay in the cache from one tap to the next.
constexpr i64 inputs_per_piece = 4096;
constexpr i64 peaks_per_piece = 2048;
constexpr i64 steps_per_piece = 1 << 16;

template <class T>
void trigger_line(const View& in, const View& fired, const View& states, const TriggerRule& rule, i64 line) {
  const i64 size = in.shape[1], width = in.shape[2];
  const i64 start = line / width * size * width + line % width;
  i64* kept = states.as<i64>() + line / width * 2 * width + line % width;
  TriggerState state{kept[0] != 0, kept[width]};
  for (i64 at = start; at < start + size * width; at += width) {
    const f64 value = rule.sign * in.as<T>()[at];
    fired.as<u8>()[at] = state.take(value >= rule.fire, value < rule.arm, rule.holdoff);
  }
  kept[0] = state.armed;
  kept[width] = state.held;
}

class CpuSignals final : public Signals {
 public:
  explicit CpuSignals(Device& device) : device_(device) {}

  void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) override {
    parallel_for(out.shape[0] * out.shape[1],
                 std::max<i64>(inputs_per_piece / std::min<i64>(step, 64) / out.shape[2], 1), [&](i64 begin, i64 end) {
                   GRAFT_SIMD(convolve_part)(in, kernel, out, first, step, begin, end);
                 });
  }

  void resample(const View& in, const View& phases, const View& out, i64 first, i64 down) override {
    parallel_for(out.shape[0] * out.shape[1], ceil_div(ceil_div(4 * steps_per_piece, phases.shape[1]), out.shape[2]),
                 [&](i64 begin, i64 end) {
                   GRAFT_SIMD(resample_part)
                   (in, phases, out, first, down, begin, end);
                 });
  }

  void recurse(const View& in, const View& out, const Cascade& cascade, const View& before, const View& after,
               bool backward) override {
    const Recursion job{in, out, cascade, before, after, backward};
    const i64 grain = round_up(ceil_div(steps_per_piece, in.shape[1]), recursion_lanes);
    parallel_for_with_scratch(device_, in.shape[0] * in.shape[2], grain,
                              cascade.states() * recursion_lanes * size_of(Type::f64),
                              [&](i64 begin, i64 end, std::byte* room) {
                                for (i64 line = begin; line < end; line += recursion_lanes) {
                                  const i64 count = std::min(recursion_lanes, end - line);
                                  GRAFT_SIMD(recurse_lines)(job, line, count, reinterpret_cast<f64*>(room));
                                }
                              });
  }

  void trigger(const View& in, const View& fired, const View& state, const TriggerRule& rule) override {
    const auto run = in.type == Type::f32 ? trigger_line<f32> : trigger_line<f64>;
    // Interleaved lines share cache lines of the result, so neighbours go to one thread.
    const i64 grain = std::max(ceil_div(steps_per_piece, in.shape[1]), std::min<i64>(in.shape[2], 64));
    parallel_for(in.shape[0] * in.shape[2], grain, [&](i64 begin, i64 end) {
      for (i64 line = begin; line < end; ++line) run(in, fired, state, rule, line);
    });
  }

  void measure_peaks(const PeakJob& job, Type type, i64 count) override {
    parallel_for(count, peaks_per_piece, [&](i64 begin, i64 end) {
      for (i64 k = begin; k < end; ++k) type == Type::f32 ? PeakMeter<f32>(job).visit(k) : PeakMeter<f64>(job).visit(k);
    });
  }

  void space_out(const View& places, const View& order, const View& cells, i64 distance) override {
    for (i64 turn = order.size() - 1; turn >= 0; --turn) {
      i64& place = places.as<i64>()[order.as<i64>()[turn]];
      if (place < 0) continue;
      if (is_crowded(cells.as<i64>(), place, distance))
        place = -1;
      else
        cells.as<i64>()[place / distance + 1] = place;
    }
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_signal(Device& device) { return std::make_unique<CpuSignals>(device); }

}  // namespace graft::cpu
