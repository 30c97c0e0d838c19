// Filters that pick one of the values under a footprint of any rank.
#pragma once

#include "routines/ndimage/axis_passes.h"

namespace graft::routines {

class AxisFootprint {
 public:
  // No flags stand for the whole window.
  AxisFootprint(const AxisWindow& window, std::span<const std::byte> flags);

  // By 180 degrees, about the result's own element.
  AxisFootprint reversed() const;

  Array extreme(const Array& input, Statistic statistic, Border border, f64 fill, const Array* out) const;
  Array median(const Array& input, Border border, f64 fill, const Array* out) const;

  // The connectivity of which these are the element and its neighbours along the last `axes` axes, or else 0.
  i32 connectivity(i32 axes) const;

 private:
  std::vector<Dims> offsets() const;
  bool is_centred_plane(const Array& input) const;
  Array median_by_bisection(const Array& input, Border border, f64 fill, const Array* out) const;

  AxisWindow window_;
  std::vector<std::byte> flags_;
};

}  // namespace graft::routines
