#include <cmath>
#include <cstdlib>

#include "backend/fft.h"
#include "gpu/device.h"
#include "gpu/fft/describe.h"

namespace graft::gpu {
namespace {

// Three passes that read whole cache lines take less time than two that read a quarter of each.
constexpr i64 longest_part = 1024;

int shared_limit(const Device& device) { return static_cast<int>(device.properties().shared_per_block); }

struct Program {
  Program(Device& device, const fft::Variant& variant)
      : schedule(fft::make_schedule(variant.problem, shared_limit(device))),
        twiddles(make_table(device, std::ssize(schedule.twiddles), variant.problem.wide,
                            [&](i64 k) { return schedule.twiddles[k]; })),
        module(device, fft::write_kernel(variant, schedule)),
        kernel(module.kernel(fft::kernel_name)) {}

  fft::Schedule schedule;
  Buffer twiddles;
  CompiledModule module;
  Kernel kernel;
};

// For each value of one side of a pass. Neighbours along the line or across the lines share a cache line, or none do.
f64 gathers_of(const FftPass::Side& side, const FftPass::Axis& fastest, i64 line_stride) {
  const i64 gap = std::min(std::abs(side.stride), std::abs(fastest.size > 1 ? line_stride : side.stride));
  return gap > 16 ? share_of_gather(gap) : 0;
}

Cost cost_of_block(const FftPass& pass, int lines) {
  const auto values = static_cast<f64>(pass.radix * lines);
  const f64 operations = values * (20 + 5 * std::log2(pass.radix)) * (pass.filter ? 2 : 1);
  const FftPass::Axis& fastest = pass.axes.front();
  const f64 gathers =
      gathers_of(pass.in, fastest, fastest.in_stride) + gathers_of(pass.out, fastest, fastest.out_stride);
  return {.operations = operations,
          .f64_operations = pass.wide ? operations : 0,
          .bytes = values * (pass.wide ? 32 : 16),
          .gathers = values * gathers};
}

class GpuFft final : public Fft {
 public:
  explicit GpuFft(Device& device) : Fft(device), device_(device) {}

  void trim() override {
    Fft::trim();
    programs_.drop_unused();
  }

 private:
  FftLimits limits(bool wide, bool across, i64 /*lines*/) const override {
    return {fft::longest_line(wide, across, shared_limit(device_)),
            std::min<i64>(fft::longest_line(wide, true, shared_limit(device_)), longest_part)};
  }

  std::shared_ptr<Program> program_for(const FftPass& pass) {
    const fft::Variant variant = fft::variant_for(pass);
    return device_.cached(programs_, variant, [&] { return std::make_shared<Program>(device_, variant); });
  }

  void prepare(const FftPass& pass) override { program_for(pass); }

  void run(const FftPass& pass) override {
    const auto program = program_for(pass);
    const fft::Schedule& schedule = program->schedule;
    fft::Arguments arguments = fft::arguments_for(pass);
    arguments.twiddles = program->twiddles.data();
    const i64 blocks = ceil_div(pass.lines(), schedule.lines);
    device_.in_slices(blocks, cost_of_block(pass, schedule.lines), [&](i64 first, i64 count) {
      arguments.first_line = static_cast<u32>(first * schedule.lines);
      device_.launch(program->kernel, {{count}, {schedule.threads()}, schedule.shared_bytes}, arguments);
    });
  }

  Device& device_;
  LruCache<fft::Variant, Program> programs_{128};
};

}  // namespace

std::unique_ptr<Family> make_fft(Device& device) { return std::make_unique<GpuFft>(device); }

}  // namespace graft::gpu
