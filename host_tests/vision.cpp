// Geometry, colour, template matching and blobs, against closed forms and naive references.
#include <algorithm>
#include <cmath>
#include <random>

#include "support/rig.h"

namespace {

std::vector<u8> noise(i64 count, int levels = 256) {
  std::mt19937 random(5);
  std::vector<u8> values(static_cast<std::size_t>(count));
  for (u8& value : values) value = static_cast<u8>(random() % levels);
  return values;
}

std::vector<i32> flood_fill(const std::vector<u8>& mask, int rows, int columns, int connectivity) {
  std::vector<i32> labels(mask.size());
  i32 count = 0;
  for (int seed = 0; seed < rows * columns; ++seed) {
    if (mask[seed] == 0 || labels[seed] != 0) continue;
    labels[seed] = ++count;
    for (std::vector<int> open{seed}; !open.empty();) {
      const int at = open.back();
      open.pop_back();
      for (int side = 0; side < 9; ++side) {
        const int row = at / columns + side / 3 - 1;
        const int column = at % columns + side % 3 - 1;
        const int next = row * columns + column;
        if (row < 0 || row >= rows || column < 0 || column >= columns || (connectivity == 4 && side % 2 == 0)) continue;
        if (mask[next] == 0 || labels[next] != 0) continue;
        labels[next] = count;
        open.push_back(next);
      }
    }
  }
  return labels;
}

}  // namespace

