#include "support/rig.h"

TEST_CASE("Rearranging small rows", "[rearrange]") {
  Rig rig(EACH_DEVICE);
  using Row = std::vector<i32>;
  graft_array row = rig.array(Row{1, 2, 3});
  graft_array nine = rig.empty(GRAFT_I32, {9});
  const Shape widths{5, 1};
  OK(graft_pad(row, widths.data(), 2, GRAFT_BORDER_MIRROR, 0, nine, nullptr));
  CHECK(values_of<i32>(nine) == Row{2, 1, 2, 3, 2, 1, 2, 3, 2});
  const std::vector<graft_array> parts{row, slice(nine, 0, 0, 6)};
  OK(graft_concatenate(parts.data(), 2, 0, nine, nullptr));
  CHECK(values_of<i32>(nine) == Row{1, 2, 3, 2, 1, 2, 3, 2, 1});
  OK(graft_fft_shift(row, nullptr, 0, row, nullptr));
  CHECK(values_of<i32>(row) == Row{3, 1, 2});
  FAILS(graft_take(row, rig.array(Row{0, 3, 1}), 0, GRAFT_INDEXING_CHECKED, row, nullptr), GRAFT_ERROR_ARGUMENT,
        "-3 to 2");
  OK(graft_take(row, rig.array(Row{-1, 0, 0}), 0, GRAFT_INDEXING_CHECKED, row, nullptr));
  CHECK(values_of<i32>(row) == Row{2, 3, 3});
}
