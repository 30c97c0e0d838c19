#include "backend/geometry.h"

#include "cuda/geometry.h"
#include "gpu/strips.h"

GRAFT_CUDA_MODULE(geometry);

namespace graft::gpu {
namespace {

std::string kernel_name(std::string_view routine, Interpolation method) {
  constexpr std::array names{"nearest", "linear", "cubic", "area", "cubic"};
  return text("{}_{}", routine, names[static_cast<int>(method)]);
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
                  cuda::ResizeArguments{.source = source, .target = target, .keys_a = keys_a(method)});
  }

  void warp(const Surface& source, const Mapping& mapping, const Image& target, Interpolation method) override {
    launch_warp({.source = source, .target = target, .mapping = mapping}, method);
  }

  void warp_by(const Surface& source, const WarpMatrices& matrices, const Image& target,
               Interpolation method) override {
    const Buffer mappings = device_.allocate(matrices.count * i64{sizeof(Mapping)});
    device_.launch(device_.kernel(graft_cuda_geometry, "warp_mappings"),
                   {.grid = {ceil_div(matrices.count, cuda::mapping_threads)}, .block = {cuda::mapping_threads}},
                   cuda::MappingArguments{matrices, target, mappings.as<Mapping>()});
    launch_warp(
        {.source = source, .target = target, .mappings = mappings.as<Mapping>(), .mapping_step = matrices.count > 1},
        method);
  }

 private:
  void launch_warp(cuda::WarpArguments arguments, Interpolation method) {
    const Image &source = arguments.source.pixels, &target = arguments.target;
    arguments.is_small = std::abs(source.row_stride) < (i64{1} << 30) / source.rows();
    Cost cost = reading(taps_of(method), i64{taps_of(method)} * target.channels, target.type, cuda::warp_strip);
    cost.f64_operations = arguments.mappings == nullptr && arguments.mapping.kind == Mapping::Kind::affine ? 0 : 20;
    cost.serial.f64_operations = cuda::warp_strip * cost.f64_operations;
    launch_strips(device_, graft_cuda_geometry, kernel_name("warp", method), target.type,
                  {target.count, target.rows(), target.columns(), cuda::warp_strip, cost}, arguments);
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_geometry(Device& device) { return std::make_unique<GpuGeometry>(device); }

}  // namespace graft::gpu
