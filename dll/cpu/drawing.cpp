#include "backend/drawing.h"

#include "core/parallel.h"
#include "cpu/device.h"

namespace graft::cpu {
namespace {

class CpuDrawing final : public Drawing {
 public:
  // Each thread has rows of its own, since shapes may overlap.
  void draw(const Strokes& strokes) override {
    const i32 rows = strokes.image.rows();
    parallel_for(rows, std::max<i64>(256, ceil_div(rows, thread_count())), [&](i64 top, i64 bottom) {
      for (i64 shape = 0; shape < strokes.count; ++shape) {
        const PixelRange covered = strokes.rows_of(shape);
        const i64 end = std::min<i64>(covered.end(rows), bottom);
        for (i64 row = std::max<i64>(covered.first(rows), top); row < end; ++row)
          strokes.draw_row(shape, static_cast<i32>(row), 0, 1);
      }
    });
  }
};

}  // namespace

std::unique_ptr<Family> make_drawing(Device& /*device*/) { return std::make_unique<CpuDrawing>(); }

}  // namespace graft::cpu
