#include "backend/image.h"
#include "core/error.h"
#include "routines/cameras/lens_map.graft.h"
#include "routines/formulas/formula.h"
#include "routines/generated/cameras.h"
#include "routines/result.h"

namespace graft::routines {

Array lens_map(Context& context, std::span<const f64> camera, std::span<const f64> distortion, i64 rows, i64 columns,
               const Array* out) {
  constexpr std::array names{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4"};
  const auto all_finite = [](std::span<const f64> values) {
    return std::ranges::all_of(values, [](f64 value) { return std::isfinite(value); });
  };
  if (camera.size() != 9 || !all_finite(camera) || camera[0] == 0 || camera[4] == 0)
    fail(Status::argument, "camera must be 3 x 3 finite numbers, with focal lengths that are not 0");
  const std::size_t count = distortion.size();
  if ((count != 5 && count % 4 != 0) || count > names.size() || !all_finite(distortion)) {
    fail(Status::argument,
         "distortion holds {} numbers, but must be 0, 4, 5, 8 or 12 finite ones; a tilted sensor is not supported",
         count);
  }
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > longest_image_side) {
    fail(Status::argument, "rows and columns are {} and {}, but each must be from 0 to {}", rows, columns,
         longest_image_side);
  }
  const Result result(context, out, Type::f32, {2, rows, columns}, {});
  const Array& maps = result.target();
  Formula distort(context, embedded::lens_map,
                  {{"fx", camera[0]},
                   {"skew", camera[1]},
                   {"cx", camera[2]},
                   {"fy", camera[4]},
                   {"cy", camera[5]},
                   {"rows", maps.with(maps.selected(0, 0))},
                   {"columns", maps.with(maps.selected(0, 1))}});
  for (std::size_t k = 0; k < names.size(); ++k) distort.set(names[k], k < count ? distortion[k] : 0.0);
  distort.run();
  return result.finish();
}

}  // namespace graft::routines
