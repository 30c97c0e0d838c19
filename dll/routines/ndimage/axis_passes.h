// Filters along the axes of an array of any rank, as passes of the image filters.
#pragma once

#include "routines/filters/passes.h"
#include "routines/formulas/formula.h"
#include "routines/ndimage/axis_lists.h"

namespace graft::routines {

// Fails unless the input is real and has an axis, and `out` suits it.
void check_filtered(const Array& input, const Array* out);

// Binds `fill` to the value that an element of this type takes. A real number would make a formula's integers real.
Binding fill_binding(Type type, f64 fill);

// The sides of a window, and the place in it of the result's own element.
struct AxisWindow {
  Dims sizes, anchors;

  // SciPy's origins move the window back from its middle.
  AxisWindow(std::span<const i32> sizes, std::span<const i32> origins, int rank);

  // By 180 degrees, about the result's own element.
  AxisWindow reversed() const;
  void check_area() const;

  // Its part along two axes, for the image filters. -1 stands for a side of 1.
  FilterWindow plane(int down, int across, Border border, f64 fill) const;
};

// Filters images, as (N, H, W, 1), into the second array. The array's axis is `down` their columns and `across` their
// rows; -1 stands for no filter that way.
using PlaneFilter = FunctionRef<void(const Array&, int down, int across, const Array&)>;

// Filters along each axis with a side above 1. Results between passes have the type `between`. A new result has `type`.
Array along_axes(const Array& input, const Dims& sizes, bool in_pairs, Type between, Type type, const Array* out,
                 PlaneFilter filter);

Array rectangle_along_axes(const Array& input, const AxisWindow& window, Statistic statistic, Border border, f64 fill,
                           const Array* out);

// Correlates along each axis with its centred weights. An axis with none is left alone.
using AxisWeights = std::vector<std::vector<f64>>;
Array correlate_along_axes(const Array& input, const AxisWeights& weights, Border border, f64 fill, Type type,
                           const Array* out);

}  // namespace graft::routines
