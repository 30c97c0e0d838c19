#include "backend/signal.h"

#include "core/text.h"
#include "cuda/signal.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(signal);

namespace graft::gpu {
namespace {

class GpuSignals final : public Signals {
 public:
  explicit GpuSignals(Device& device) : device_(device) {}

  void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) override {
    cuda::Convolution job{in.data,     kernel.data,   out.data, in.shape[1], out.shape[1],
                          in.shape[2], kernel.size(), first,    step};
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

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_signal(Device& device) { return std::make_unique<GpuSignals>(device); }

}  // namespace graft::gpu
