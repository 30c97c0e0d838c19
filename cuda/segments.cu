// Distances, floods, basins, hulls and thinning.
//
// A flood is Boruvka's spanning forest. In each round every group of voxels finds its lowest way out, to a seed or to
// another group; its voxels rise to that level, and it joins what lies there. So the groups at least halve in number,
// however the paths wind. Only the distances across a plateau must be passed from tile to tile.
#include "cuda/kernel.cuh"
#include "cuda/segments.h"
#include "cuda/warp.cuh"

namespace graft::cuda {
namespace {

constexpr i32 settled = -1;
constexpr i32 no_target = 0x7FFFFFFF;

template <class Body>
__device__ void for_each_item(const Share& share, Body body) {
  if (share.gate && *share.gate == 0) return;
#pragma unroll 1
  for (u32 item = share.first + blockIdx.x * blockDim.x + threadIdx.x; item < share.end;
       item += gridDim.x * blockDim.x) {
    body(static_cast<i32>(item));
  }
}

template <class Cost, i32 many>
__device__ void solve_nearest(const Shared<NearestLevel>& a) {
  const u32 places = a.work.places();
  for_each_item(a.share, [&](u32 item) {
    const u32 line = item / a.work.inner;
    a.work.solve<Cost, many>(line / places, line % places, item % a.work.inner);
  });
}

// Of costs that are 0 or unreached, along packed lines. A warp walks a line, and looks ahead for its next zero.
template <class Cost>
__device__ void scan_line(const Shared<NearestLevel>& a) {
  const i32 length = a.work.length, lane = threadIdx.x % warp_lanes;
  const u32 line = a.share.first + (blockIdx.x * blockDim.x + threadIdx.x) / warp_lanes;
  if (line >= a.share.end) return;
  const Cost* const costs = static_cast<const Cost*>(a.work.costs) + line * length;
  const auto zeros_from = [&](i32 first) {
    return __ballot_sync(all_lanes, first + lane < length && __ldg(costs + first + lane) == 0);
  };
  i32 last = -1, ahead = 0;  // the last zero before these places, and the first stretch from them on that has one
  u32 zeros_ahead = zeros_from(0);
  for (i32 first = 0; first < length; first += warp_lanes) {
    const u32 zeros = ahead == first ? zeros_ahead : 0;
    if (ahead == first) {
      do zeros_ahead = zeros_from(ahead += warp_lanes);
      while (zeros_ahead == 0 && ahead < length);
    }
    const i32 place = first + lane;
    const u32 below = zeros << (warp_lanes - 1 - lane), above = zeros >> lane;
    const i32 before = below ? place - __clz(below) : last;
    const i32 after = above ? place + __ffs(above) - 1 : zeros_ahead ? ahead + __ffs(zeros_ahead) - 1 : -1;
    const i32 source = after < 0 || (before >= 0 && place - before <= after - place) ? before : after;
    if (zeros) last = first + warp_lanes - 1 - __clz(zeros);
    if (place >= length) return;
    const auto distance = static_cast<Cost>(source - place);
    static_cast<Cost*>(a.work.results)[line * length + place] = source < 0 ? unreached<Cost> : distance * distance;
    if (a.work.sources) a.work.sources[line * length + place] = source;
  }
}

__device__ void lower(i32* place, i32 value) {
  if (value < *place) atomicMin(place, value);
}

__device__ void lower(i64* place, i64 value) {
  if (value < *place) atomicMin(reinterpret_cast<long long*>(place), static_cast<long long>(value));
}

template <class Level>
struct Flood {
  const Shared<FloodWork>& a;
  Level* levels = static_cast<Level*>(a.work.levels);
  const Level* seeds = static_cast<const Level*>(a.work.seeds);
  Level* exits = static_cast<Level*>(a.work.exits);
  i32* groups = a.work.groups;
  i32* targets = a.work.targets;

  __device__ void start() const {
    for_each_item(a.share, [&](i32 voxel) { groups[voxel] = seeds[voxel] <= levels[voxel] ? settled : voxel; });
  }

  __device__ void clear() const {
    for_each_item(a.share, [&](i32 voxel) {
      if (groups[voxel] != voxel) return;
      exits[voxel] = dry<Level>;
      targets[voxel] = no_target;
      *a.share.more = 1;
    });
  }

