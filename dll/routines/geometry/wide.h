// Resizing and warping of wide types, by formulas. No image is empty.
#pragma once

#include "routines/generated/geometry.h"

namespace graft::routines {

// The row and the column that each pixel of a result reads. Each broadcasts to (N, rows, columns).
struct Places {
  Array rows;
  Array columns;
};

Places places_of(std::span<const f64, 9> matrix, const Array& target);
Places places_of(const Array& matrices, const Array& target);  // (1 or N, 2 or 3, 3)

void sample_wide(const Array& image, const Places& places, Interpolation method, Border border, f64 fill,
                 const Array& target);

// As Geometry::resize.
void resize_wide(const Array& image, Interpolation method, const Array& target);

}  // namespace graft::routines
