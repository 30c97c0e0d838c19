#include <vector>

#include "cpu/device.h"
#include "cpu/geometry/resampling.h"

namespace graft::cpu {
namespace {

class CpuGeometry final : public Geometry {
 public:
  void resize(const Image& source, const Image& target, Interpolation method) override {
    resize_image(source, target, method);
  }

  void warp(const Surface& source, const Mapping& mapping, const Image& target, Interpolation method) override {
    warp_image(source, {&mapping, 1}, target, method);
  }

  void warp_by(const Surface& source, const WarpMatrices& matrices, const Image& target,
               Interpolation method) override {
    std::vector<Mapping> mappings(matrices.count);
    for (i64 index = 0; index < matrices.count; ++index) mappings[index] = matrices.mapping(index, target);
    warp_image(source, mappings, target, method);
  }
};

}  // namespace

std::unique_ptr<Family> make_geometry(Device& /*device*/) { return std::make_unique<CpuGeometry>(); }

}  // namespace graft::cpu
