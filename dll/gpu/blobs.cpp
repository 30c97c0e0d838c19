#include "backend/blobs.h"

#include "cuda/blobs.h"
#include "cuda/blobs_label.h"
#include "gpu/strips.h"

GRAFT_CUDA_MODULE(blobs);
GRAFT_CUDA_MODULE(blobs_label);

namespace graft::gpu {
namespace {

class GpuBlobs final : public Blobs {
 public:
  explicit GpuBlobs(Device& device) : device_(device) {}

  void label(const Image& mask, Adjacency adjacency, const Image& labels, u32* count) override {
    const i64 rows = mask.count * mask.rows();
    const i64 row_words = ceil_div(mask.columns(), cuda::label_word_bits);
    const i64 words = rows * row_words;
    const i64 groups = ceil_div(words, cuda::label_threads);
    const i64 most_runs = std::min<i64>(cuda::label_word_runs, ceil_div(mask.columns(), 2));
    const Buffer scratch = device_.allocate(((2 + most_runs) * words + groups) * size_of(Type::u32));
    u32* const bits = scratch.as<u32>();
    cuda::LabelArguments arguments{.mask = mask,
                                   .labels = labels,
                                   .bits = bits,
                                   .roots = bits + words,
                                   .parents = bits + 2 * words,
                                   .totals = bits + (2 + most_runs) * words,
                                   .count = count,
                                   .row_words = static_cast<u32>(row_words),
                                   .words = static_cast<u32>(words),
                                   .groups = static_cast<u32>(groups),
                                   .connectivity = static_cast<u32>(adjacency.connectivity),
                                   .depth = static_cast<u32>(adjacency.depth)};
    const auto run = [&](std::string_view name, i64 blocks) {
      constexpr f64 pixels = cuda::label_threads * cuda::label_word_bits;
      device_.in_slices(blocks, {.operations = 100 * pixels, .bytes = 8 * pixels, .gathers = 2 * pixels},
                        [&](i64 first, i64 slice) {
                          arguments.first_block = static_cast<u32>(first);
                          device_.launch(device_.kernel(graft_cuda_blobs_label, name),
                                         {.grid = {slice}, .block = {cuda::label_threads}}, arguments);
                        });
    };
    run("label_tiles", ceil_div(rows, cuda::label_tile_rows) * ceil_div(row_words, cuda::label_tile_words));
    run("label_seams", groups);
    if (adjacency.depth > 1) run("label_planes", groups);
    run("label_roots", groups);
    run("label_totals", 1);
    run("label_pixels", groups);
  }

  void measure(const Image& labels, const Image& grey, i64 count, f64* table) override {
    const i64 sum_bytes = count * static_cast<i64>(sizeof(cuda::BlobSums));
    const Buffer scratch = device_.allocate(sum_bytes + count * size_of(Type::i32));
    device_.set_bytes(scratch.data(), 0, sum_bytes);
    cuda::BlobArguments arguments{
        .labels = labels, .grey = grey, .sums = scratch.as<cuda::BlobSums>(), .table = table, .count = count};
    const bool has_reals = grey.data != nullptr && is_real(grey.type);
    const auto gather = [&] {
      // At worst, every pixel begins a new blob and so sends its own atomics.
      const Cost pixel{
          .operations = 50, .f64_operations = grey.type == Type::f64 ? 8.0 : 0, .bytes = 12, .gathers = 11};
      launch_strips(device_, graft_cuda_blobs, "blobs_gather", has_reals ? grey.type : Type::i32,
                    {labels.count, labels.rows(), labels.columns(), cuda::blob_strip, pixel}, arguments);
    };
    const auto for_each_blob = [&](std::string_view name) {
      device_.launch(device_.kernel(graft_cuda_blobs, name),
                     {.grid = {ceil_div(count, cuda::blob_threads)}, .block = {cuda::blob_threads}}, arguments);
    };
    gather();
    if (has_reals) {
      arguments.shifts = reinterpret_cast<i32*>(scratch.data() + sum_bytes);
      for_each_blob("blobs_rescale");
      gather();
    }
    for_each_blob("blobs_table");
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_blobs(Device& device) { return std::make_unique<GpuBlobs>(device); }

}  // namespace graft::gpu
