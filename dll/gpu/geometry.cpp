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

f64 taps_of(Interpolation method) { return method == Interpolation::cubic ? 16 : 4; }

Cost reading(f64 values, Type type, f64 f64_operations = 0) {
  return {.operations = 12 * values, .f64_operations = f64_operations, .bytes = values * size_of(type)};
}

class GpuGeometry final : public Geometry {
 public:
  explicit GpuGeometry(Device& device) : device_(device) {}

  void resize(Type type, const Pixels& source, Type target_type, const Pixels& target, Interpolation method) override {
    const bool by_area = method == Interpolation::area;
    const i64 covered = (source.rows / target.rows + 2) * (source.columns / target.columns + 2);
    const f64 taps = by_area ? static_cast<f64>(covered) : taps_of(method);
    const Strips strips{target.images, target.rows, target.columns * target.channels,
                        by_area ? cuda::area_strip : cuda::resize_strip, reading(taps, type)};
    launch_strips(device_, graft_cuda_geometry, kernel_name("resize", method), type, strips,
                  cuda::ResizeArguments{.source = source, .target = target, .target_is_f32 = target_type == Type::f32});
  }

  void warp(Type type, const Surface& source, const Mapping& mapping, const Pixels& target,
            Interpolation method) override {
    const bool is_affine = mapping.kind == Mapping::Kind::affine;
    const bool is_small = std::abs(source.pixels.row_stride) < (i64{1} << 30) / source.pixels.rows;
    const Cost cost = reading(taps_of(method) * target.channels, type, is_affine ? 0 : 20);
    launch_strips(
        device_, graft_cuda_geometry, kernel_name("warp", method), type,
        {target.images, target.rows, target.columns, cuda::warp_strip, cost},
        cuda::WarpArguments{
            .source = source, .target = target, .mapping = mapping, .is_affine_and_small = is_affine && is_small});
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_geometry(Device& device) { return std::make_unique<GpuGeometry>(device); }

}  // namespace graft::gpu
