#include "backend/drawing.h"

#include "cuda/drawing.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(drawing);

namespace graft::gpu {
namespace {

class GpuDrawing final : public Drawing {
 public:
  explicit GpuDrawing(Device& device) : device_(device) {}

  void draw(const Strokes& strokes) override {
    // A few shapes get a warp for each row, and many share about as many warps.
    const Image& image = strokes.image;
    const i64 warps = std::clamp<i64>(std::max(ceil_div(1 << 15, strokes.count), image.height / 256), 1, image.height);
    // At worst a shape covers the image, and each row crosses a polygon's sides a few times.
    const auto rows = static_cast<f64>(ceil_div(image.height, warps));
    const f64 bytes = rows * static_cast<f64>(image.width * image.channels * strokes.element_bytes);
    const f64 arithmetic = rows * 64 * strokes.corners;
    const Cost warp{.operations = 8 * bytes,
                    .f64_operations = 32 * arithmetic,
                    .bytes = bytes,
                    .serial = {.operations = bytes / 4, .f64_operations = arithmetic},
                    .threads = 32};
    constexpr i64 block_warps = cuda::drawing_threads / 32;
    const Kernel kernel = device_.kernel(graft_cuda_drawing, "draw_strokes");
    device_.in_slices(ceil_div(strokes.count * warps, block_warps), warp.times(block_warps), [&](i64 first, i64 count) {
      device_.launch(kernel, {{count}, {cuda::drawing_threads}}, cuda::DrawingArguments{strokes, first, warps});
    });
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_drawing(Device& device) { return std::make_unique<GpuDrawing>(device); }

}  // namespace graft::gpu
