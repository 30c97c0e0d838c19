// Volumes, distances and floods, against searches by brute force and closed forms.
#include <algorithm>
#include <cmath>

#include "support/pictures.h"

TEST_CASE("distances are those of a search among all zeros", "[segments]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  constexpr int depth = 3, rows = 10, columns = 70, size = depth * rows * columns;
  const std::vector<f64> spacing{GENERATE(1.0, 2.5), 1, 1};
  const auto mask = random_pixels(size, 200);
  std::vector<f64> expected(size, INFINITY);
  for (int zero = 0; zero < size; ++zero) {
    for (int at = 0; mask[zero] == 0 && at < size; ++at) {
      const int planes = at / columns / rows - zero / columns / rows;
      const int down = at / columns % rows - zero / columns % rows;
      const int across = at % columns - zero % columns;
      expected[at] =
          std::min(expected[at], std::sqrt(std::pow(spacing[0] * planes, 2) + down * down + across * across));
    }
  }
  graft_array distances = rig.empty(GRAFT_F64, {depth, rows, columns});
  OK(graft_nd_distance(rig.array(mask, {depth, rows, columns}), 3, spacing.data(), 3, nullptr, distances, nullptr));
  CHECK((values_of<f64>(distances) == expected));
}

TEST_CASE("a reconstruction is what repeated dilation comes to", "[segments]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  constexpr int rows = 21, columns = 34, size = rows * columns;
  const auto mask = random_pixels(size, 200);
  std::vector<u8> seed(size);
  for (int at = 0; at < size; at += 97) seed[at] = mask[at];
  std::vector<u8> expected = seed;
  for (std::vector<u8> before; before != expected;) {
    before = expected;
    for (int at = 0; at < size; ++at) {
      const int x = at % columns;
      for (const int other : {at - columns, at + columns, x > 0 ? at - 1 : at, x + 1 < columns ? at + 1 : at}) {
        if (other >= 0 && other < size) expected[at] = std::max(expected[at], std::min(mask[at], before[other]));
      }
    }
  }
  graft_array result = rig.empty(GRAFT_U8, {rows, columns});
  OK(graft_reconstruct(rig.array(seed, {rows, columns}), rig.array(mask, {rows, columns}), 2, 4, 0, result, nullptr));
  CHECK((values_of<u8>(result) == expected));
}

TEST_CASE("a watershed splits a plateau in its middle, and its parts can be measured", "[segments]") {
  Rig rig(EACH_DEVICE);
  graft_array levels = rig.array<u8>({0, 5, 5, 5, 5, 5, 5, 0}, {1, 8});
  graft_array labels = rig.array<i32>({1, 0, 0, 0, 0, 0, 0, 2}, {1, 8});
  OK(graft_watershed(levels, labels, nullptr, 2, 4, labels, nullptr));
  CHECK(values_of<i32>(labels) == std::vector<i32>{1, 1, 1, 1, 2, 2, 2, 2});
  graft_array table = rig.empty(GRAFT_F64, {2, GRAFT_REGION_COLUMNS});
  OK(graft_measure(labels, 2, levels, 2, nullptr, 0, nullptr, 0, table, nullptr));
  const auto second = values_of<f64>(slice(table, 0, 1, 1));
  CHECK(second[GRAFT_REGION_AREA_CONVEX] == 4);
  CHECK(second[GRAFT_REGION_CENTROID + 2] == 5.5);
  CHECK(second[GRAFT_REGION_FERET_DIAMETER_MAX] == 4);
  CHECK(second[GRAFT_REGION_INTENSITY_MEAN] == 3.75);
}
