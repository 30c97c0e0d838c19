#include "routines/ndimage/axis_passes.h"

#include "routines/generated/filters.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/volumes.h"
#include "routines/transfers.h"

namespace graft::routines {

void check_filtered(const Array& input, const Array* out) {
  check_real(input, "input");
  if (input.rank() == 0) fail(Status::shape, "input has rank 0, but must have at least one axis");
  check_out(out, input.type, input.shape);
}

Binding fill_binding(Type type, f64 fill) {
  const f64 value = pixel_value(type, fill);
  return is_integer(type) ? Binding("fill", saturate<i64>(value)) : Binding("fill", value);
}

AxisWindow::AxisWindow(std::span<const i32> given_sizes, std::span<const i32> origins, int rank) {
  const std::vector sides = for_each_axis(given_sizes, rank, "size", 3);
  const std::vector shifts = for_each_axis(origins, rank, "origin", 0);
  for (int axis = 0; axis < rank; ++axis) {
    const i64 side = sides[axis];
    if (side < 1 || side > longest_window) {
      fail(side < 1 ? Status::argument : Status::limit, "size has {}, but a window's side is from 1 to {}", side,
           longest_window);
    }
    sizes.push_back(side);
    anchors.push_back(side / 2 + shifts[axis]);
    if (anchors.back() < 0 || anchors.back() >= side) {
      fail(Status::argument, "origin has {}, but for a side of {} it must be from {} to {}", shifts[axis], side,
           -(side / 2), (side - 1) / 2);
    }
  }
}

AxisWindow AxisWindow::reversed() const {
  AxisWindow other = *this;
  for (int axis = 0; axis < sizes.size(); ++axis) other.anchors[axis] = sizes[axis] - 1 - anchors[axis];
  return other;
}

FilterWindow AxisWindow::plane(int down, int across, Border border, f64 fill) const {
  const auto along = [](const Dims& values, int axis, i64 otherwise) {
    return static_cast<i32>(axis < 0 ? otherwise : values[axis]);
  };
  return {
      along(sizes, down, 1), along(sizes, across, 1), along(anchors, down, 0), along(anchors, across, 0), border, fill};
}

void AxisWindow::check_area() const {
  for (i64 area = 1; const i64 side : sizes) {
    area *= side;
    if (area > largest_window) {
      fail(Status::limit, "the window is {}, but may hold at most {} elements", to_text(sizes), largest_window);
    }
  }
}

Array along_axes(const Array& input, const Dims& sizes, bool in_pairs, Type between, Type type, const Array* out,
                 PlaneFilter filter) {
  const Result result(input.context(), out, out ? out->type : type, input.shape, {&input});
  if (input.empty()) return result.finish();
  const Dims& shape = input.shape;
  const int last = input.rank() - 1;
  const auto next_after = [&](int axis) {
    return static_cast<int>(std::find_if(sizes.begin() + axis + 1, sizes.end(), [](i64 side) { return side > 1; }) -
                            sizes.begin());
  };
  if (next_after(-1) > last) copy(input, result.target());
  Array current = input;
  for (int axis = next_after(-1); axis <= last;) {
    const bool is_pair = in_pairs && axis + 1 == last && sizes[last] > 1;
    const int next = next_after(is_pair ? last : axis);
    const i64 before = shape.range(0, axis).product();
    const Dims planes = axis == last ? Dims{1, before, shape[axis], 1}
                                     : Dims{before, shape[axis], shape.range(axis + 1, last + 1).product(), 1};
    const Array target = next > last ? result.target() : Array(input.context(), between, shape);
    filter(reshaped(current, planes), axis == last ? -1 : axis, axis == last || is_pair ? last : -1,
           reshaped(target, planes));
    current = target;
    axis = next;
  }
  return result.finish();
}

Array rectangle_along_axes(const Array& input, const AxisWindow& window, Statistic statistic, Border border, f64 fill,
                           const Array* out) {
  const Type between = statistic == Statistic::mean ? floating_of(input.type) : input.type;
  return along_axes(input, window.sizes, true, between, input.type, out,
                    [&](const Array& planes, int down, int across, const Array& target) {
                      const FilterWindow part = window.plane(down, across, border, pixel_value(between, fill));
                      const auto filter = [&](const Array& pixels, const Array* into) {
                        return rectangle(pixels, part, statistic, into);
                      };
                      if (between == Type::boolean) {
                        filter(planes, &target);
                      } else {
                        in_own_type(planes, &target, filter);
                      }
                    });
}

Array correlate_along_axes(const Array& input, const AxisWeights& weights, Border border, f64 fill, Type type,
                           const Array* out) {
  AxisWeights lists = weights;
  Dims sizes;
  for (std::vector<f64>& list : lists) {
    if (list.size() == 1 && list[0] != 1) list = {0, list[0], 0};
    sizes.push_back(std::ssize(list));
  }
  // Each of SciPy's passes meets the fill afresh, which a pass over two axes would not.
  const bool in_pairs = border != Border::constant || fill == 0;
  return along_axes(input, sizes, in_pairs, floating_of(input.type), type, out,
                    [&](const Array& planes, int down, int across, const Array& target) {
                      const std::vector<f64> none{1};
                      correlate_separable(planes, down < 0 ? none : lists[down], across < 0 ? none : lists[across],
                                          border, fill, &target);
                    });
}

}  // namespace graft::routines
