#include "backend/geometry.h"

#include "cuda/geometry.h"
#include "gpu/strips.h"

GRAFT_CUDA_MODULE(geometry);

namespace graft::gpu {
namespace {

std::string kernel_name(std::string_view routine, Interpolation method) {
  constexpr std::array names{"nearest", "linear", "cubic", "area"};
  return text("{}_{}", routine, names[static_cast<int>(method)]);
}

i64 taps_of(Interpolation method) {
  return method == Interpolation::cubic ? 4 : method == Interpolation::nearest ? 1 : 2;
}

// For a result that reads some stretches of rows, which may lie anywhere. A thread waits for one row after another.
Cost reading(i64 rows, i64 values, Type type, i64 strip) {
  const auto all = static_cast<f64>(rows * values);
  return {.operations = 40 + 12 * all,
          .bytes = all * static_cast<f64>(size_of(type)),
          .gathers = static_cast<f64>(rows),
          .serial = {.gathers = static_cast<f64>(strip * rows)}};
}

class GpuGeometry final : public Geometry {
 public:
  explicit GpuGeometry(Device& device) : device_(device) {}

  void resize(const Image& source, const Image& target, Interpolation method) override {
    const bool by_area = method == Interpolation::area;
    const auto taps = [&](i64 from, i64 to) { return by_area ? from / to + 2 : taps_of(method); };
    const i64 strip = by_area ? cuda::area_strip : cuda::resize_strip;
    const Cost cost = reading(taps(source.height, target.height), taps(source.width, target.width), source.type, strip);
    launch_strips(device_, graft_cuda_geometry, kernel_name("resize", method), source.type,
                  {target.count, target.height, target.width * target.channels, strip, cost},
                  cuda::ResizeArguments{.source = source, .target = target});
  }

  void warp(const Surface& source, const Mapping& mapping, const Image& target, Interpolation method) override {
    const bool is_affine = mapping.kind == Mapping::Kind::affine;
    const bool is_small = std::abs(source.pixels.row_stride) < (i64{1} << 30) / source.pixels.rows();
    Cost cost = reading(taps_of(method), taps_of(method) * target.channels, target.type, cuda::warp_strip);
    cost.f64_operations = is_affine ? 0 : 20;
    cost.serial.f64_operations = cuda::warp_strip * cost.f64_operations;
    launch_strips(
        device_, graft_cuda_geometry, kernel_name("warp", method), target.type,
        {target.count, target.rows(), target.columns(), cuda::warp_strip, cost},
        cuda::WarpArguments{
            .source = source, .target = target, .mapping = mapping, .is_affine_and_small = is_affine && is_small});
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_geometry(Device& device) { return std::make_unique<GpuGeometry>(device); }

}  // namespace graft::gpu
