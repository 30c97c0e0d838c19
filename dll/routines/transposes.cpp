#include "routines/transposes.h"

#include "backend/transposes.h"

namespace graft::routines {

// Below this many elements along an axis, a tile would be mostly empty.
constexpr i64 shortest_tiled = 16;

bool try_transpose(Context& context, const View& source, const View& destination) {
  if (source.strides == destination.strides) return false;
  const Dims order = axes_by_stride(destination.strides);
  Dims shape = destination.shape.permuted(order);
  std::array strides{source.broadcast(destination.shape).strides.permuted(order), destination.strides.permuted(order)};
  merge_axes(shape, strides);
  const auto rows = static_cast<int>(std::ranges::find(strides[0], 1) - strides[0].begin());
  if (shape.size() > 3 || rows >= shape.size() - 1 || strides[1].back() != 1) return false;
  if (std::min(shape[rows], shape.back()) < shortest_tiled) return false;
  const auto arranged = [&](const View& view, const Dims& steps) {
    const View merged = View{view.type, view.data, shape, steps}.moved(rows, shape.size() - 2);
    return merged.rank() == 2 ? merged.expanded(0) : merged;
  };
  return context.use<Transposes>()->try_copy(arranged(source, strides[0]), arranged(destination, strides[1]));
}

}  // namespace graft::routines
