#include "backend/filters.h"

#include "cuda/filters.h"
#include "gpu/boxes.h"

GRAFT_CUDA_MODULE(filters);
GRAFT_CUDA_MODULE(filters_median);

namespace graft::gpu {
namespace {

using cuda::FilterArguments;

static_assert(FilterWindow::longest_short == cuda::filter_part && cuda::line_run <= cuda::filter_part);

constexpr i64 part_loads = 48;  // the rows of a square tile's pixels that one thread reads, at most

// The results that one block makes, what it needs, and roughly what each result costs.
struct Tiling {
  i64 height = cuda::filter_tile, width = cuda::filter_tile;
  i64 threads = cuda::filter_threads;
  i64 shared_words = 0;
  i64 operations = 0;
  i64 loads = part_loads;          // by each thread in each step
  i64 steps = 1, saved_words = 0;  // see cuda::Steps
};

// Of one step of one block. Past a border each pixel's place takes a division, and each load waits for the last.
Cost cost_of(const Tiling& tiling, const Image& in) {
  const f64 results = static_cast<f64>(tiling.height * tiling.width) / static_cast<f64>(tiling.steps);
  const auto pixels = static_cast<f64>(tiling.loads * tiling.threads);
  return {.operations = results * static_cast<f64>(30 + tiling.operations) + 30 * pixels,
          .bytes = results * sizeof(f32),
          .gathers = pixels * share_of_gather(std::abs(in.column_stride) * size_of(in.type)),
          .serial = {.gathers = static_cast<f64>(tiling.loads)}};
}

FilterArguments arguments_of(const FilterPass& pass) {
  FilterArguments arguments{};
  arguments.in = pass.in;
  arguments.out = pass.out;
  arguments.gain_in = pass.gain_in;
  arguments.gain_out = pass.gain_out;
  arguments.channels = pass.in.channels;
  arguments.rows = pass.window.rows;
  arguments.columns = pass.window.columns;
  arguments.top = pass.window.top;
  arguments.left = pass.window.left;
  arguments.border = pass.window.border;
  arguments.fill = static_cast<f32>(pass.window.fill);
  return arguments;
}

// Room for a square tile's pixels, if it takes this many rows of the window at a time.
i64 tile_words(i64 rows) {
  return round_up(cuda::filter_tile + std::min<i64>(rows, cuda::filter_part) - 1, cuda::filter_batch) *
         cuda::filter_pitch;
}

i64 parts_of(const FilterWindow& window, i64 side) {
  return ceil_div(window.rows, side) * ceil_div(window.columns, side);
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
    launch_weighted(pass, combine, upload(weights).as<f32>());
  }

  void weighted_by(const FilterPass& pass, const f32* weights) override {
    launch_weighted(pass, Combine::sum, weights);
  }

  void separable(const FilterPass& pass, std::span<const f32> down, std::span<const f32> across) override {
    FilterArguments arguments = arguments_of(pass);
    std::ranges::copy(down, arguments.column_taps);
    std::ranges::copy(across, arguments.row_taps);
    const FilterWindow& window = pass.window;
    const auto is_dense = [](std::span<const f32> taps) {
      return taps.size() % 2 == 1 && std::ranges::count(taps, 0.0F) == 0;
    };
    launch(kernel(is_dense(down) && is_dense(across) ? "dense_separable" : "separable", Combine::sum), pass, arguments,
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
                  .operations = 40 + pass.window.area() / 16,
                  .loads = cuda::line_tile_width * (pass.window.area() / cuda::filter_threads + 2)};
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
      // Taller strips share the cost of filling the first window among more results; shorter ones give more blocks.
      const bool has_blocks = pass.in.count * pass.in.height * pass.in.width >= device_.properties().multiprocessors
                                                                                    << 17;
      arguments.strip_height = std::max(has_blocks ? 64 : 32, 2 * window.rows);
      const i64 steps = arguments.strip_height + window.rows - 1;
      run(window.area() <= 0xFF     ? "histogram_8"
          : window.area() <= 0xFFFF ? "histogram_16"
                                    : "histogram_32",
          {.height = arguments.strip_height,
           .width = cuda::median_histogram_threads,
           .threads = cuda::median_histogram_threads,
           .operations = (300 + i64{60} * window.columns) * steps / arguments.strip_height,
           .loads = 4 + 2 * window.columns / cuda::median_histogram_threads,
           .steps = steps,
           .saved_words = cuda::histogram_saved_words});
    } else if (const Tiling tiling = sorting_tiling(pass); tiling.operations < bisection_operations(pass)) {
      run("sorting", tiling);
    } else {
      run("bisection", {.shared_words = tile_words(window.rows),
                        .operations = bisection_operations(pass),
                        .loads = part_loads * parts_of(window, cuda::filter_part),
                        .steps = 8 * size_of(pass.in.type),
                        .saved_words = cuda::filter_run});
    }
  }

