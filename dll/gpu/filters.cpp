#include "backend/filters.h"

#include "cuda/filters.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(filters);
GRAFT_CUDA_MODULE(filters_median);

namespace graft::gpu {
namespace {

using cuda::FilterArguments;

static_assert(FilterWindow::longest_short == cuda::filter_part && cuda::line_run <= cuda::filter_part);

// The results that one block makes, what it needs, and roughly what each result costs.
struct Tiling {
  i64 height = cuda::filter_tile, width = cuda::filter_tile;
  i64 threads = cuda::filter_threads;
  i64 shared_words = 0;
  i64 operations = 0;
};

cuda::FilterImage image_of(const ImageView& view, f32 gain) {
  const i64 size = size_of(view.type);
  const cuda::Pixel type = size == 1                ? cuda::Pixel::u8
                           : view.type == Type::u16 ? cuda::Pixel::u16
                           : view.type == Type::i16 ? cuda::Pixel::i16
                                                    : cuda::Pixel::f32;
  const Dims& strides = view.strides;
  return {view.as<u8>(), strides[0] * size, strides[1] * size, strides[2] * size, strides[3] * size, type, gain};
}

FilterArguments arguments_of(const FilterPass& pass) {
  FilterArguments arguments{};
  arguments.in = image_of(pass.in, pass.gain_in);
  arguments.out = image_of(pass.out, pass.gain_out);
  arguments.height = pass.in.height();
  arguments.width = pass.in.width();
  arguments.channels = static_cast<i32>(pass.in.channels());
  arguments.rows = pass.window.rows;
  arguments.columns = pass.window.columns;
  arguments.top = pass.window.top;
  arguments.left = pass.window.left;
  arguments.border = pass.window.border;
  arguments.fill = pass.window.fill;
  return arguments;
}

// Room for a square tile's pixels, if it takes this many rows of the window at a time.
i64 tile_words(i64 rows) {
  return round_up(cuda::filter_tile + std::min<i64>(rows, cuda::filter_part) - 1, cuda::filter_batch) *
         cuda::filter_pitch;
}

i64 bisection_operations(const FilterPass& pass) { return 20 * size_of(pass.in.type) * pass.window.area(); }

// The larger the window, the fewer results share the sort of a tile.
Tiling sorting_tiling(const FilterPass& pass) {
  Tiling tiling{.height = cuda::filter_tile + 1 - pass.window.rows,
                .width = cuda::filter_tile + 1 - pass.window.columns};
  const i64 per_tile = i64{cuda::filter_tile} * cuda::filter_tile * (400 + 80 * size_of(pass.in.type));
  tiling.operations = std::min(tiling.height, tiling.width) < 1 ? std::numeric_limits<i64>::max()
                                                                : 1000 + per_tile / (tiling.height * tiling.width);
  return tiling;
}

class GpuFilters final : public Filters {
 public:
  explicit GpuFilters(Device& device) : device_(device) {}

  void weighted(const FilterPass& pass, Combine combine, std::span<const f32> weights) override {
    const Buffer uploaded = upload(weights);
    FilterArguments arguments = arguments_of(pass);
    arguments.weights = uploaded.as<f32>();
    const FilterWindow& window = pass.window;
    launch(
        kernel("weighted", combine), pass, arguments,
        {.shared_words = tile_words(window.rows == 1 ? window.columns : window.rows), .operations = 3 * window.area()});
  }

  void separable(const FilterPass& pass, std::span<const f32> down, std::span<const f32> across) override {
    FilterArguments arguments = arguments_of(pass);
    std::ranges::copy(down, arguments.column_taps);
    std::ranges::copy(across, arguments.row_taps);
    const FilterWindow& window = pass.window;
    launch(kernel("separable", Combine::sum), pass, arguments,
           {.shared_words = tile_words(window.rows), .operations = i64{3} * (window.rows + window.columns)});
  }

  void rectangle(const FilterPass& pass, Combine combine) override {
    if (pass.window.is_short()) {
      launch(kernel("rectangle", combine), pass, arguments_of(pass),
             {.shared_words = tile_words(pass.window.rows), .operations = 40});
      return;
    }
    Tiling tiling{.height = cuda::line_tile_length,
                  .width = cuda::line_tile_width,
                  .shared_words = i64{cuda::filter_threads} * (cuda::line_tile_width + 1),
                  .operations = 40 + pass.window.area() / 16};
    if (pass.window.rows == 1) std::swap(tiling.height, tiling.width);
    launch(kernel("line", combine), pass, arguments_of(pass), tiling);
  }

