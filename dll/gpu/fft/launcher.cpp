#include <cmath>

#include "backend/fft.h"
#include "core/parallel.h"
#include "gpu/device.h"
#include "gpu/fft/describe.h"

namespace graft::gpu {
namespace {

// Three passes that read whole cache lines take less time than two that read a quarter of each.
constexpr i64 longest_part = 1024;

struct Program {
  fft::Schedule schedule;
  Buffer twiddles;
  std::unique_ptr<CompiledModule> module;
  Kernel kernel = nullptr;
};

Cost cost_of_block(const FftPass& pass, int lines) {
  const auto values = static_cast<f64>(pass.radix * lines);
  const f64 operations = values * (20 + 5 * std::log2(pass.radix)) * (pass.filter ? 2 : 1);
  return {operations, pass.wide ? operations : 0, values * (pass.wide ? 32 : 16)};
}

class GpuFft final : public Fft {
 public:
  explicit GpuFft(Device& device) : Fft(device), device_(device) {}

  void trim() override {
    Fft::trim();
    programs_.clear();
  }

 private:
  int shared_limit() const { return static_cast<int>(device_.properties().shared_per_block); }

  FftLimits limits(bool wide, bool across, i64 /*lines*/) const override {
    return {fft::longest_line(wide, across, shared_limit()),
            std::min<i64>(fft::longest_line(wide, true, shared_limit()), longest_part)};
  }

  void run(std::span<const FftPass> passes) override {
    std::vector<std::shared_ptr<Program>> programs;
    std::map<fft::Variant, Program*> uncompiled;
    for (const FftPass& pass : passes) {
      const fft::Variant variant = fft::variant_for(pass);
      programs.push_back(programs_.get(variant, [&] { return plan_program(variant.problem); }));
      if (!programs.back()->kernel) uncompiled.emplace(variant, programs.back().get());
    }
    // Side by side, so that a long transform's first call takes little longer than a short one's.
    parallel_for(std::ssize(uncompiled), 1, [&](i64 place, i64 /*end*/) {
      const auto& [variant, program] = *std::next(uncompiled.begin(), place);
      program->module = std::make_unique<CompiledModule>(device_, fft::write_kernel(variant, program->schedule));
      program->kernel = program->module->kernel(fft::kernel_name);
    });
    for (std::size_t i = 0; i < passes.size(); ++i) launch(passes[i], *programs[i]);
  }

  std::shared_ptr<Program> plan_program(const fft::Problem& problem) {
    auto program = std::make_shared<Program>();
    program->schedule = fft::make_schedule(problem, shared_limit());
    const auto& twiddles = program->schedule.twiddles;
    program->twiddles = make_table(device_, std::ssize(twiddles), problem.wide, [&](i64 k) { return twiddles[k]; });
    return program;
  }

  void launch(const FftPass& pass, const Program& program) {
    const fft::Schedule& schedule = program.schedule;
    fft::Arguments arguments = fft::arguments_for(pass);
    arguments.twiddles = program.twiddles.data();
    const i64 blocks = ceil_div(pass.lines(), schedule.lines);
    device_.in_slices(blocks, cost_of_block(pass, schedule.lines), [&](i64 first, i64 count) {
      arguments.first_line = static_cast<u32>(first * schedule.lines);
      device_.launch(program.kernel, {{count}, {schedule.threads()}, schedule.shared_bytes}, arguments);
    });
  }

  Device& device_;
  LruCache<fft::Variant, Program> programs_{128};
};

}  // namespace

std::unique_ptr<Family> make_fft(Device& device) { return std::make_unique<GpuFft>(device); }

}  // namespace graft::gpu