  void bilateral(const FilterPass& pass, std::span<const f32> nearness, f32 range_scale) override {
    const Buffer uploaded = upload(nearness);
    FilterArguments arguments = arguments_of(pass);
    arguments.weights = uploaded.as<f32>();
    arguments.range_scale = range_scale;
    arguments.channels = 1;  // of the grid: each block takes them all
    const i64 channels = pass.in.channels;
    launch(device_.kernel(graft_cuda_filters, "bilateral_" + std::to_string(channels)), pass, arguments,
           {.height = cuda::bilateral_tile,
            .width = cuda::bilateral_tile,
            .shared_words = channels * cuda::bilateral_pitch * cuda::bilateral_pitch,
            .operations = (8 + 4 * channels) * pass.window.area(),
            .loads = channels * cuda::filter_batch,
            .steps = parts_of(pass.window, cuda::bilateral_part),
            .saved_words = (channels + 1) * cuda::bilateral_run});
  }

 private:
  Kernel kernel(const std::string& method, Combine combine) {
    return device_.kernel(graft_cuda_filters, method + (combine == Combine::sum ? "_sum" : "_minimum"));
  }

  void launch_weighted(const FilterPass& pass, Combine combine, const f32* weights) {
    FilterArguments arguments = arguments_of(pass);
    arguments.weights = weights;
    const FilterWindow& window = pass.window;
    launch(kernel("weighted", combine), pass, arguments,
           {.shared_words = tile_words(window.rows == 1 ? window.columns : window.rows),
            .operations = 3 * window.area(),
            .steps = parts_of(window, cuda::filter_part),
            .saved_words = cuda::filter_run});
  }

  Buffer upload(std::span<const f32> weights) {
    const HostView bytes = HostView::of_bytes(weights.data(), static_cast<i64>(weights.size_bytes()));
    Buffer buffer = device_.allocate(bytes.bytes());
    device_.upload(buffer.data(), bytes);
    return buffer;
  }

  // Covers the tiles with boxes that are within the time for one launch. Where that would leave too few blocks to keep
  // the GPU busy, a box takes several launches, each with some of the steps.
  void launch(Kernel kernel, const FilterPass& pass, FilterArguments arguments, const Tiling& tiling) {
    const Extent all{ceil_div(pass.in.width, tiling.width) * arguments.channels,
                     ceil_div(pass.in.height, tiling.height), pass.in.count};
    const Cost step = cost_of(tiling, pass.in);
    const i64 block_steps = device_.items_per_launch(step);
    const i64 multiprocessors = device_.properties().multiprocessors;
    const i64 busy = std::clamp(block_steps, multiprocessors, 4 * multiprocessors);  // fewer end no sooner
    const Extent box = box_of(all, std::max(block_steps / tiling.steps, busy));
    const i64 steps = std::clamp<i64>(block_steps / std::max(blocks_in(box), busy), 1, tiling.steps);
    const Buffer saved = device_.allocate(
        steps == tiling.steps ? 0 : blocks_in(box) * tiling.threads * tiling.saved_words * i64{sizeof(u32)});

    for_each_box(all, box, [&](const Extent& origin, const Extent& grid) {
      std::ranges::copy(std::array{origin.x, origin.y, origin.z}, arguments.first_block);
      for (i64 first = 0; first < tiling.steps; first += steps) {
        arguments.steps = {saved.as<u32>(), static_cast<i32>(first),
                           static_cast<i32>(std::min(first + steps, tiling.steps)), static_cast<i32>(tiling.steps),
                           static_cast<i32>(tiling.saved_words)};
        device_.launch(kernel, {grid, {tiling.threads}, tiling.shared_words * i64{sizeof(f32)}}, arguments);
        device_.end_slice(std::max(blocks_in(grid), multiprocessors) * steps, step);
      }
    });
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_filters(Device& device) { return std::make_unique<GpuFilters>(device); }

}  // namespace graft::gpu
