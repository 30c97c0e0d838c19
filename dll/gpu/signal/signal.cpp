#include "backend/signal.h"

#include "core/text.h"
#include "cuda/signal.h"
#include "cuda/signal_events.h"
#include "gpu/device.h"
#include "gpu/signal/recursion.h"

GRAFT_CUDA_MODULE(signal);
GRAFT_CUDA_MODULE(signal_peaks);
GRAFT_CUDA_MODULE(signal_trigger);

namespace graft::gpu {
namespace {

class GpuSignals final : public Signals {
 public:
  explicit GpuSignals(Device& device) : device_(device), recursion_(device) {}

  void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) override {
    cuda::Convolution job{in.data,     kernel.data,   out.data, in.shape[1], out.shape[1],
                          in.shape[2], kernel.size(), first,    step};
    if (const i64 threads = tile_threads(job, in.type); threads > 0) return convolve_in_tiles(job, in, threads);
    Kernel sum = device_.kernel(graft_cuda_signal, text("convolve_{}", name_of(in.type)));
    const i64 taps = std::min(kernel.size(), in.shape[1]);  // that meet the input, for one output
    const auto products = static_cast<f64>(taps * (is_complex(in.type) ? 4 : 1));
    const Cost each{.operations = 100 + 16 * products,
                    .f64_operations = part_of(in.type) == Type::f64 ? products : 0,
                    .bytes = static_cast<f64>((1 + std::min(step, taps)) * size_of(in.type)),
                    // With a step, neighbouring threads no longer read neighbouring values.
                    .gathers = static_cast<f64>(taps) * share_of_gather((step - 1) * size_of(in.type)) / 4};
    device_.in_slices(out.size(), each, [&](i64 begin, i64 count) {
      job.begin = begin;
      job.end = begin + count;
      device_.launch(sum, {{ceil_div(count, cuda::convolution_threads)}, {cuda::convolution_threads}}, job);
    });
  }

  void resample(const View& in, const View& phases, const View& out, i64 first, i64 down) override {
    cuda::Resampling job{
        {in.data, phases.data, out.data, in.shape[1], out.shape[1], in.shape[2], phases.shape[1], first, down},
        phases.shape[0]};
    Kernel sum = device_.kernel(graft_cuda_signal, text("resample_{}", name_of(in.type)));
    const auto taps = static_cast<f64>(std::min(phases.shape[1], in.shape[1]));
    const Cost each{.operations = 200 + 16 * taps,
                    .f64_operations = in.type == Type::f64 ? taps : 0,
                    .bytes = static_cast<f64>(2 * size_of(in.type)),
                    .gathers = taps * share_of_gather(down / job.up * size_of(in.type)) / 4};
    device_.in_slices(out.size(), each, [&](i64 begin, i64 count) {
      job.sum.begin = begin;
      job.sum.end = begin + count;
      device_.launch(sum, {{ceil_div(count, cuda::convolution_threads)}, {cuda::convolution_threads}}, job);
    });
  }

  void recurse(const View& in, const View& out, const Cascade& cascade, const View& before, const View& after,
               bool backward) override {
    recursion_.run(in, out, cascade, before, after, backward);
  }

  void trigger(const View& in, const View& fired, const View& state, const TriggerRule& rule) override {
    cuda::Triggering job{in.data, fired.as<u8>(), state.as<i64>(), in.shape[1], in.shape[2], 0, 0, 0, rule};
    Kernel follow = device_.kernel(graft_cuda_signal_trigger, text("trigger_{}", name_of(in.type)));
    const i64 run = steps_per_launch({.operations = 20});
    for (job.begin = 0; job.begin < job.size; job.begin = job.end) {
      job.end = std::min(job.begin + run, job.size);
      const auto samples = static_cast<f64>(job.end - job.begin);
      const Cost each{
          .operations = 32 * 20 * samples, .gathers = samples, .serial = {.operations = 20 * samples}, .threads = 32};
      device_.in_slices(in.shape[0] * job.width, each, [&](i64 first, i64 count) {
        job.first_line = first;
        device_.launch(follow, {{count}, {32}}, job);
      });
    }
  }

  void measure_peaks(const PeakJob& job, Type type, i64 count) override {
    Kernel measure = device_.kernel(graft_cuda_signal_peaks, text("measure_peaks_{}", name_of(type)));
    const Cost each{.operations = 10'000, .f64_operations = type == Type::f64 ? 1000.0 : 100.0, .gathers = 50};
    device_.in_slices(count, each, [&](i64 first, i64 some) {
      device_.launch(measure, {{ceil_div(some, cuda::peak_threads)}, {cuda::peak_threads}},
                     cuda::Measuring{job, first, first + some});
    });
  }

  void space_out(const View& places, const View& order, const View& cells, i64 distance) override {
    cuda::Spacing job{places.as<i64>(), order.as<i64>(), cells.as<i64>(), distance};
    const Cost::Serial step{.operations = 40, .gathers = 0.125};
    const i64 run = steps_per_launch(step);
    for (job.end = order.size(); job.end > 0; job.end = job.begin) {
      job.begin = std::max<i64>(job.end - run, 0);
      const auto steps = static_cast<f64>(job.end - job.begin);
      device_.launch(device_.kernel(graft_cuda_signal_peaks, "space_out"), {{1}, {32}}, job);
      device_.end_slice(1, {.operations = step.operations * steps,
                            .serial = {.operations = step.operations * steps, .gathers = step.gathers * steps},
                            .threads = 32});
    }
  }

  void trim() override { recursion_.trim(); }

 private:
  // 0 if tiles do not suit.
  static i64 tile_threads(const cuda::Convolution& job, Type type) {
    if (is_complex(type) || job.width > 1 || job.taps > 512 || job.step > job.taps) return 0;
    const i64 threads = std::min({(16 << 10) / size_of(type) / job.step, job.count, i64{1024}}) / cuda::tile_run;
    return threads / 32 * 32;
  }

  void convolve_in_tiles(const cuda::Convolution& sum, const View& in, i64 threads) {
    const i64 outputs = threads * cuda::tile_run, depth = round_up(ceil_div(sum.taps, sum.step), cuda::tile_run);
    const i64 pitch = (outputs + depth) | cuda::tile_run;  // spreads the phases over the banks
    cuda::TiledConvolution job{sum, static_cast<u32>(ceil_div(sum.count, outputs)), static_cast<i32>(pitch),
                               static_cast<i32>(depth)};
    const auto products = static_cast<f64>(outputs * sum.taps), values = static_cast<f64>(outputs * (sum.step + 1));
    const Cost each{.operations = 3 * products + 20 * values,
                    .f64_operations = in.type == Type::f64 ? products : 0,
                    .bytes = values * static_cast<f64>(size_of(in.type))};
    const Kernel kernel = device_.kernel(graft_cuda_signal, text("convolve_tile_{}", name_of(in.type)));
    device_.in_slices(in.shape[0] * job.row_tiles, each, [&](i64 first, i64 count) {
      job.sum.begin = first;
      device_.launch(kernel, {{count}, {threads}, sum.step * (pitch + depth) * size_of(in.type)}, job);
    });
  }

  // Of one chain.
  i64 steps_per_launch(const Cost::Serial& step) const {
    return static_cast<i64>(std::clamp(device_.launch_seconds / device_.seconds_of(step), 256.0, 1e9));
  }

  Device& device_;
  Recursion recursion_;
};

}  // namespace

std::unique_ptr<Family> make_signal(Device& device) { return std::make_unique<GpuSignals>(device); }

}  // namespace graft::gpu
