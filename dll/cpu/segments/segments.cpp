#include "backend/segments.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "cpu/device.h"

namespace graft::cpu {
namespace {

constexpr i64 voxels_per_piece = 1 << 14;

template <class Body>
void with_level_type(const View& levels, Body body) {
  if (levels.type == Type::i32) return body(levels.as<i32>());
  body(levels.as<i64>());
}

template <class Body>
void for_each_voxel(i64 count, Body body) {
  parallel_for(count, voxels_per_piece, [&](i64 begin, i64 end) {
    for (auto voxel = static_cast<i32>(begin); voxel < end; ++voxel) body(voxel);
  });
}

template <class Cost>
void solve_level(const NearestLevel& level, i64 outers) {
  const i32 places = level.places();
  parallel_for(outers * places * level.inner, voxels_per_piece, [&, level](i64 begin, i64 end) {
    auto across = static_cast<i32>(begin % level.inner);
    auto number = static_cast<i32>(begin / level.inner % places);
    auto outer = static_cast<i32>(begin / level.inner / places);
    for (i64 item = begin; item < end; ++item) {
      level.solve<Cost>(outer, number, across);
      if (++across < level.inner) continue;
      across = 0;
      if (++number < places) continue;
      number = 0;
      ++outer;
    }
  });
}

// The squared distance to the nearest zero of each row, by a scan each way.
template <class Cost>
void scan_rows(const View& costs, const View& results) {
  const i64 length = costs.shape[1];
  parallel_for(costs.shape[0], ceil_div(voxels_per_piece, length), [&](i64 begin, i64 end) {
    for (i64 row = begin; row < end; ++row) {
      const Cost* const from = costs.as<Cost>() + row * length;
      Cost* const to = results.as<Cost>() + row * length;
      const auto squared = [&](i64 gap) { return gap >= length ? unreached<Cost> : static_cast<Cost>(gap * gap); };
      for (i64 x = 0, gap = length; x < length; ++x) to[x] = squared(gap = from[x] == 0 ? 0 : gap + 1);
      for (i64 x = length - 1, gap = length; x >= 0; --x)
        to[x] = std::min(to[x], squared(gap = from[x] == 0 ? 0 : gap + 1));
    }
  });
}

// Vincent's two sweeps settle most voxels. The rest are flooded lowest first, so none is lowered twice.
template <class Level>
void flood_levels(Context& context, const VoxelGrid& grid, const Level* levels, Level* water) {
  struct Entry {
    Level level;
    i32 voxel;
    bool operator<(const Entry& other) const { return level > other.level; }
  };
  const Buffer heap_memory = context.allocate(2 * i64{grid.size} * i64{sizeof(Entry)});
  const Buffer lake_memory = context.allocate(grid.size * size_of(Type::i32));
  auto* const heap = heap_memory.as<Entry>();
  Entry* heap_end = heap;
  const i32 half = grid.step_count / 2;
  const auto sweep = [&](i32 voxel, i32 first_step) {
    if (water[voxel] > levels[voxel]) {
      grid.for_neighbours(voxel, first_step, first_step + half,
                          [&](i32 other, i32 /*step*/) { water[voxel] = std::min(water[voxel], water[other]); });
    }
    water[voxel] = std::max(water[voxel], levels[voxel]);
  };
  const auto can_lower = [&](i32 other, Level level) { return water[other] > std::max(level, levels[other]); };
  for (i32 voxel = 0; voxel < grid.size; ++voxel) sweep(voxel, 0);
  for (i32 voxel = grid.size - 1; voxel >= 0; --voxel) {
    sweep(voxel, half);
    if (water[voxel] == dry<Level>) continue;
    bool is_open = false;
    grid.for_neighbours(voxel, half, 2 * half,
                        [&](i32 other, i32 /*step*/) { is_open |= can_lower(other, water[voxel]); });
    if (is_open) *heap_end++ = {water[voxel], voxel};
  }
  std::make_heap(heap, heap_end);
  i32* const lake = lake_memory.as<i32>();
  while (heap_end != heap) {
    std::pop_heap(heap, heap_end--);
    const Level level = heap_end->level;
    lake[0] = heap_end->voxel;
    for (i64 waiting = 1; waiting > 0;) {
      grid.for_neighbours(lake[--waiting], [&](i32 other, i32 /*step*/) {
        if (!can_lower(other, level)) return;
        water[other] = std::max(level, levels[other]);
        if (water[other] == level) {
          lake[waiting++] = other;
        } else {
          *heap_end++ = {water[other], other};
          std::push_heap(heap, heap_end);
        }
      });
    }
  }
}

// A search by breadth, from the markers and then the shores.
template <class Level>
void time_by_breadth(Context& context, const VoxelGrid& grid, const Level* levels, u32* times) {
  const Buffer queue_memory = context.allocate(grid.size * size_of(Type::i32));
  for_each_voxel(grid.size, [&](i32 voxel) {
    if (times[voxel] != unknown_time || levels[voxel] == dry<Level>) return;
    grid.for_neighbours(voxel, [&](i32 other, i32 /*step*/) {
      if (levels[other] < levels[voxel]) times[voxel] = shore_time;
    });
  });
  i32* const queue = queue_memory.as<i32>();
  i64 end = 0;
  for (const u32 time : {marker_time, shore_time}) {
    for (i32 voxel = 0; voxel < grid.size; ++voxel) {
      if (times[voxel] == time && levels[voxel] != dry<Level>) queue[end++] = voxel;
    }
  }
  for (i64 next = 0; next < end; ++next) {
    const i32 voxel = queue[next];
    grid.for_neighbours(voxel, [&](i32 other, i32 /*step*/) {
      if (times[other] != unknown_time || levels[other] != levels[voxel]) return;
      times[other] = times[voxel] + step_time;
      queue[end++] = other;
    });
  }
}

class CpuSegments final : public Segments {
 public:
  explicit CpuSegments(Context& context) : context_(context) {}

