#include "backend/scans.h"

#include <bit>

#include "core/text.h"
#include "cuda/scans.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(scans);

namespace graft::gpu {
namespace {

static_assert(Scans::mask_tile == cuda::mask_tile);

class GpuScans final : public Scans {
 public:
  explicit GpuScans(Device& device) : device_(device) {}

  void cumulative_sum(const View& input, const View& output) override {
    constexpr i64 shortest_row = 48;  // a warp takes a row, so shorter ones are better as columns
    if (input.shape[2] == 1 && input.shape[1] >= shortest_row) {
      sum_rows(input, output);
    } else {
      sum_columns(input, output);
    }
  }

  void count_mask(const View& mask, const View& counts) override { over_mask("count_mask", mask, counts, nullptr, 0); }

  void list_mask(const View& mask, const View& totals, const View& positions) override {
    over_mask("list_mask", mask, totals, positions.as<i64>(), positions.size());
  }

 private:
  Kernel kernel_for(std::string_view layout, Type type) {
    return device_.kernel(graft_cuda_scans, text("scan_{}_{}", layout, name_of(is_real(type) ? type : Type::u64)));
  }

  void sum_rows(const View& input, const View& output) {
    const i64 rows = input.shape[0], length = input.shape[1], size = size_of(input.type);
    const i64 runs = ceil_div(length * size, cuda::scan_thread_bytes);
    const i64 threads = std::min<i64>(round_up(runs, 32), cuda::scan_threads), row_tiles = ceil_div(runs, threads);
    cuda::ScanRowsArguments arguments{
        .input = input.data, .output = output.data, .length = length, .row_tiles = static_cast<u32>(row_tiles)};
    Buffer tree;
    if (row_tiles > 1) {
      for (u32 nodes = arguments.row_tiles; nodes > 0; nodes >>= cuda::scan_tree_bits) arguments.row_nodes += nodes;
      const i64 bytes = (1 + rows * arguments.row_nodes) * i64{sizeof(cuda::ScanNode)};
      tree = device_.allocate(bytes);
      device_.set_bytes(tree.data(), 0, bytes);
      arguments.ticket = tree.as<u64>();
      arguments.tree = tree.as<cuda::ScanNode>() + 1;
    }
    const Kernel kernel = kernel_for("rows", input.type);
    const auto tile_bytes = static_cast<f64>(threads * cuda::scan_thread_bytes);
    device_.in_slices(
        rows * row_tiles, {.f64_operations = tile_bytes, .bytes = 2 * tile_bytes}, [&](i64 first, i64 count) {
          arguments.first_tile = first;
          device_.launch(kernel, {{count}, {threads}, threads * (cuda::scan_thread_bytes + size)}, arguments);
        });
  }

  void sum_columns(const View& input, const View& output) {
    const i64 length = input.shape[1], inner = input.shape[2], columns = input.shape[0] * inner;
    const auto runs = static_cast<u64>(ceil_div(length, cuda::scan_column_items));
    const i64 down = std::min<i64>(static_cast<i64>(std::bit_floor(runs)), cuda::scan_column_threads / 32);
    const i64 across = cuda::scan_column_threads / down;
    const Kernel kernel = kernel_for("columns", input.type);
    const auto values = static_cast<f64>(across * length);
    // In each round a thread waits for its loads, and then adds its own values twice and every thread's total once.
    const auto rounds = static_cast<f64>(ceil_div(length, down * cuda::scan_column_items));
    const f64 additions = rounds * static_cast<f64>(down + 2 * cuda::scan_column_items);
    const Cost cost{.f64_operations = 8 * values,
                    .bytes = 16 * values,
                    .serial = {.f64_operations = additions, .gathers = rounds},
                    .threads = cuda::scan_column_threads};
    device_.in_slices(ceil_div(columns, across), cost, [&](i64 first, i64 count) {
      device_.launch(kernel, {{count}, {across, down}},
                     cuda::ScanColumnsArguments{input.data, output.data, length, inner, first * across, columns});
    });
  }

  void over_mask(std::string_view name, const View& mask, const View& counts, i64* positions, i64 capacity) {
    const Kernel kernel = device_.kernel(graft_cuda_scans, name);
    device_.in_slices(counts.size(), {.bytes = 9 * mask_tile}, [&](i64 first, i64 count) {
      device_.launch(kernel, {{count}, {cuda::mask_threads}},
                     cuda::MaskArguments{mask.as<u8>(), counts.as<i64>(), positions, capacity, mask.size(), first});
    });
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_scans(Device& device) { return std::make_unique<GpuScans>(device); }

}  // namespace graft::gpu
