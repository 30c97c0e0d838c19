#include "backend/histograms.h"

#include "core/text.h"
#include "cuda/histograms.h"
#include "gpu/row_pieces.h"

GRAFT_CUDA_MODULE(histograms);

namespace graft::gpu {
namespace {

class GpuHistograms final : public Histograms {
 public:
  explicit GpuHistograms(Device& device) : device_(device) {}

  void count(const View& rows, const View* edges, const View& counts) override {
    const Kernel kernel = device_.kernel(graft_cuda_histograms, text("histogram_{}", name_of(rows.type)));
    const RowPieces pieces(device_, rows, cuda::histogram_threads);
    cuda::HistogramArguments arguments{.input = rows.data,
                                       .edges = edges ? edges->data : nullptr,
                                       .counts = counts.as<u64>(),
                                       .length = rows.shape[1],
                                       .piece = pieces.length,
                                       .row_pieces = static_cast<u32>(pieces.per_row),
                                       .bins = static_cast<i32>(counts.shape[1])};
    device_.set_bytes(counts.data, 0, counts.bytes());
    // With many bins, each value costs a trip to memory.
    const auto work = static_cast<f64>(pieces.length + cuda::histogram_counters);
    const Cost cost{.operations = 40 * work,
                    .f64_operations = rows.type == Type::f64 ? 8 * work : 0,
                    .bytes = (arguments.bins > cuda::histogram_counters ? 128 : 8) * work};
    device_.in_slices(rows.shape[0] * pieces.per_row, cost, [&](i64 first, i64 count) {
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