TEST_CASE("resizing aligns pixel areas", "[vision]") {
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

TEST_CASE("a quarter turn moves whole pixels, between unaligned views", "[vision]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  const auto method = GENERATE(GRAFT_INTERPOLATION_NEAREST, GRAFT_INTERPOLATION_LINEAR, GRAFT_INTERPOLATION_CUBIC);
  graft_array image = slice(rig.array(noise(131 * 21), {131, 21}), 1, 2, 19);
  graft_array out = slice(rig.empty(GRAFT_U8, {19, 132}), 1, 1, 131);
  const f64 turn[] = {0, -1, 130, 1, 0, 0};
  OK(graft_warp(image, turn, 6, 19, 131, method, GRAFT_BORDER_CONSTANT, 0, out, nullptr));
  CHECK(values_of<u8>(out) == values_of<u8>(permute(slice(image, 0, 130, 131, -1), {1, 0})));
}

TEST_CASE("wild coordinates give the fill value", "[vision]") {
  Rig rig(EACH_DEVICE);
  const f64 matrix[] = {1, 0, 0, 0, 1, GENERATE(5.36e9, std::nan(""))};
  graft_array image = rig.array(noise(15), {3, 5});
  OK(graft_warp(image, matrix, 6, 3, 5, GRAFT_INTERPOLATION_LINEAR, GRAFT_BORDER_CONSTANT, 42, image, nullptr));
  CHECK(values_of<u8>(image) == std::vector<u8>(15, 42));
}

TEST_CASE("images and batches may pass the grid's limits", "[vision]") {
  Rig rig(EACH_DEVICE);
  const Shape shape = GENERATE(Shape{1, 524'289, 3, 1}, Shape{70'000, 2, 3, 1});
  const auto pixels = noise(element_count(shape));
  graft_array out = rig.empty(GRAFT_U8, shape);
  OK(graft_resize(rig.array(pixels, shape), shape[1], 3, GRAFT_INTERPOLATION_AREA, out, nullptr));
  CHECK((values_of<u8>(out) == pixels));
}

TEST_CASE("a raw frame becomes colour, then grey", "[vision]") {
  Rig rig(EACH_DEVICE);
  graft_array colour = rig.empty(GRAFT_U8, {2, 2, 4});
  graft_array grey = rig.empty(GRAFT_U8, {2, 2});
  OK(graft_demosaic(rig.array<u8>({100, 200, 30, 100}, {2, 2}), GRAFT_BAYER_GRBG, GRAFT_COLOUR_BGRA, colour, nullptr));
  CHECK(values_of<u8>(slice(colour, 0, 1, 1)) == std::vector<u8>{30, 100, 200, 255, 30, 100, 200, 255});
  OK(graft_convert_colour(colour, GRAFT_COLOUR_BGRA, GRAFT_COLOUR_GREY, grey, nullptr));
  CHECK(values_of<u8>(grey) == std::vector<u8>(4, 122));
}

TEST_CASE("labels are those of a flood fill in raster order", "[vision]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  const int connectivity = GENERATE(4, 8);
  const int columns = GENERATE(1, 33, 531);
  constexpr int rows = 70;
  const auto mask = noise(rows * columns, 2);
  const auto expected = flood_fill(mask, rows, columns, connectivity);
  graft_array labels = rig.empty(GRAFT_I32, {rows, columns});
  i64 count = -1;
  OK(graft_label(rig.array(mask, {rows, columns}), connectivity, &count, labels, nullptr));
  CHECK(count == std::ranges::max(expected));
  CHECK((values_of<i32>(labels) == expected));
}

TEST_CASE("the blob table", "[vision]") {
  Rig rig(EACH_DEVICE);
  graft_array labels = rig.array<i32>({1, 1, 0, 0, 1, 1, 0, 2, 0, 0, 0, 2}, {3, 4});
  graft_array grey = rig.array<i16>({-8, 2, 9, 9, 4, 6, 9, 7, 9, 9, 9, 8}, {3, 4});
  graft_array table = rig.empty(GRAFT_F64, {2, GRAFT_BLOB_COLUMNS});
  OK(graft_blobs(labels, 2, grey, table, nullptr));
  CHECK(values_of<f64>(slice(table, 0, 0, 1)) == std::vector<f64>{4, 0, 0, 2, 2, 0.5, 0.5, -8, 6, 1, 0});
  CHECK(values_of<f64>(slice(table, 0, 1, 1)) == std::vector<f64>{2, 1, 3, 2, 1, 1.5, 3, 7, 8, 7.5, 0});
}

TEST_CASE("Otsu's threshold, a look-up table and the integral image", "[vision]") {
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

TEST_CASE("a pattern is found where it was cut out", "[vision]") {
  Rig rig(EACH_DEVICE);
  graft_array image = rig.array(noise(50 * 71), {50, 71});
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

TEST_CASE("bad vision arguments are named and change nothing", "[vision]") {
  Rig rig(EACH_DEVICE);
  graft_array out = rig.empty(GRAFT_U8, {2, 2});
  graft_array image = rig.array(noise(4), {2, 2});
  graft_array doubles = rig.empty(GRAFT_F64, {2, 2});
  const f64 matrix[6] = {};
  constexpr auto linear = GRAFT_INTERPOLATION_LINEAR;
  FAILS(graft_resize(doubles, 2, 2, linear, out, nullptr), GRAFT_ERROR_TYPE, "image is f64");
  FAILS(graft_resize(reshape(image, {4}), 2, 2, linear, out, nullptr), GRAFT_ERROR_SHAPE, "image has shape");
  FAILS(graft_resize(image, 2, 3, linear, out, nullptr), GRAFT_ERROR_SHAPE, "out has shape");
  FAILS(graft_resize(image, i64{1} << 32, i64{1} << 32, linear, out, nullptr), GRAFT_ERROR_LIMIT, "rows");
  FAILS(graft_warp(image, matrix, 4, 2, 2, linear, GRAFT_BORDER_WRAP, 0, out, nullptr), GRAFT_ERROR_ARGUMENT, "matrix");
  FAILS(graft_label(image, 6, nullptr, out, nullptr), GRAFT_ERROR_ARGUMENT, "connectivity is 6");
  FAILS(graft_match_template(slice(image, 0, 0, 1), image, out, nullptr), GRAFT_ERROR_SHAPE, "pattern has shape");
  CHECK(values_of<u8>(out) == std::vector<u8>(4, 0xA5));
}
