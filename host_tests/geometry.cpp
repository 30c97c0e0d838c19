// Resizing and warping, against closed forms.
#include <cmath>

#include "support/pictures.h"

TEST_CASE("resizing aligns pixel areas", "[geometry]") {
  Rig rig(EACH_DEVICE);
  const auto resized = [&](const std::vector<u8>& row, i64 width, graft_interpolation method) {
    graft_array out = rig.empty(GRAFT_U8, {1, width});
    OK(graft_resize(reshape(rig.array(row), {1, -1}), 1, width, method, out, nullptr));
    return values_of<u8>(out);
  };
  CHECK(resized({0, 100, 200, 240}, 2, GRAFT_INTERPOLATION_LINEAR) == std::vector<u8>{50, 220});
  CHECK(resized({0, 100}, 4, GRAFT_INTERPOLATION_LINEAR) == std::vector<u8>{0, 25, 75, 100});
  CHECK(resized({0, 100}, 4, GRAFT_INTERPOLATION_NEAREST) == std::vector<u8>{0, 0, 100, 100});
  CHECK(resized({0, 100}, 4, GRAFT_INTERPOLATION_CUBIC) == std::vector<u8>{0, 23, 77, 111});
  CHECK(resized({0, 90, 180}, 2, GRAFT_INTERPOLATION_AREA) == std::vector<u8>{30, 150});
}

TEST_CASE("a quarter turn moves whole pixels, between unaligned views", "[geometry]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  const auto method = GENERATE(GRAFT_INTERPOLATION_NEAREST, GRAFT_INTERPOLATION_LINEAR, GRAFT_INTERPOLATION_CUBIC);
  graft_array image = slice(rig.array(random_pixels(131 * 21), {131, 21}), 1, 2, 19);
  graft_array out = slice(rig.empty(GRAFT_U8, {19, 132}), 1, 1, 131);
  const f64 turn[] = {0, -1, 130, 1, 0, 0};
  OK(graft_warp(image, turn, 6, 19, 131, method, GRAFT_BORDER_CONSTANT, 0, out, nullptr));
  CHECK(values_of<u8>(out) == values_of<u8>(permute(slice(image, 0, 130, 131, -1), {1, 0})));
}

TEST_CASE("wild coordinates give the fill value", "[geometry]") {
  Rig rig(EACH_DEVICE);
  const f64 matrix[] = {1, 0, 0, 0, 1, GENERATE(5.36e9, std::nan(""))};
  graft_array image = rig.array(random_pixels(15), {3, 5});
  OK(graft_warp(image, matrix, 6, 3, 5, GRAFT_INTERPOLATION_LINEAR, GRAFT_BORDER_CONSTANT, 42, image, nullptr));
  CHECK(values_of<u8>(image) == std::vector<u8>(15, 42));
}

TEST_CASE("images and batches may pass the grid's limits", "[geometry]") {
  Rig rig(EACH_DEVICE);
  const Shape shape = GENERATE(Shape{1, 524'289, 3, 1}, Shape{70'000, 2, 3, 1});
  const auto pixels = random_pixels(element_count(shape));
  graft_array out = rig.empty(GRAFT_U8, shape);
  OK(graft_resize(rig.array(pixels, shape), shape[1], 3, GRAFT_INTERPOLATION_AREA, out, nullptr));
  CHECK((values_of<u8>(out) == pixels));
}

TEST_CASE("bad vision arguments are named and change nothing", "[geometry]") {
  Rig rig(EACH_DEVICE);
  graft_array out = rig.empty(GRAFT_U8, {2, 2});
  graft_array image = rig.array(random_pixels(4), {2, 2});
  graft_array spectrum = rig.empty(GRAFT_C64, {2, 2});
  const f64 matrix[6] = {};
  constexpr auto linear = GRAFT_INTERPOLATION_LINEAR;
  FAILS(graft_resize(spectrum, 2, 2, linear, out, nullptr), GRAFT_ERROR_TYPE, "image is c64");
  FAILS(graft_resize(reshape(image, {4}), 2, 2, linear, out, nullptr), GRAFT_ERROR_SHAPE, "image has shape");
  FAILS(graft_resize(image, 2, 3, linear, out, nullptr), GRAFT_ERROR_SHAPE, "out has shape");
  FAILS(graft_resize(image, i64{1} << 32, i64{1} << 32, linear, out, nullptr), GRAFT_ERROR_LIMIT, "rows");
  FAILS(graft_warp(image, matrix, 4, 2, 2, linear, GRAFT_BORDER_WRAP, 0, out, nullptr), GRAFT_ERROR_ARGUMENT, "matrix");
  FAILS(graft_label(image, 6, nullptr, out, nullptr), GRAFT_ERROR_ARGUMENT, "connectivity is 6");
  FAILS(graft_match_template(slice(image, 0, 0, 1), image, out, nullptr), GRAFT_ERROR_SHAPE, "pattern has shape");
  CHECK(values_of<u8>(out) == std::vector<u8>(4, 0xA5));
}
