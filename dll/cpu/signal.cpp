#include "cpu/signal.h"

#include "backend/signal.h"
#include "core/parallel.h"
#include "cpu/device.h"

namespace graft::cpu {
namespace {

// A piece's inputs stay in the cache from one tap to the next.
constexpr i64 inputs_per_piece = 4096;

class CpuSignals final : public Signals {
 public:
  void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) override {
    parallel_for(out.shape[0] * out.shape[1],
                 std::max<i64>(inputs_per_piece / std::min<i64>(step, 64) / out.shape[2], 1), [&](i64 begin, i64 end) {
                   GRAFT_SIMD(convolve_part)(in, kernel, out, first, step, begin, end);
                 });
  }
};

}  // namespace

std::unique_ptr<Family> make_signal(Device& /*device*/) { return std::make_unique<CpuSignals>(); }

}  // namespace graft::cpu
