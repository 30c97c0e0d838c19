#include "backend/shapes.h"

#include "core/parallel.h"
#include "cpu/device.h"
#include "cpu/shapes/sweep.h"

namespace graft::cpu {
namespace {

class CpuShapes final : public Shapes {
 public:
  void sweep(const ShapeSweep& job) override {
    const i64 runs = job.columns / ShapeSweep::run;
    parallel_for(job.rows * runs, ceil_div(1 << 15, i64{job.poses} * job.points), [&](i64 begin, i64 end) {
      for (i64 at = begin; at < end; ++at) GRAFT_SIMD(sweep_run)(job, at / runs, at % runs * ShapeSweep::run);
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_shapes(Device& /*device*/) { return std::make_unique<CpuShapes>(); }

}  // namespace graft::cpu
