#include "backend/colour.h"

#include "cpu/colour/rows.h"
#include "cpu/device.h"
#include "cpu/pixel_rows.h"

namespace graft::cpu {
namespace {

class CpuColours final : public Colours {
 public:
  void convert(const Image& source, const Recolouring& how, const Image& target) override {
    for_each_pixel_row(target, [&](i64 image, i32 row) { GRAFT_SIMD(recolour_row)(source, how, target, image, row); });
  }

  void demosaic(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target) override {
    for_each_pixel_row(target, [&](i64 image, i32 row) {
      GRAFT_SIMD(demosaic_row)(source, mosaic, how, target, image, row);
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_colour(Device& /*device*/) { return std::make_unique<CpuColours>(); }

}  // namespace graft::cpu
