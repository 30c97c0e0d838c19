#include "gpu/formulas/layout.h"

#include <bit>
#include <ranges>

namespace graft::gpu {
namespace {

using Role = formula::Stream::Role;

// Gathers are best made by neighbouring threads. So where there are enough rows, a thread takes a piece of a column:
// its lanes share what the column has in common, and mostly read the same cache lines.
bool suits_columns(const Sweep& sweep) {
  const Dims& shape = sweep.kept.shape;
  return !sweep.pass.gathered.empty() && sweep.pass.reducers.empty() && shape.size() > 1 &&
         shape[shape.size() - 2] >= 32;
}

bool is_transposed(const Sweep& sweep, int stream) {
  const Dims& strides = sweep.kept.strides[stream];
  const i64 down = std::abs(strides[strides.size() - 2]);
  return sweep.pass.streams[stream].role == Role::input && down != 0 && down < std::abs(strides.back());
}

// A formula with loops spends its time elsewhere.
bool suits_tiles(const Sweep& sweep) {
  const Dims& shape = sweep.kept.shape;
  if (!sweep.pass.reducers.empty() || sweep.pass.regions.size() > 1 || shape.size() < 2) return false;
  const auto streams = std::views::iota(0, static_cast<int>(sweep.pass.streams.size()));
  return std::min(shape[shape.size() - 2], shape.back()) >= 32 &&
         std::ranges::any_of(streams, [&](int stream) { return is_transposed(sweep, stream); });
}

bool packs_are_aligned(const Sweep& sweep, int stream, i64 lanes) {
  i64 offsets = reinterpret_cast<i64>(sweep.data(stream)) / size_of(sweep.pass.streams[stream].type);
  for (const Axes* axes : {&sweep.kept, &sweep.reduced}) {
    const int outer_axes = axes->shape.size() - (axes == &sweep.inner() ? 1 : 0);
    for (int axis = 0; axis < outer_axes; ++axis) offsets |= axes->strides[stream][axis];
  }
  return offsets % lanes == 0;
}

// Each element that a thread takes is another copy of the code, which costs registers and time to compile. In a
// loop it also lengthens the shortest launch, and most of all in f64, which a GeForce does slowly.
i64 most_elements(const formula::Pass& pass, bool in_columns) {
  f64 length = 4.0 * static_cast<f64>(pass.reducers.size());
  for (const formula::Region& region : pass.regions)
    length += region.effort.operations + (region.parent < 0 ? 0 : 3 * region.effort.f64_operations);
  const bool loops = pass.regions.size() > 1;
  const f64 room = loops && in_columns ? 800 : 400;
  const f64 most = in_columns ? (loops ? 8 : 4) : (loops ? 4 : 32);
  return static_cast<i64>(std::bit_floor(static_cast<u64>(std::clamp(room / (length + 1), 1.0, most))));
}

// With it, n / divisor is (multiply_high(n, multiplier) + n) >> shift for every n below 2^31.
u64 reciprocal(u64 divisor) {
  const u64 shift = std::bit_width(divisor - 1);
  return shift << 32 | ((((u64{1} << shift) - divisor) << 32) / divisor + 1);
}

}  // namespace

Layout::Layout(const Sweep& sweep)
    : pass(sweep.pass),
      kept_rank(sweep.kept.shape.size()),
      reduced_rank(sweep.reduced.shape.size()),
      reduces_inner(sweep.reduces_inner),
      in_tiles(suits_tiles(sweep)),
      in_columns(in_tiles || suits_columns(sweep)) {
  const auto streams = static_cast<int>(pass.streams.size());
  const auto moves_in_packs = [&](int stream) {
    return pass.streams[stream].is_memory() && access[stream] == Access::packed;
  };
  i64 widest = 0;
  i64 bytes_read = 0;
  access.reserve(streams);
  for (int stream = 0; stream < streams; ++stream) {
    const auto [role, type, source] = pass.streams[stream];
    const i64 stride = sweep.inner().strides[stream][lane_axis()];
    access.push_back(role == Role::result                       ? Access::strided
                     : in_tiles && is_transposed(sweep, stream) ? Access::turned
                     : stride == 1 && !in_columns               ? Access::packed
                     : stride == 0                              ? Access::same
                                                                : Access::strided);
    if (moves_in_packs(stream)) widest = std::max(widest, size_of(type));
    if (role == Role::input && stride != 0) bytes_read += size_of(type);
  }

  const bool reduces = !pass.reducers.empty();
  const i64 elements = most_elements(pass, in_columns && !pass.gathered.empty());
  if (in_columns) {
    lanes = static_cast<int>(in_tiles ? std::min<i64>(elements, bytes_read <= 2 ? 16 : 8) : elements);
    return;
  }
  // Along a row, gathers want few lanes, though in a loop it pays more to share what the row has in common.
  // A reduction across rows keeps a state for each lane.
  const bool gathers_once = !pass.gathered.empty() && pass.regions.size() == 1;
  const i64 most_lanes = gathers_once ? 2 : reduces && !reduces_inner ? 4 : 16;
  lanes = widest == 0 ? 1 : static_cast<int>(std::min({16 / widest, most_lanes, elements}));
  for (int stream = 0; stream < streams; ++stream) {
    if (moves_in_packs(stream) && !packs_are_aligned(sweep, stream, lanes)) lanes = 1;
  }
  const i64 wanted = reduces           ? std::max<i64>(4, 16 / lanes)
                     : bytes_read == 0 ? most_lanes / 4 / lanes
                                       : (lanes == 1 ? 32 : 16) / (lanes * bytes_read);
  turns = static_cast<int>(
      std::bit_floor(static_cast<u64>(std::clamp<i64>(wanted, 1, std::min<i64>(elements / lanes, 8)))));
}

std::string Layout::key() const {
  std::string key{static_cast<char>(kept_rank), static_cast<char>(reduced_rank), static_cast<char>(reduces_inner),
                  static_cast<char>(in_columns), static_cast<char>(lanes)};
  for (const Access kind : access) key += static_cast<char>(kind);
  return key;
}

// The elements that one pack or tile covers.
int Layout::step_along(Group group, int axis) const {
  if (group != inner() || axis < lane_axis()) return 1;
  if (axis == lane_axis()) return in_tiles ? tile_rows() : lanes;
  return in_tiles ? tile_columns : 1;
}

void Layout::fill_slots(const Sweep& sweep, std::vector<u64>& slots) const {
  slots.assign(slot_count(), 0);
  slots[slot::inner_size] = sweep.inner().shape[lane_axis()];
  slots[slot::row_size] = sweep.kept.shape.back();
  for (const Group group : {Group::kept, Group::reduced}) {
    const Axes& axes = group == Group::kept ? sweep.kept : sweep.reduced;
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
  for (int at = 0; at < std::ssize(pass.streams); ++at) slots[address_slot(at)] = reinterpret_cast<u64>(sweep.data(at));
  for (int at = 0; at < std::ssize(pass.gathered); ++at)
    slots[gathered_slot(at)] = reinterpret_cast<u64>(sweep.gathered(at));
  for (int at = 0; at < std::ssize(pass.uniforms); ++at) slots[uniform_slot(at)] = sweep.uniform(at);
}

}  // namespace graft::gpu
