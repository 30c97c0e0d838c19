// Labels and blobs, against a flood fill and closed forms.
#include <algorithm>

#include "support/pictures.h"

namespace {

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

TEST_CASE("labels are those of a flood fill in raster order", "[blobs]") {
  Rig rig(EACH_DEVICE);
  OK(graft_context_set_launch_time(rig.context(), GENERATE(50.0, 0.001)));
  const int connectivity = GENERATE(4, 8);
  const int columns = GENERATE(1, 33, 531);
  constexpr int rows = 70;
  const auto mask = random_pixels(rows * columns, 2);
  const auto expected = flood_fill(mask, rows, columns, connectivity);
  graft_array labels = rig.empty(GRAFT_I32, {rows, columns});
  i64 count = -1;
  OK(graft_label(rig.array(mask, {rows, columns}), connectivity, &count, labels, nullptr));
  CHECK(count == std::ranges::max(expected));
  CHECK((values_of<i32>(labels) == expected));
}

TEST_CASE("the blob table", "[blobs]") {
  Rig rig(EACH_DEVICE);
  graft_array labels = rig.array<i32>({1, 1, 0, 0, 1, 1, 0, 2, 0, 0, 0, 2}, {3, 4});
  graft_array grey = rig.array<i16>({-8, 2, 9, 9, 4, 6, 9, 7, 9, 9, 9, 8}, {3, 4});
  graft_array table = rig.empty(GRAFT_F64, {2, GRAFT_BLOB_COLUMNS});
  OK(graft_blobs(labels, 2, grey, table, nullptr));
  CHECK(values_of<f64>(slice(table, 0, 0, 1)) == std::vector<f64>{4, 0, 0, 2, 2, 0.5, 0.5, -8, 6, 1, 0});
  CHECK(values_of<f64>(slice(table, 0, 1, 1)) == std::vector<f64>{2, 1, 3, 2, 1, 1.5, 3, 7, 8, 7.5, 0});
}