  void median(const FilterPass& pass) override {
    const FilterWindow& window = pass.window;
    FilterArguments arguments = arguments_of(pass);
    const auto run = [&](const std::string& method, const Tiling& tiling) {
      launch(device_.kernel(graft_cuda_filters_median, "median_" + method), pass, arguments, tiling);
    };
    if (window.rows == window.columns && (window.rows == 3 || window.rows == 5 || window.rows == 7)) {
      run(std::to_string(window.rows), {.operations = 8 * window.area()});
    } else if (size_of(pass.in.type) == 1) {
      // Taller strips spread the cost of filling the first window; shorter ones give more blocks.
      arguments.strip_height = std::max(32, 2 * window.rows);
      run(window.area() <= 0xFFFF ? "histogram_16" : "histogram_32", {.height = arguments.strip_height,
                                                                      .width = cuda::histogram_threads,
                                                                      .threads = cuda::histogram_threads,
                                                                      .operations = 300 + i64{60} * window.columns});
    } else if (const Tiling tiling = sorting_tiling(pass); tiling.operations < bisection_operations(pass)) {
      run("sorting", tiling);
    } else {
      run("bisection", {.shared_words = tile_words(window.rows), .operations = bisection_operations(pass)});
    }
  }

  void bilateral(const FilterPass& pass, std::span<const f32> nearness, f32 range_scale) override {
    const Buffer uploaded = upload(nearness);
    FilterArguments arguments = arguments_of(pass);
    arguments.weights = uploaded.as<f32>();
    arguments.range_scale = range_scale;
    arguments.channels = 1;  // of the grid: each block takes them all
    const i64 channels = pass.in.channels();
    launch(device_.kernel(graft_cuda_filters, "bilateral_" + std::to_string(channels)), pass, arguments,
           {.height = cuda::bilateral_tile,
            .width = cuda::bilateral_tile,
            .shared_words = channels * cuda::bilateral_pitch * cuda::bilateral_pitch,
            .operations = (8 + 4 * channels) * pass.window.area()});
  }

 private:
  Kernel kernel(const std::string& method, Combine combine) {
    return device_.kernel(graft_cuda_filters, method + (combine == Combine::sum ? "_sum" : "_minimum"));
  }

  Buffer upload(std::span<const f32> weights) {
    const HostView bytes = HostView::of_bytes(weights.data(), static_cast<i64>(weights.size_bytes()));
    Buffer buffer = device_.allocate(bytes.bytes());
    device_.upload(buffer.data(), bytes);
    return buffer;
  }

  // Covers the tiles with boxes that are within the grid's limits and the time for one launch.
  void launch(Kernel kernel, const FilterPass& pass, FilterArguments arguments, const Tiling& tiling) {
    const Extent all{ceil_div(pass.in.width(), tiling.width) * arguments.channels,
                     ceil_div(pass.in.height(), tiling.height), pass.in.count()};
    const auto results = static_cast<f64>(tiling.height * tiling.width);
    const Cost cost{.operations = results * static_cast<f64>(30 + tiling.operations),
                    .bytes = results * 2 * sizeof(f32)};
    const i64 most =
        std::max(device_.items_per_launch(cost), device_.properties().multiprocessors);  // fewer end no sooner
    Extent box{std::min(all.x, most)};
    box.y = std::min({all.y, most / box.x, max_grid_yz});
    box.z = std::min({all.z, most / (box.x * box.y), max_grid_yz});

    auto& [x, y, z] = arguments.first_block;
    for (z = 0; z < all.z; z += box.z) {
      for (y = 0; y < all.y; y += box.y) {
        for (x = 0; x < all.x; x += box.x) {
          const Extent grid{std::min(box.x, all.x - x), std::min(box.y, all.y - y), std::min(box.z, all.z - z)};
          device_.launch(kernel, {grid, {tiling.threads}, tiling.shared_words * i64{sizeof(f32)}}, arguments);
          device_.end_slice(grid.x * grid.y * grid.z, cost);
        }
      }
    }
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_filters(Device& device) { return std::make_unique<GpuFilters>(device); }

}  // namespace graft::gpu
