#include "gpu/formulas/layout.h"

#include <bit>
#include <ranges>

namespace graft::gpu {
namespace {

using formula::Op;
using Role = formula::Stream::Role;

// Every supported GPU gives a block this much, and holds several blocks that take the smaller share.
constexpr i64 most_shared_bytes = 48 << 10, modest_shared_bytes = 16 << 10;

bool is_plainly_elementwise(const formula::Pass& pass) {
  return pass.reducers.empty() && !pass.resumes && !pass.has(Op::accumulate);
}

// Elements whose paths part, or that have long lives of their own, each get a thread.
bool needs_own_thread(const formula::Pass& pass) {
  return pass.resumes || pass.has_masked_loop || pass.has(Op::table) || (pass.regions.size() > 1 && pass.has(Op::put));
}

// Gathers are best made by neighbouring threads. So where there are enough rows, a thread takes a piece of a column:
// its lanes share what the column has in common, and mostly read the same cache lines.
bool suits_columns(const BoundPass& bound) {
  const Dims& shape = bound.kept.shape;
  return !bound.pass.gathered.empty() && is_plainly_elementwise(bound.pass) && !needs_own_thread(bound.pass) &&
         shape.size() > 1 && shape[shape.size() - 2] >= 32;
}

bool is_transposed(const BoundPass& bound, int stream) {
  const Dims& strides = bound.kept.strides[stream];
  const i64 down = std::abs(strides[strides.size() - 2]);
  return bound.pass.streams[stream].role == Role::input && down != 0 && down < std::abs(strides.back());
}

// A formula with loops spends its time elsewhere.
bool suits_tiles(const BoundPass& bound) {
  const Dims& shape = bound.kept.shape;
  if (!is_plainly_elementwise(bound.pass) || bound.pass.regions.size() > 1 || bound.pass.has(Op::table) ||
      shape.size() < 2)
    return false;
  const auto streams = std::views::iota(0, static_cast<int>(bound.pass.streams.size()));
  return shape[shape.size() - 2] >= 8 && shape.back() >= tile_columns &&
         std::ranges::any_of(streams, [&](int stream) { return is_transposed(bound, stream); });
}

bool packs_are_aligned(const BoundPass& bound, int stream, i64 lanes) {
  i64 offsets = reinterpret_cast<i64>(bound.data(stream)) / size_of(bound.pass.streams[stream].type);
  for (const Axes* axes : {&bound.kept, &bound.reduced}) {
    const int outer_axes = axes->shape.size() - (axes == &bound.inner() ? 1 : 0);
    for (int axis = 0; axis < outer_axes; ++axis) offsets |= axes->strides[stream][axis];
  }
  return offsets % lanes == 0;
}

// A sum uses up its taps as they come, but a sorting network holds them all at once, for each element.
f64 most_in_stencil(const formula::Pass& pass) {
  const auto count = [&](Op op) {
    return static_cast<f64>(std::ranges::count(pass.body, op, &formula::Instruction::op));
  };
  const f64 taps = count(Op::gather);
  if (std::min(count(Op::min), count(Op::max)) > 1.5 * taps) return std::clamp(96 / taps, 1.0, 16.0);
  return taps <= 50 ? 16 : 8;
}

// Each element that a thread takes is another copy of the code, which costs registers and time to compile. In a
// loop it also lengthens the shortest launch, and most of all in f64, which a GeForce does slowly.
i64 most_elements(const formula::Pass& pass, bool in_columns) {
  if (needs_own_thread(pass)) return 1;
  f64 length = 4.0 * static_cast<f64>(pass.reducers.size());
  for (const formula::Region& region : pass.regions)
    length += region.work.operations + (region.parent < 0 ? 0 : 3 * region.work.f64_operations);
  const bool loops = pass.regions.size() > 1;
  const bool shares_loads = pass.is_stencil && in_columns;
  const f64 room = shares_loads || pass.in_lines ? 20000
                   : loops && in_columns         ? 800
                   : pass.has(Op::accumulate)    ? 800
                                                 : 400;
  const f64 most = shares_loads ? most_in_stencil(pass)
                   : in_columns ? (loops ? 8 : 4)
                                : (loops || pass.has(Op::branch) ? 4 : 32);
  return static_cast<i64>(std::bit_floor(static_cast<u64>(std::clamp(room / (length + 1), 1.0, most))));
}

// With it, n / divisor is (multiply_high(n, multiplier) + n) >> shift for every n below 2^31.
u64 reciprocal(u64 divisor) {
  const u64 shift = std::bit_width(divisor - 1);
  return shift << 32 | ((((u64{1} << shift) - divisor) << 32) / divisor + 1);
}

}  // namespace

Layout::Layout(const BoundPass& bound)
    : pass(bound.pass),
      kept_rank(bound.kept.shape.size()),
      reduced_rank(bound.reduced.shape.size()),
      reduces_inner(bound.reduces_inner),
      in_tiles(suits_tiles(bound)),
      in_columns(in_tiles || suits_columns(bound)) {
  const auto streams = static_cast<int>(pass.streams.size());
  const auto moves_in_packs = [&](int stream) {
    return pass.streams[stream].is_memory() && access[stream] == Access::packed;
  };
  i64 widest = 0;
  i64 bytes_read = 0;
  access.reserve(streams);
  for (int stream = 0; stream < streams; ++stream) {
    const auto& [role, type, source, order] = pass.streams[stream];
    const i64 stride = bound.inner().strides[stream][lane_axis()];
    access.push_back(role == Role::result                                  ? Access::strided
                     : in_tiles && is_transposed(bound, stream)            ? Access::turned
                     : stride == 1 && (!in_columns || role >= Role::index) ? Access::packed
                     : stride == 0                                         ? Access::same
                                                                           : Access::strided);
    if (moves_in_packs(stream)) widest = std::max(widest, size_of(type));
    if (role == Role::input && stride != 0) bytes_read += size_of(type);
  }

  choose_copies(bound);
  const bool reduces = !pass.reducers.empty();
  const i64 elements = most_elements(pass, in_columns && !pass.gathered.empty());
  if (in_columns) {
    const i64 rows = bound.kept.shape[lane_axis()], in_tile = rows <= 16 ? 2 : rows < 32 ? 4 : bytes_read <= 2 ? 16 : 8;
    lanes = static_cast<int>(in_tiles ? std::min(elements, in_tile) : elements);
    return;
  }
  // Along a row, gathers want few lanes, though in a loop it pays more to share what the row has in common.
  // A reduction across rows keeps a state for each lane.
  const bool gathers_once = !pass.gathered.empty() && pass.regions.size() == 1 && !pass.has(Op::accumulate);
  const i64 most_lanes = gathers_once ? 2 : (reduces && !reduces_inner) || pass.has(Op::accumulate) ? 4 : 16;
  lanes = widest == 0 ? 1 : static_cast<int>(std::min({16 / widest, most_lanes, elements}));
  const auto is_misaligned = [&](int stream) {
    return moves_in_packs(stream) && !packs_are_aligned(bound, stream, lanes);
  };
  // A bitmap's rows are aligned to 4 bytes. More classes than these would mean more compiling.
  for (const i64 fewer : {widest == 1 ? 4 : widest == 2 ? 2 : 1, 1}) {
    if (std::ranges::any_of(std::views::iota(0, streams), is_misaligned))
      lanes = std::min(lanes, static_cast<int>(fewer));
  }
  if (pass.in_lines) {
    choose_team(bound);
    return;
  }
  const i64 wanted = reduces            ? std::max<i64>(4, 16 / lanes)
                     : shared_bytes > 0 ? 4 / lanes
                     : bytes_read == 0  ? most_lanes / 4 / lanes
                                        : (lanes == 1 ? 32 : 16) / (lanes * bytes_read);
  unroll = static_cast<int>(
      std::bit_floor(static_cast<u64>(std::clamp<i64>(wanted, 1, std::min<i64>(elements / lanes, 8)))));
}

// A thread takes about 16 elements. Where packs are small it takes 8 of them, until the team is a warp.
void Layout::choose_team(const BoundPass& bound) {
  const i64 length = bound.reduced.shape.back(), packs = bound.reduced.size() / length * ceil_div(length, lanes);
  const i64 wanted = std::max(ceil_div(packs * lanes, 16), std::min<i64>(ceil_div(packs, 8), 32));
  team = static_cast<int>(std::bit_ceil(static_cast<u64>(std::min<i64>({wanted, packs, 1024}))));
  unroll = static_cast<int>(std::min<i64>(ceil_div(packs, team), 1 << 20));
}

int Layout::most_threads() const {
  if (pass.in_lines) return std::max(team, 128);
  if (shared_bytes > 0) return 512;
  return pass.is_stencil && !in_tiles ? 128 : block_threads;
}

bool Layout::holds_line() const {
  return reduces_inner && !pass.has(Op::table) && unroll * lanes <= 32 &&
         unroll * lanes * std::ssize(pass.body) < 20000;
}

// A sum's lower limbs are seldom touched, so they get room only where it costs nothing.
void Layout::choose_copies(const BoundPass& bound) {
  is_copied.resize(pass.gathered.size());
  for (const bool rare : {false, true}) {
    for (int at = 0; at < std::ssize(is_copied) && !pass.resumes; ++at) {
      if (!pass.gathered[at].accumulates() || pass.gathered[at].is_rare != rare) continue;
      const i64 bytes = round_up(bound.gathered(at).bytes(), 8);
      is_copied[at] = bytes > 0 && shared_bytes + bytes <= (rare ? modest_shared_bytes : most_shared_bytes);
      shared_bytes += is_copied[at] ? bytes : 0;
    }
  }
  for (; shared_bytes > 0 && copy_bits < 5 && 2 * shared_bytes <= modest_shared_bytes; ++copy_bits) shared_bytes *= 2;
}

std::string Layout::key() const {
  std::string key{static_cast<char>(kept_rank),
                  static_cast<char>(reduced_rank),
                  static_cast<char>(reduces_inner),
                  static_cast<char>(in_columns),
                  static_cast<char>(lanes),
                  static_cast<char>(unroll),
                  static_cast<char>(std::countr_zero(static_cast<u32>(team)))};
  for (const bool copied : is_copied) key += copied ? 'c' : 'g';
  for (const Access kind : access) key += static_cast<char>(kind);
  return key;
}

// The elements that one pack or tile covers.
int Layout::step_along(Group group, int axis) const {
  if (group != inner() || axis < lane_axis()) return 1;
  if (axis == lane_axis()) return in_tiles ? tile_rows() : lanes;
  return in_tiles ? tile_columns : 1;
}

void Layout::fill_slots(const BoundPass& bound, std::vector<u64>& slots) const {
  slots.assign(slot_count(), 0);
  slots[slot::inner_size] = bound.inner().shape[lane_axis()];
  slots[slot::row_size] = bound.kept.shape.back();
  for (const Group group : {Group::kept, Group::reduced}) {
    const Axes& axes = group == Group::kept ? bound.kept : bound.reduced;
    u64 count = 1;
    for (int axis = 0; axis < rank(group); ++axis) {
      const i64 size = ceil_div(axes.shape[axis], step_along(group, axis));
      count *= size;
      slots[size_slot(group, axis)] = size;
      if (axis > 0 && size > 0 && !pass.wide) slots[size_slot(group, axis) + 1] = reciprocal(size);
      for (int stream = 0; stream < std::ssize(access); ++stream)
        slots[stride_slot(stream, group, axis)] = axes.strides[stream][axis];
    }
    slots[group == Group::kept ? slot::kept_count : slot::reduced_count] = count;
  }
  for (int at = 0; at < std::ssize(pass.streams); ++at) slots[address_slot(at)] = reinterpret_cast<u64>(bound.data(at));
  for (int at = 0; at < std::ssize(pass.gathered); ++at)
    slots[gathered_slot(at)] = reinterpret_cast<u64>(bound.gathered(at).data);
  for (i64 at = 0, start = 0; at < std::ssize(is_copied); ++at) {
    if (!is_copied[at]) continue;
    const View& array = bound.gathered(static_cast<int>(at));
    slots[copy_slot(static_cast<int>(at))] = array.size() << 32 | start;
    start += round_up(array.bytes(), 8) << copy_bits;
  }
  for (int at = 0; at < std::ssize(pass.uniforms); ++at) slots[uniform_slot(at)] = bound.uniform(at);
}

}  // namespace graft::gpu
