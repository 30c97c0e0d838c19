#include "backend/segments.h"

#include <bit>
#include <utility>

#include "core/text.h"
#include "cuda/segments.h"
#include "gpu/device.h"

GRAFT_CUDA_MODULE(segments);

namespace graft::gpu {
namespace {

// Flags that start at 0, through which each launch tells the next whether work is left.
class Gates {
 public:
  Gates(Device& device, i64 count) : flags_(device.allocate(count * size_of(Type::i32))), next_(flags_.as<i32>()) {
    device.set_bytes(flags_.data(), 0, count * size_of(Type::i32));
  }

  i32* take() { return next_++; }

 private:
  Buffer flags_;
  i32* next_;
};

class GpuSegments final : public Segments {
 public:
  explicit GpuSegments(Device& device) : device_(device) {}

  void nearest(const View& costs, f64 weight, bool is_binary, const View& results, i32* sources) override {
    const Dims& shape = costs.shape;
    const Buffer coarse = integers(shape.with(1, ceil_div(shape[1], NearestLevel::radix)).product());
    NearestLevel level{costs.data,
                       results.data,
                       sources,
                       coarse.as<i32>(),
                       weight,
                       static_cast<i32>(shape[1]),
                       static_cast<i32>(shape[2]),
                       NearestLevel::first_stride(shape[1]),
                       0};
    const bool fills_warps = shape[1] >= 16 && shape[1] <= std::min<i64>(64 * shape[0], 1 << 15);
    if (is_binary && weight == 1 && shape[2] == 1 && fills_warps) return scan_lines(costs, level);
    for (; level.stride > 0; level.stride /= NearestLevel::radix) {
      const f64 reads = 2.0 * NearestLevel::radix * level.stride;
      const Cost each{.operations = 100 + 10 * reads,
                      .f64_operations = costs.type == Type::f64 ? 5 * reads : 0,
                      .bytes = 8 * reads};
      run(typed(level.stride > 1 ? "nearest_coarse" : "nearest", costs), shape[0] * level.places() * shape[2], each,
          level);
    }
  }

  void flood(const VoxelGrid& grid, const View& levels, const View& seeds) override {
    const Buffer groups = integers(grid.size);
    const Buffer targets = integers(grid.size);
    const Buffer exits = device_.allocate(levels.bytes());
    const cuda::FloodWork work{grid, levels.data, seeds.data, groups.as<i32>(), exits.data(), targets.as<i32>()};
    const i64 volume = i64{grid.depth} * grid.rows * grid.columns;
    const auto rounds = static_cast<i64>(std::bit_width<u64>(volume));
    Gates gates(device_, rounds * (1 + jumps_for(volume)));
    run(typed("flood_start", levels), grid.size, plain, work);
    const i32* gate = nullptr;
    for (i64 round = 0; round < rounds; ++round) {
      i32* const has_groups = gates.take();
      run(typed("flood_clear", levels), grid.size, plain, work, gate, has_groups);
      gate = has_groups;
      run(typed("flood_exits", levels), grid.size, around(grid), work, gate);
      run(typed("flood_targets", levels), grid.size, around(grid), work, gate);
      run(typed("flood_join", levels), grid.size, plain, work, gate);
      follow(work.groups, grid.size, volume >> round, gates, gate);
    }
  }

  void time_plateaus(const VoxelGrid& grid, const View& levels, u32* times, i64 rounds, i32* unfinished) override {
    cuda::Shared<cuda::BasinWork> arguments{.work = {.grid = grid, .levels = levels.data, .times = times}};
    const std::array<i64, 3> sides{grid.depth, grid.rows, grid.columns};
    auto& bits = arguments.work.tile_bits;
    for (u32 turn = 0, spent = 0; spent < cuda::plateau_tile_bits; ++turn) {
      const u32 axis = 2 - turn % 3;
      if ((i64{1} << bits[axis]) >= sides[axis] && turn < 3 * cuda::plateau_tile_bits) continue;
      ++bits[axis];
      ++spent;
    }
    i64 tiles = grid.size / (sides[0] * sides[1] * sides[2]);
    for (int axis = 0; axis < 3; ++axis) tiles *= ceil_div(sides[axis], i64{1} << bits[axis]);
    Gates due(device_, tiles);
    arguments.work.due = due.take();
    device_.set_bytes(reinterpret_cast<std::byte*>(unfinished), 0, size_of(Type::i32));
    constexpr i64 threads = i64{1} << cuda::plateau_tile_bits;
    const f64 reads = static_cast<f64>(cuda::plateau_tile_rounds) * grid.step_count;
    const Kernel kernel = device_.kernel(graft_cuda_segments, typed("basin_times", levels));
    for (; arguments.work.round < rounds; ++arguments.work.round) {
      arguments.share.more = arguments.work.round + 1 == rounds ? unfinished : nullptr;
      device_.in_slices(
          tiles, {.operations = 10 * reads * threads, .bytes = reads * threads}, [&](i64 first, i64 count) {
            arguments.share.first = static_cast<u32>(first);
            arguments.share.end = static_cast<u32>(first + count);
            const i64 blocks = std::max(ceil_div(count, 32), std::min(count, 8 * device_.properties().multiprocessors));
            device_.launch(kernel, {.grid = {blocks}, .block = {threads}}, arguments);
          });
    }
  }

