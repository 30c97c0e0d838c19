// Colour and grey levels, against closed forms.
#include "support/rig.h"

TEST_CASE("a raw frame becomes colour, then grey", "[colour]") {
  Rig rig(EACH_DEVICE);
  graft_array colour = rig.empty(GRAFT_U8, {2, 2, 4});
  graft_array grey = rig.empty(GRAFT_U8, {2, 2});
  OK(graft_demosaic(rig.array<u8>({100, 200, 30, 100}, {2, 2}), GRAFT_BAYER_GRBG, GRAFT_COLOUR_BGRA, colour, nullptr));
  CHECK(values_of<u8>(slice(colour, 0, 1, 1)) == std::vector<u8>{30, 100, 200, 255, 30, 100, 200, 255});
  OK(graft_convert_colour(colour, GRAFT_COLOUR_BGRA, GRAFT_COLOUR_GREY, grey, nullptr));
  CHECK(values_of<u8>(grey) == std::vector<u8>(4, 122));
}

TEST_CASE("Otsu's threshold, a look-up table and the integral image", "[colour]") {
  Rig rig(EACH_DEVICE);
  graft_array image = rig.array<u8>({1, 2, 9, 8, 3, 9}, {2, 3});
  graft_array level = rig.empty(GRAFT_F64, {});
  graft_array sums = rig.empty(GRAFT_I64, {3, 4});
  OK(graft_otsu(image, level, nullptr));
  CHECK(values_of<f64>(level) == std::vector<f64>{3});
  OK(graft_integral(image, sums, nullptr));
  CHECK(values_of<i64>(sums) == std::vector<i64>{0, 0, 0, 0, 0, 1, 3, 12, 0, 9, 14, 32});
  OK(graft_look_up(image, rig.array<u8>({20, 30, 40}), 2, image, nullptr));
  CHECK(values_of<u8>(image) == std::vector<u8>{20, 20, 40, 40, 30, 40});
}
