// Reconstruction and the watershed, which are one flood, and thinning, which also works in rounds.
#include "backend/segments.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/segments.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/level_keys.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

using Step = FunctionRef<void(i64, i32*)>;

// Runs a step to its end, or for a fixed number of rounds, of which it is told the usual.
using Repeat = FunctionRef<void(i64, Step)>;

Array split_basins(const Array& image, const Array& markers, const Array* mask, i32 axes, i32 connectivity,
                   const Array* out, Repeat repeat) {
  check_volumes(image, axes, "image");
  check_integer(markers, "markers");
  check_same_shape(markers, "markers", image, "image");
  if (mask) check_same_shape(*mask, "mask", image, "image");
  const i32 steps = checked_connectivity(connectivity, axes);
  Context& context = image.context();
  const Type type = markers.type == Type::boolean ? Type::i32 : markers.type;
  check_out(out, type, image.shape);
  if (image.empty()) return out ? *out : Array(context, type, image.shape);

  const Array levels = keys_of(image);
  const VoxelGrid grid = grid_of(as_volumes(levels, axes), steps);
  const Binding open = mask ? Binding("open", *mask) : Binding("open", 1);
  const Binding marker{"marker", markers};
  {
    const Array seeds(context, levels.type, levels.shape);
    Formula(context, "level = where(open, min(level, dry - 1), dry); seed = where(marker, level, dry)",
            {{"level", levels}, {"seed", seeds}, open, marker, {"dry", levels.type == Type::i32 ? dry<i32> : dry<i64>}})
        .run();
    context.use<Segments>()->flood(grid, levels, seeds);
  }
  const Array times(context, Type::u32, levels.shape);
  evaluate("where(marker, soonest, unknown)", {marker, {"soonest", marker_time}, {"unknown", unknown_time}}, &times);
  repeat(8 + (grid.depth + grid.rows + grid.columns) / 16, [&](i64 rounds, i32* unfinished) {
    context.use<Segments>()->time_plateaus(grid, levels, times.as<u32>(), rounds, unfinished);
  });
  const Array origins(context, Type::i32, levels.shape);
  context.use<Segments>()->trace_basins(grid, levels, times.as<u32>(), origins.as<i32>());
  const Array labels = out ? *out : Array(context, type, image.shape);
  return evaluate("where(open, markers[origin], 0)",
                  {open, {"markers", reshaped(markers, {markers.size()})}, {"origin", origins}}, &labels);
}

Array thinned(const Array& mask, const Array* out, Repeat repeat) {
  check_volumes(mask, 2, "mask");
  const Result result(mask.context(), out, Type::boolean, mask.shape, {&mask});
  evaluate("mask != 0", {{"mask", mask}}, &result.target());
  if (mask.empty()) return result.finish();
  const VoxelGrid grid = grid_of(as_volumes(result.target(), 2), 2);
  repeat(2 + std::min(grid.rows, grid.columns) / 2, [&](i64 rounds, i32* unfinished) {
    mask.context().use<Segments>()->thin(grid, result.target().as<u8>(), rounds, unfinished);
  });
  return result.finish();
}

}  // namespace

Array reconstruct(const Array& seed, const Array& mask, i32 axes, i32 connectivity, bool erode, const Array* out) {
  check_volumes(mask, axes, "mask");
  check_same_shape(seed, "seed", mask, "mask");
  const i32 steps = checked_connectivity(connectivity, axes);
  const Type type = seed.type == mask.type ? mask.type : common_floating(seed.type, mask.type);
  check_out(out, type, mask.shape);
  const Array levels = keys_of(packed(mask, type), !erode);
  if (!mask.empty()) {
    const Array seeds = keys_of(packed(seed, type), !erode);
    mask.context().use<Segments>()->flood(grid_of(as_volumes(levels, axes), steps), levels, seeds);
  }
  return values_of_keys(levels, type, !erode, out);
}

Array watershed(const Array& image, const Array& markers, const Array* mask, i32 axes, i32 connectivity,
                const Array* out) {
  return split_basins(image, markers, mask, axes, connectivity, out,
                      [&](i64 /*usual*/, Step step) { until_finished(image.context(), step); });
}

Array watershed_fixed(const Array& image, const Array& markers, const Array* mask, i32 axes, i32 connectivity,
                      i64 rounds, const Array* unfinished, const Array* out) {
  check_rounds(rounds, unfinished);
  if (unfinished && image.empty()) array_fill(*unfinished, 0);
  return split_basins(image, markers, mask, axes, connectivity, out,
                      [&](i64 usual, Step step) { in_rounds(image.context(), rounds, usual, unfinished, step); });
}

Array skeletonize(const Array& mask, const Array* out) {
  return thinned(mask, out, [&](i64 /*usual*/, Step step) { until_finished(mask.context(), step); });
}

Array skeletonize_fixed(const Array& mask, i64 rounds, const Array* unfinished, const Array* out) {
  check_rounds(rounds, unfinished);
  if (unfinished && mask.empty()) array_fill(*unfinished, 0);
  return thinned(mask, out, [&](i64 usual, Step step) { in_rounds(mask.context(), rounds, usual, unfinished, step); });
}

}  // namespace graft::routines
