// Template matching and peaks.
#include "support/pictures.h"

TEST_CASE("a pattern is found where it was cut out", "[matching]") {
  Rig rig(EACH_DEVICE);
  graft_array image = rig.array(random_pixels(50 * 71), {50, 71});
  graft_array scores = rig.empty(GRAFT_F32, {35, 51});
  graft_array peaks = rig.empty(GRAFT_F64, {2, 3});
  OK(graft_match_template(image, slice(slice(image, 0, 12, 16), 1, 33, 21), scores, nullptr));
  OK(graft_find_peaks(scores, 2, 3, peaks, nullptr));
  const auto found = values_of<f64>(peaks);
  CHECK(found[0] == Approx(12).margin(0.1));
  CHECK(found[1] == Approx(33).margin(0.1));
  CHECK(found[2] == Approx(1));
  CHECK(found[5] < 0.3);
}