  void nearest(const View& costs, f64 weight, bool is_binary, const View& results, i32* sources) override {
    const Dims& shape = costs.shape;
    if (is_binary && weight == 1 && shape[2] == 1 && !sources) {
      return (costs.type == Type::u32   ? scan_rows<u32>
              : costs.type == Type::f32 ? scan_rows<f32>
                                        : scan_rows<f64>)(costs, results);
    }
    const Buffer coarse =
        context_.allocate(shape.with(1, ceil_div(shape[1], NearestLevel::radix)).product() * size_of(Type::i32));
    NearestLevel level{costs.data,
                       results.data,
                       sources,
                       coarse.as<i32>(),
                       weight,
                       static_cast<i32>(shape[1]),
                       static_cast<i32>(shape[2]),
                       NearestLevel::first_stride(shape[1]),
                       0};
    const auto solve = costs.type == Type::u32   ? solve_level<u32>
                       : costs.type == Type::f32 ? solve_level<f32>
                                                 : solve_level<f64>;
    for (; level.stride > 0; level.stride /= NearestLevel::radix) solve(level, shape[0]);
  }

  void flood(const VoxelGrid& grid, const View& levels, const View& seeds) override {
    with_level_type(levels,
                    [&]<class Level>(Level* values) { flood_levels(context_, grid, values, seeds.as<Level>()); });
    context_.copy_bytes(levels.data, seeds.data, levels.bytes());
  }

  void time_plateaus(const VoxelGrid& grid, const View& levels, u32* times, i64 /*rounds*/, i32* unfinished) override {
    with_level_type(levels, [&](const auto* values) { time_by_breadth(context_, grid, values, times); });
    *unfinished = 0;
  }

  void trace_basins(const VoxelGrid& grid, const View& levels, const u32* times, i32* origins) override {
    const Buffer sources = context_.allocate(grid.size * size_of(Type::i32));
    with_level_type(levels, [&]<class Level>(const Level* values) {
      const auto find = [&](const i32* known, i32* found) {
        const FloodOrder<Level> order{values, times, known};
        for_each_voxel(grid.size, [&](i32 voxel) { found[voxel] = order.flooded_from(grid, voxel); });
      };
      find(nullptr, sources.as<i32>());
      find(sources.as<i32>(), origins);
    });
    for (i32 voxel = 0; voxel < grid.size; ++voxel) {
      i32 origin = voxel;
      while (origins[origin] != origin) origin = origins[origin];
      for (i32 on_way = voxel; on_way != origin;) on_way = std::exchange(origins[on_way], origin);
    }
  }

  void thin(const VoxelGrid& grid, u8* pixels, i64 /*rounds*/, i32* unfinished) override {
    const Buffer list = context_.allocate(grid.size * size_of(Type::i32));
    const Buffer flags = context_.allocate(grid.size);
    i32* const left = list.as<i32>();
    u8* const goes = flags.as<u8>();
    i64 count = 0;
    for (i32 at = 0; at < grid.size; ++at) {
      if (pixels[at] != 0) left[count++] = at;
    }
    for (i64 half = 0, idle = 0; idle < 2; ++half) {
      for_each_voxel(count, [&](i32 k) { goes[k] = is_thinned(grid, pixels, left[k], half % 2 == 1) ? 1 : 0; });
      i64 kept = 0;
      for (i64 k = 0; k < count; ++k) {
        if (goes[k] != 0) pixels[left[k]] = 0;
        if (goes[k] == 0) left[kept++] = left[k];
      }
      idle = kept == std::exchange(count, kept) ? idle + 1 : 0;
    }
    *unfinished = 0;
  }

  void unite(const i32* pairs, i64 count, i32* parents, i64 nodes) override {
    const auto root_of = [&](i32 node) {
      while (parents[node] != node) node = parents[node] = parents[parents[node]];
      return node;
    };
    for (const i32* pair = pairs; pair != pairs + 2 * count; pair += 2) {
      if (std::min(pair[0], pair[1]) < 0) continue;
      const auto [lower, higher] = std::minmax({root_of(pair[0]), root_of(pair[1])});
      parents[higher] = lower;
    }
    for (i64 node = 0; node < nodes; ++node) parents[node] = parents[parents[node]];
  }

  void measure_hulls(const Hulls& hulls, i64 count, i64 /*tallest*/) override {
    for_each_voxel(count, [&](i32 blob) { hulls.measure(blob); });
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Family> make_segments(Device& device) { return std::make_unique<CpuSegments>(device); }

}  // namespace graft::cpu
