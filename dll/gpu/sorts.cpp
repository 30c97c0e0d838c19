#include "backend/sorts.h"

#include <bit>

#include "core/text.h"
#include "cuda/sorts.h"
#include "gpu/row_pieces.h"

GRAFT_CUDA_MODULE(sorts);
GRAFT_CUDA_MODULE(sorts_selection);

namespace graft::gpu {
namespace {

cuda::SortOrder order_of(Type type, bool descending) {
  return {.flip = is_real(type) ? u64{descending} << 63 : integer_key_flip(type, descending), .is_real = is_real(type)};
}

// One sort of the rows, which gives either their values or their indices.
class Sorting {
 public:
  Sorting(Device& device, const View& rows, bool descending, std::byte* values, i64* indices)
      : device_(device),
        rows_(rows),
        width_(size_of(rows.type)),
        values_(values),
        indices_(indices),
        order_(order_of(rows.type, descending)) {}

  void run() const {
    if (rows_.shape[1] <= cuda::short_sort_length) {
      sort_short_rows();
    } else {
      sort_long_rows();
    }
  }

 private:
  Kernel kernel(std::string_view name) const {
    return device_.kernel(graft_cuda_sorts, text("{}_u{}", name, 8 * width_));
  }

  void sort_short_rows() const {
    const auto length = static_cast<i32>(rows_.shape[1]);
    const auto padded_bits = static_cast<i32>(std::bit_width(static_cast<u32>(length - 1)));
    const i64 blocks = ceil_div(rows_.shape[0], cuda::short_sort_length >> padded_bits);
    device_.in_slices(blocks, {.operations = 1000.0 * cuda::short_sort_length}, [&](i64 first, i64 count) {
      device_.launch(
          kernel("sort_short"), {{count}, {cuda::short_sort_threads}},
          cuda::ShortSortArguments{rows_.data, values_, indices_, order_, first, rows_.shape[0], length, padded_bits});
    });
  }

  void count_digits(u64* counts) const {
    const auto width = static_cast<f64>(width_);
    const RowPieces pieces(device_, rows_, cuda::sort_count_threads, {.operations = 25 * width, .bytes = width});
    device_.in_slices(rows_.shape[0] * pieces.per_row, pieces.cost, [&](i64 first, i64 count) {
      device_.launch(
          kernel("sort_count"), {{count}, {cuda::sort_count_threads}},
          cuda::SortCountArguments{rows_.data, counts, order_, rows_.shape[1], pieces.length, first, pieces.per_row});
    });
  }

  void sort_long_rows() const {
    const i64 passes = width_, tile = cuda::sort_threads * cuda::sort_items(width_, indices_ != nullptr);
    const i64 row_tiles = ceil_div(rows_.shape[1], tile), tiles = rows_.shape[0] * row_tiles;
    const i64 count_words = rows_.shape[0] * passes * cuda::sort_digits, progress_words = tiles * cuda::sort_digits;
    const i64 state_bytes = (count_words + progress_words + passes) * i64{sizeof(u64)};
    const Buffer state = device_.allocate(state_bytes);
    u64* const counts = state.as<u64>();
    auto* const tickets = reinterpret_cast<u32*>(counts + count_words + progress_words);

    // Passes write to two places in turn, and the last to the second. An argsort's last pass writes no values and wide
    // indices, so until then the result has room for every other pass's narrow ones.
    const Buffer spare_values = device_.allocate(passes > 1 ? rows_.bytes() : 0);
    const Buffer more_values = device_.allocate(indices_ && passes > 2 ? rows_.bytes() : 0);
    const Buffer spare_indices = device_.allocate(indices_ && passes > 1 ? rows_.size() * i64{sizeof(u32)} : 0);
    void* const values[] = {spare_values.data(), indices_ ? more_values.data() : values_};
    void* const indices[] = {spare_indices.data(), indices_};

    device_.set_bytes(state.data(), 0, state_bytes);
    count_digits(counts);
    const Kernel pass_kernel = kernel(indices_ ? "argsort_pass" : "sort_pass");
    cuda::SortPassArguments arguments{.input = rows_.data,
                                      .counts = counts,
                                      .progress = counts + count_words,
                                      .order = order_,
                                      .length = rows_.shape[1],
                                      .row_tiles = static_cast<u32>(row_tiles)};
    const Cost cost{.operations = 300.0 * static_cast<f64>(tile),
                    .bytes = 32.0 * static_cast<f64>(tile),
                    .gathers = 4 * cuda::sort_digits};  // Each digit's run goes to a place of its own.
    for (; arguments.pass < passes; ++arguments.pass) {
      const i64 place = (passes - arguments.pass) % 2;
      arguments.values = values[place];
      arguments.indices = indices[place];
      arguments.ticket = tickets + arguments.pass;
      device_.in_slices(tiles, cost, [&](i64, i64 count) {
        device_.launch(pass_kernel, {{count}, {cuda::sort_threads}}, arguments);
      });
      arguments.input = arguments.values;
      arguments.input_indices = static_cast<const u32*>(arguments.indices);
    }
  }

  Device& device_;
  const View& rows_;
  i64 width_;
  std::byte* values_;
  i64* indices_;
  cuda::SortOrder order_;
};

class GpuSorts final : public Sorts {
 public:
  explicit GpuSorts(Device& device) : device_(device) {}

  void sort(const View& rows, bool descending, const View& values) override {
    Sorting(device_, rows, descending, values.data, nullptr).run();
  }

  void argsort(const View& rows, bool descending, const View& indices) override {
    Sorting(device_, rows, descending, nullptr, indices.as<i64>()).run();
  }

  void select(const View& rows, std::span<const i64> ranks, const View& picked) override {
    const auto passes = static_cast<i32>(size_of(rows.type));
    const Kernel kernel = device_.kernel(graft_cuda_sorts_selection, text("select_u{}", 8 * passes));
    const RowPieces pieces(device_, rows, cuda::sort_threads,
                           {.operations = 40.0 * passes, .bytes = 1.0 * passes * passes});
    cuda::SelectionArguments arguments{.input = rows.data,
                                       .order = order_of(rows.type, false),
                                       .length = rows.shape[1],
                                       .piece = pieces.length,
                                       .row_pieces = static_cast<u32>(pieces.per_row),
                                       .rank_count = static_cast<i32>(ranks.size())};
    std::ranges::copy(ranks, arguments.ranks);
    const i64 jobs = rows.shape[0] * arguments.rank_count, count_words = jobs * passes * cuda::sort_digits;
    const auto launch = [&](i32 end_pass) {
      arguments.end_pass = end_pass;
      device_.in_slices(jobs * arguments.row_pieces, pieces.cost, [&](i64 first, i64 count) {
        arguments.first_block = first;
        device_.launch(kernel, {{count}, {cuda::sort_threads}}, arguments);
      });
    };
    Buffer state;
    if (pieces.per_row > 1) {
      state = device_.allocate(count_words * i64{sizeof(u64)} + jobs * i64{sizeof(cuda::SelectionNotes)});
      device_.set_bytes(state.data(), 0, state.bytes());
      arguments.counts = state.as<u64>();
      arguments.notes = reinterpret_cast<cuda::SelectionNotes*>(arguments.counts + count_words);
      for (; arguments.first_pass < passes; ++arguments.first_pass) launch(arguments.first_pass + 1);
      arguments.row_pieces = 1;
    }
    arguments.picked = picked.data;
    launch(passes);
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_sorts(Device& device) { return std::make_unique<GpuSorts>(device); }

}  // namespace graft::gpu
