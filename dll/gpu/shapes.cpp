#include "backend/shapes.h"

#include "cuda/shapes.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(shapes);

namespace graft::gpu {
namespace {

class GpuShapes final : public Shapes {
 public:
  explicit GpuShapes(Device& device) : device_(device) {}

  void sweep(const ShapeSweep& job) override {
    constexpr i32 poses_at_once = 256;
    const Kernel kernel = device_.kernel(graft_cuda_shapes, "sweep_shape");
    for (i32 pose = 0; pose < job.poses; pose += poses_at_once) {
      cuda::SweepArguments arguments{.job = job, .resumes = pose};
      arguments.job.taps += i64{pose} * job.points;
      arguments.job.poses = std::min(poses_at_once, job.poses - pose);
      const f64 steps = static_cast<f64>(arguments.job.poses) * job.points;
      const Cost place{.operations = 24 * steps, .bytes = 16, .serial = {.operations = 24 * steps}, .threads = 1};
      device_.in_slices(ceil_div(i64{job.rows} * job.columns, cuda::sweep_threads), place.times(cuda::sweep_threads),
                        [&](i64 first, i64 count) {
                          arguments.first_block = first;
                          device_.launch(kernel, {{count}, {cuda::sweep_threads}}, arguments);
                        });
    }
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_shapes(Device& device) { return std::make_unique<GpuShapes>(device); }

}  // namespace graft::gpu
