#include "backend/transposes.h"

#include "core/text.h"
#include "cuda/transposes.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(transposes);

namespace graft::gpu {
namespace {

class TiledTransposes final : public Transposes {
 public:
  explicit TiledTransposes(Device& device) : device_(device) {}

  bool try_copy(const View& source, const View& destination) override {
    cuda::Transpose job{source.data,       destination.data,  source.shape[1],        source.shape[2],
                        source.strides[0], source.strides[2], destination.strides[0], destination.strides[1]};
    const i64 size = size_of(source.type);
    const i64 addresses = reinterpret_cast<i64>(source.data) | reinterpret_cast<i64>(destination.data);
    const i64 distances = job.rows | job.columns | job.source_image_stride | job.source_column_stride |
                          job.destination_image_stride | job.destination_row_stride;
    if ((addresses | distances * size) % 4 != 0) return false;
    Kernel kernel = device_.kernel(graft_cuda_transposes, text("transpose_{}", size));

    const i64 tile = cuda::transpose_tile(size);
    job.tiles_down = static_cast<u32>(ceil_div(job.rows, tile));
    job.tiles_across = static_cast<u32>(ceil_div(job.columns, tile));
    const i64 tiles = source.shape[0] * job.tiles_down * job.tiles_across;
    device_.in_slices(tiles, {.bytes = static_cast<f64>(2 * tile * tile * size)}, [&](i64 first, i64 count) {
      job.first_tile = first;
      device_.launch(kernel, {{count}, {cuda::transpose_threads}}, job);
    });
    return true;
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_transposes(Device& device) { return std::make_unique<TiledTransposes>(device); }

}  // namespace graft::gpu
