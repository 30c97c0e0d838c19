#include "routines/shapes/pyramid.h"

#include "routines/formulas/formula.h"
#include "routines/generated/filters.h"
#include "routines/images.h"

namespace graft::routines {
namespace {

// The means of 2 x 2 pixels, which read the large level only once.
Array halved_plainly(const Array& plane) {
  const auto quarter = [&](i64 row, i64 column) {
    return plane.with(plane.sliced(0, row, plane.shape[0] / 2, 2).sliced(1, column, plane.shape[1] / 2, 2));
  };
  return evaluate("f32(a + b + c + d) * 0.25",
                  {{"a", quarter(0, 0)}, {"b", quarter(0, 1)}, {"c", quarter(1, 0)}, {"d", quarter(1, 1)}});
}

Array halved_smoothly(const Array& plane) {
  constexpr std::array weights{0.25, 0.5, 0.25};
  return halved_plainly(correlate_separable(plane, weights, weights, Border::nearest, 0));
}

}  // namespace

std::vector<Array> shape_pyramid(const Array& plane, int top) {
  std::vector<Array> levels{plane};
  for (int level = 1; level <= top; ++level)
    levels.push_back(level == 1 || level < top - 1 ? halved_plainly(levels.back()) : halved_smoothly(levels.back()));
  return levels;
}

}  // namespace graft::routines