  // Among equal ways the lowest target wins, so that only pairs of groups can choose each other.
  __device__ void search(bool for_target) const {
    for_each_item(a.share, [&](i32 voxel) {
      const i32 group = groups[voxel];
      if (group == settled) return;
      const Level own = levels[voxel];
      const Level so_far = exits[group];
      if (own > so_far) return;
      Level way = max(own, seeds[voxel]);
      i32 target = settled;
      a.work.grid.for_neighbours(voxel, [&](i32 other, i32) {
        const i32 beyond = groups[other];
        const Level level = max(own, levels[other]);
        if (beyond == group || level > way || (level == way && beyond > target)) return;
        way = level;
        target = beyond;
      });
      if (!for_target) lower(exits + group, way);
      if (for_target && way == so_far) lower(targets + group, target);
    });
  }

  __device__ void join() const {
    for_each_item(a.share, [&](i32 voxel) {
      const i32 group = groups[voxel];
      if (group == settled) return;
      levels[voxel] = max(levels[voxel], exits[group]);
      if (group != voxel) return;
      const i32 target = targets[voxel];
      if (target < voxel || targets[target] != voxel) groups[voxel] = target;
    });
  }
};

// A time only falls, and towards one answer, so the order of work does not show.
template <class Level>
__device__ void time_plateau_tile(const Shared<BasinWork>& a, i32 tile) {
  const BasinWork& work = a.work;
  const VoxelGrid& grid = work.grid;
  const auto* levels = static_cast<const Level*>(work.levels);
  volatile u32* times = work.times;
  const i32 deep = ((grid.depth - 1) >> work.tile_bits[0]) + 1;
  const i32 down = ((grid.rows - 1) >> work.tile_bits[1]) + 1;
  const i32 across = ((grid.columns - 1) >> work.tile_bits[2]) + 1;
  const i32 tile_x = tile % across, tile_y = tile / across % down, tile_z = tile / across / down % deep;
  const i32 own = threadIdx.x;
  const i32 x = (tile_x << work.tile_bits[2]) + (own & ((1 << work.tile_bits[2]) - 1));
  const i32 y = (tile_y << work.tile_bits[1]) + (own >> work.tile_bits[2] & ((1 << work.tile_bits[1]) - 1));
  const i32 z = (tile_z << work.tile_bits[0]) + (own >> (work.tile_bits[2] + work.tile_bits[1]));
  const bool inside = x < grid.columns && y < grid.rows && z < grid.depth;
  const i32 voxel = inside ? ((tile / across / down / deep * grid.depth + z) * grid.rows + y) * grid.columns + x : 0;

  const Level level = levels[voxel];
  u32 time = inside && level != dry<Level> ? u32{times[voxel]} : marker_time;
  u32 links = 0;
  bool changed = false;
  if (time > shore_time) {
    grid.for_neighbours(voxel, [&](i32 other, i32 step) {
      links |= u32{levels[other] == level} << step;
      changed |= levels[other] < level;
    });
    if (changed) times[voxel] = time = shore_time, links = 0;
  }
  bool any_changed = __syncthreads_or(changed);
  for (i32 round = 0; round < plateau_tile_rounds; ++round) {
    u32 soonest = time;
    for (u32 rest = links; rest != 0; rest &= rest - 1) {
      soonest = min(soonest, times[voxel + grid.steps[__ffs(static_cast<i32>(rest)) - 1].offset] + step_time);
    }
    changed = soonest < time;
    if (changed) times[voxel] = time = soonest;
    if (!__syncthreads_or(changed)) break;
    any_changed = true;
  }
  if (!any_changed || own >= 27) return;
  const i32 dz = own / 9 - 1, dy = own / 3 % 3 - 1, dx = own % 3 - 1;
  const auto within = [](i32 place, i32 count) { return place >= 0 && place < count; };
  if (within(tile_z + dz, deep) && within(tile_y + dy, down) && within(tile_x + dx, across)) {
    work.due[tile + (dz * down + dy) * across + dx] = work.round + 1;
  }
  if (a.share.more) *a.share.more = 1;
}

// Most tiles are soon no longer due, so a block looks at up to 32 of them at once.
template <class Level>
__device__ void time_due_tiles(const Shared<BasinWork>& a) {
  __shared__ u32 due;
  const u32 first = a.share.first + blockIdx.x, own = first + threadIdx.x * gridDim.x;
  if (threadIdx.x < warp_lanes) {
    const u32 found = __ballot_sync(all_lanes, own < a.share.end && a.work.due[own] >= a.work.round);
    if (threadIdx.x == 0) due = found;
  }
  __syncthreads();
  for (u32 rest = due; rest != 0; rest &= rest - 1) time_plateau_tile<Level>(a, first + (__ffs(rest) - 1) * gridDim.x);
}

template <class Level>
__device__ void find_sources(const Shared<BasinWork>& a) {
  const FloodOrder<Level> order{static_cast<const Level*>(a.work.levels), a.work.times, a.work.sources};
  for_each_item(a.share, [&](i32 voxel) { a.work.origins[voxel] = order.flooded_from(a.work.grid, voxel); });
}

}  // namespace

#define SEGMENT_KERNEL(name, Work) GRAFT_KERNEL(name, Shared<Work>, __launch_bounds__(segment_threads))

// A coarse level has few threads and long searches, so it gets the registers to keep many loads in flight.
#define COST_KERNELS(Cost)                                                                            \
  SEGMENT_KERNEL(nearest_##Cost, NearestLevel) { solve_nearest<Cost, sizeof(Cost) == 4 ? 8 : 4>(a); } \
  GRAFT_KERNEL(nearest_coarse_##Cost, Shared<NearestLevel>, __launch_bounds__(segment_threads, 2)) {  \
    solve_nearest<Cost, 16>(a);                                                                       \
  }                                                                                                   \
  SEGMENT_KERNEL(nearest_zero_##Cost, NearestLevel) { scan_line<Cost>(a); }
COST_KERNELS(u32)
COST_KERNELS(f32)
COST_KERNELS(f64)

#define LEVEL_KERNELS(Level)                                                                        \
  SEGMENT_KERNEL(flood_start_##Level, FloodWork) { Flood<Level>{a}.start(); }                       \
  SEGMENT_KERNEL(flood_clear_##Level, FloodWork) { Flood<Level>{a}.clear(); }                       \
  SEGMENT_KERNEL(flood_exits_##Level, FloodWork) { Flood<Level>{a}.search(false); }                 \
  SEGMENT_KERNEL(flood_targets_##Level, FloodWork) { Flood<Level>{a}.search(true); }                \
  SEGMENT_KERNEL(flood_join_##Level, FloodWork) { Flood<Level>{a}.join(); }                         \
  SEGMENT_KERNEL(basin_sources_##Level, BasinWork) { find_sources<Level>(a); }                      \
  GRAFT_KERNEL(basin_times_##Level, Shared<BasinWork>, __launch_bounds__(1 << plateau_tile_bits)) { \
    time_due_tiles<Level>(a);                                                                       \
  }
LEVEL_KERNELS(i32)
LEVEL_KERNELS(i64)

// Makes each chain of links at least links_per_jump times shorter. It ends at a link to itself, or at a negative one.
SEGMENT_KERNEL(jump, i32*) {
  for_each_item(a.share, [&](i32 item) {
    const i32 first = a.work[item];
    i32 last = first;
    i32 jumps = 0;
#pragma unroll 1
    for (i32 next = 0; jumps < links_per_jump && last >= 0 && (next = a.work[last]) != last; ++jumps) last = next;
    if (last != first) a.work[item] = last;
    if (jumps == links_per_jump) *a.share.more = 1;
  });
}

// The higher node is hung from the lower, and what it hung from before is joined next. So the higher always falls.
SEGMENT_KERNEL(unite, UniteWork) {
  for_each_item(a.share, [&](i32 pair) {
    i32 one = a.work.pairs[2 * pair];
    i32 other = a.work.pairs[2 * pair + 1];
    while (one != other && min(one, other) >= 0) {
      const i32 higher = max(one, other);
      other = min(one, other);
      one = atomicMin(a.work.parents + higher, other);
      if (one == higher) return;
    }
  });
}

SEGMENT_KERNEL(thin, ThinWork) {
  for_each_item(a.share, [&](i32 at) {
    const bool is_set = a.work.from[at] != 0;
    const bool goes = is_set && is_thinned(a.work.grid, a.work.from, at, a.work.second_half != 0);
    a.work.to[at] = is_set && !goes;
    if (goes) *a.share.more = 1;
  });
}

SEGMENT_KERNEL(hulls, Hulls) {
  for_each_item(a.share, [&](i32 blob) { a.work.measure(blob); });
}

}  // namespace graft::cuda
