#include "backend/colour.h"

#include "cpu/device.h"
#include "cpu/pixel_rows.h"

namespace graft::cpu {
namespace {

// The arguments of these two are copies, so that stores to u8 pixels cannot alias them.
template <class T>
void convert_row(Recolouring how, const T* in, i32 columns, T* out) {
  for (i32 column = 0; column < columns; ++column, in += how.source_channels, out += how.target_channels) {
    Rgba<T>::read(how, in).write(how, out);
  }
}

template <class T>
void demosaic_row(Image source, Mosaic mosaic, Recolouring how, i64 image, i32 row, T* out) {
  const auto line = [&](i32 step) { return source.row<T>(image, BayerTriple::mirrored(row + step, source.rows())); };
  const std::array lines{line(-1), line(0), line(1)};
  for (i32 column = 0; column < source.columns(); ++column, out += how.target_channels) {
    const auto triple = [&](int k) { return BayerTriple::read(lines[k], column, source.columns()); };
    demosaic_pixel<T>(mosaic, how.opaque, row, column, triple(0), triple(1), triple(2)).write(how, out);
  }
}

class CpuColours final : public Colours {
 public:
  void convert(const Image& source, const Recolouring& how, const Image& target) override {
    with_pixel_type(source.type, [&]<class T>(T) {
      for_each_pixel_row(target, [&](i64 image, i32 row) {
        convert_row(how, source.row<T>(image, row), source.columns(), target.row<T>(image, row));
      });
    });
  }

  void demosaic(const Image& source, Mosaic mosaic, const Recolouring& how, const Image& target) override {
    with_pixel_type(source.type, [&]<class T>(T) {
      for_each_pixel_row(target, [&](i64 image, i32 row) {
        demosaic_row(source, mosaic, how, image, row, target.row<T>(image, row));
      });
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_colour(Device& /*device*/) { return std::make_unique<CpuColours>(); }

}  // namespace graft::cpu
