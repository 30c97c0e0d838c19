#include "backend/histograms.h"

#include <bit>

#include "core/text.h"
#include "cuda/histograms.h"
#include "gpu/row_pieces.h"

GRAFT_CUDA_MODULE(histograms);

namespace graft::gpu {
namespace {

// Uneven edges are searched. With few bins they stay in the cache; with many, each step and each count may miss it.
Cost cost_of_value(Type type, i64 bins) {
  const f64 steps = type == Type::u8 ? 0 : static_cast<f64>(std::bit_width(static_cast<u64>(bins)));
  return {.operations = 40 + 8 * steps,
          .f64_operations = type == Type::f64 ? 8 + steps : 0,
          .bytes = 8,
          .gathers = bins > cuda::histogram_counters ? steps + 1 : steps / 8};
}

class GpuHistograms final : public Histograms {
 public:
  explicit GpuHistograms(Device& device) : device_(device) {}

  void count(const View& rows, const View* edges, const View& counts) override {
    const Kernel kernel = device_.kernel(graft_cuda_histograms, text("histogram_{}", name_of(rows.type)));
    const RowPieces pieces(device_, rows, cuda::histogram_threads, cost_of_value(rows.type, counts.shape[1]));
    cuda::HistogramArguments arguments{.input = rows.data,
                                       .edges = edges ? edges->data : nullptr,
                                       .counts = counts.as<u64>(),
                                       .length = rows.shape[1],
                                       .piece = pieces.length,
                                       .row_pieces = static_cast<u32>(pieces.per_row),
                                       .bins = static_cast<i32>(counts.shape[1])};
    device_.set_bytes(counts.data, 0, counts.bytes());
    device_.in_slices(rows.shape[0] * pieces.per_row, pieces.cost, [&](i64 first, i64 count) {
      arguments.first_block = first;
      device_.launch(kernel, {{count}, {cuda::histogram_threads}}, arguments);
    });
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_histograms(Device& device) { return std::make_unique<GpuHistograms>(device); }

}  // namespace graft::gpu
