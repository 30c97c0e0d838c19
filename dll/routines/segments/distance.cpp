// The exact distance transform: squared distances, one axis after another.
#include <vector>

#include "backend/segments.h"
#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/result.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

constexpr i64 longest_distance_side = 1 << 20;  // One thread may read a whole line.

// `sources` holds each axis's choice, for the voxels of the pass along it. Later passes chose among earlier ones.
void write_nearest(const std::vector<Array>& sources, const Array& indices, i32 axes) {
  const Array coordinates(indices.context(), Type::i32, {axes, sources[0].size()});
  constexpr std::array names{"z", "y", "x"};
  std::string steps = "let at_z = z; let at_y = y; let at_x = x\n";
  for (int axis = 3 - axes; axis < 3; ++axis) {
    steps +=
        text("at_{0} = nearest(along_{0}, n, at_z, at_y, at_x, fill=-1)\nto_{0}[n, z, y, x] = at_{0}\n", names[axis]);
  }
  Formula trace(indices.context(), steps);
  for (int axis = 3 - axes; axis < 3; ++axis) {
    trace.set(text("along_{}", names[axis]), sources[2 - axis]);
    trace.set(text("to_{}", names[axis]),
              reshaped(coordinates.with(coordinates.selected(0, axis - 3 + axes)), sources[0].shape));
  }
  trace.run();
  convert(reshaped(coordinates, indices.shape), indices.type, &indices);
}

}  // namespace

Array nd_distance(const Array& mask, i32 axes, std::span<const f64> spacing, const Array* indices, const Array* out) {
  check_volumes(mask, axes, "mask");
  const std::array steps = checked_spacing(spacing, axes);
  Dims index_shape = mask.shape;
  if (indices) {
    check_integer(*indices, "indices");
    if (mask.rank() == max_rank) fail(Status::limit, "mask has {} axes, so indices would have too many", max_rank);
    index_shape.insert(0, axes);
    check_out(indices, Type::i32, index_shape, "indices");
  }
  check_out(out, Type::f64, mask.shape);
  Context& context = mask.context();
  if (mask.empty()) return out ? *out : Array(context, Type::f64, mask.shape);

  const Array volumes = as_volumes(mask, axes);
  const f64 unit = steps[2];
  bool is_even = true;
  i64 diagonal = 0;
  for (int axis = 3 - axes; axis < 3; ++axis) {
    const i64 side = volumes.shape[axis + 1];
    if (side > longest_distance_side) {
      fail(Status::limit, "mask has shape {}, but a side is at most {}", to_text(mask.shape), longest_distance_side);
    }
    if (steps[axis] > 1e9 * unit || unit > 1e9 * steps[axis]) {
      fail(Status::limit, "spacing has {} and {}, but they may differ by a factor of 1e9 at most", steps[axis], unit);
    }
    is_even = is_even && steps[axis] == unit;
    diagonal += side * side;
  }
  const bool is_single = out && out->type == Type::f32;
  const Type type = is_even && diagonal < unreached<u32> ? Type::u32 : is_single ? Type::f32 : Type::f64;
  const f64 far = type == Type::u32 ? unreached<u32> : unreached<f64>;

  Array costs(context, type, volumes.shape);
  evaluate(type == Type::u32 ? "where(mask, 2**31, 0)" : text("where(mask, {0}(1) / {0}(0), 0)", name_of(type)),
           {{"mask", volumes}}, &costs);
  std::vector<Array> sources;
  for (int axis = 3; axis > 3 - axes; --axis) {
    const Array next(context, type, volumes.shape);
    if (indices) sources.emplace_back(context, Type::i32, volumes.shape);
    const Array lines = as_three_axes(costs, axis, axis + 1);
    context.use<Segments>()->nearest(lines, std::pow(steps[axis - 1] / unit, 2), axis == 3, next,
                                     indices ? sources.back().as<i32>() : nullptr);
    costs = next;
  }
  if (indices) write_nearest(sources, *indices, axes);
  return evaluate(text("let squared = {}(cost)\nout = unit * sqrt(where(squared < far, squared, squared / 0))",
                       is_single ? "f32" : "f64"),
                  {{"cost", reshaped(costs, mask.shape)}, {"unit", unit}, {"far", far}}, out);
}

}  // namespace graft::routines
