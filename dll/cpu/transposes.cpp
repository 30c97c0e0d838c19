#include "backend/transposes.h"

#include "core/parallel.h"
#include "cpu/device.h"

namespace graft::cpu {
namespace {

constexpr i64 tile = 32;

// A tile passes through a buffer, so that both arrays are walked along their packed axes.
template <class T>
void copy_tiles(const View& source, const View& destination) {
  const i64 down = ceil_div(source.shape[1], tile);
  const i64 across = ceil_div(source.shape[2], tile);
  parallel_for(source.shape[0] * down * across, 64, [&](i64 begin, i64 end) {
    std::array<std::array<T, tile>, tile> buffer;
    for (i64 index = begin; index < end; ++index) {
      const i64 image = index / (down * across);
      const i64 top = index / across % down * tile;
      const i64 left = index % across * tile;
      const i64 rows = std::min(tile, source.shape[1] - top);
      const i64 columns = std::min(tile, source.shape[2] - left);
      for (i64 column = 0; column < columns; ++column) {
        const T* from = source.as<T>() + image * source.strides[0] + (left + column) * source.strides[2] + top;
        std::copy_n(from, rows, buffer[column].data());
      }
      for (i64 row = 0; row < rows; ++row) {
        T* to = destination.as<T>() + image * destination.strides[0] + (top + row) * destination.strides[1] + left;
        for (i64 column = 0; column < columns; ++column) to[column] = buffer[column][row];
      }
    }
  });
}

class TiledTransposes final : public Transposes {
  bool try_copy(const View& source, const View& destination) override {
    copy(source, destination);
    return true;
  }

 private:
  static void copy(const View& source, const View& destination) {
    switch (size_of(source.type)) {
      case 1: return copy_tiles<u8>(source, destination);
      case 2: return copy_tiles<u16>(source, destination);
      case 4: return copy_tiles<u32>(source, destination);
      case 8: return copy_tiles<u64>(source, destination);
      default: return copy_tiles<std::array<u64, 2>>(source, destination);
    }
  }
};

}  // namespace

std::unique_ptr<Family> make_transposes(Device& /*device*/) { return std::make_unique<TiledTransposes>(); }

}  // namespace graft::cpu