  void trace_basins(const VoxelGrid& grid, const View& levels, const u32* times, i32* origins) override {
    Gates gates(device_, jumps_for(grid.size));
    const Buffer sources = integers(grid.size);
    cuda::BasinWork work{.grid = grid, .levels = levels.data, .times = const_cast<u32*>(times)};
    for (i32* const found : {sources.as<i32>(), origins}) {
      work.sources = std::exchange(work.origins, found);
      run(typed("basin_sources", levels), grid.size, around(grid).times(work.sources ? 4 : 1), work);
    }
    follow(origins, grid.size, grid.size, gates, nullptr);
  }

  void thin(const VoxelGrid& grid, u8* pixels, i64 rounds, i32* unfinished) override {
    const Buffer between = device_.allocate(grid.size);
    Gates gates(device_, rounds);
    device_.set_bytes(reinterpret_cast<std::byte*>(unfinished), 0, size_of(Type::i32));
    const i32* gate = nullptr;
    for (i64 round = 1; round <= rounds; ++round) {
      i32* const more = round == rounds ? unfinished : gates.take();
      constexpr Cost each{.operations = 200, .bytes = 4};
      run("thin", grid.size, each, cuda::ThinWork{grid, pixels, between.as<u8>(), 0}, gate, more);
      run("thin", grid.size, each, cuda::ThinWork{grid, between.as<u8>(), pixels, 1}, gate, more);
      gate = more;
    }
  }

  void unite(const i32* pairs, i64 count, i32* parents, i64 nodes) override {
    Gates gates(device_, jumps_for(count));
    run("unite", count, {.operations = 200, .gathers = 16}, cuda::UniteWork{pairs, parents});
    follow(parents, nodes, count, gates, nullptr);
  }

  void measure_hulls(const Hulls& hulls, i64 count, i64 tallest) override {
    const auto rows = static_cast<f64>(std::min(tallest, ceil_div(hulls.capacity, count)));
    run("hulls", count, {.operations = 300 * rows, .f64_operations = 50 * rows, .gathers = 2 * rows}, hulls);
  }

 private:
  static constexpr Cost plain{.operations = 30, .bytes = 24, .gathers = 1};
  static Cost around(const VoxelGrid& grid) {
    return {.operations = 100 + 20.0 * grid.step_count, .bytes = 64, .gathers = 2};
  }
  static std::string typed(std::string_view name, const View& values) {
    return text("{}_{}", name, name_of(values.type));
  }
  Buffer integers(i64 count) { return device_.allocate(count * size_of(Type::i32)); }

  void scan_lines(const View& costs, const NearestLevel& level) {
    const Kernel kernel = device_.kernel(graft_cuda_segments, typed("nearest_zero", costs));
    const auto length = static_cast<f64>(level.length + 32);
    const Cost each{.operations = 60 * length,
                    .f64_operations = costs.type == Type::f64 ? 3 * length : 0,
                    .bytes = 20 * length,
                    .serial = {.operations = 2 * length, .gathers = length / 32},
                    .threads = 32};
    device_.in_slices(costs.shape[0], each, [&](i64 first, i64 count) {
      device_.launch(kernel, {.grid = {ceil_div(32 * count, cuda::segment_threads)}, .block = {cuda::segment_threads}},
                     cuda::Shared<NearestLevel>{
                         {nullptr, nullptr, static_cast<u32>(first), static_cast<u32>(first + count)}, level});
    });
  }

  static i64 jumps_for(i64 longest) {
    i64 jumps = 1;
    for (i64 reach = cuda::links_per_jump; reach <= longest; reach *= cuda::links_per_jump) ++jumps;
    return jumps;
  }

  // Takes every link to the end of its chain.
  void follow(i32* links, i64 count, i64 longest, Gates& gates, const i32* gate) {
    for (i64 jump = 0; jump < jumps_for(longest); ++jump) {
      i32* const more = gates.take();
      run("jump", count, {.operations = 100, .bytes = 8, .gathers = cuda::links_per_jump / 4.0}, links, gate, more);
      gate = more;
    }
  }

  // The grid is no larger than keeps the GPU busy, so that a launch whose gate is shut costs little.
  template <class Work>
  void run(std::string_view name, i64 items, const Cost& each, const Work& work, const i32* gate = nullptr,
           i32* more = nullptr) {
    const Kernel kernel = device_.kernel(graft_cuda_segments, name);
    const i64 most_blocks = std::max<i64>(1, (gate ? 1 : 16) * device_.resident_blocks(kernel, cuda::segment_threads));
    device_.in_slices(items, each, [&](i64 first, i64 count) {
      device_.launch(
          kernel,
          {.grid = {std::min(most_blocks, ceil_div(count, cuda::segment_threads))}, .block = {cuda::segment_threads}},
          cuda::Shared<Work>{{gate, more, static_cast<u32>(first), static_cast<u32>(first + count)}, work});
    });
  }

  Device& device_;
};

}  // namespace

std::unique_ptr<Family> make_segments(Device& device) { return std::make_unique<GpuSegments>(device); }

}  // namespace graft::gpu
