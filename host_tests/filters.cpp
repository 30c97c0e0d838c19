#include <algorithm>
#include <functional>
#include <numeric>
#include <thread>

#include "support/pictures.h"

namespace {

constexpr graft_border mirror = GRAFT_BORDER_MIRROR;

// Applies `pick` to the values of each pixel's window, with the nearest pixel standing for those outside.
template <class T>
std::vector<T> each_window(const std::vector<T>& pixels, int width, int rows, int columns,
                           const std::function<T(std::vector<T>&)>& pick) {
  const int height = static_cast<int>(pixels.size()) / width;
  std::vector<T> results;
  std::vector<T> window(static_cast<std::size_t>(rows * columns));
  for (int at = 0; at < height * width; ++at) {
    for (int i = 0; i < rows * columns; ++i) {
      const int y = std::clamp(at / width + i / columns - rows / 2, 0, height - 1);
      window[i] = pixels[y * width + std::clamp(at % width + i % columns - columns / 2, 0, width - 1)];
    }
    results.push_back(pick(window));
  }
  return results;
}

template <class T>
void check_rank_filters(Rig& rig, int rows, int columns) {
  INFO(rows << " x " << columns);
  constexpr int height = 9;
  constexpr int width = 67;
  const auto pixels = random_pixels<T>(height * width);
  graft_array image = rig.array(pixels, {height, width});
  graft_array out = rig.empty(type_of<T>, {height, width});
  const auto expect_rank = [&](int rank) {
    CHECK(values_of<T>(out) == each_window<T>(pixels, width, rows, columns, [&](std::vector<T>& window) {
            std::nth_element(window.begin(), window.begin() + rank, window.end());
            return window[rank];
          }));
  };
  OK(graft_erode(image, rows, columns, nullptr, 0, GRAFT_BORDER_NEAREST, 0, out, nullptr));
  expect_rank(0);
  OK(graft_median(image, rows, columns, GRAFT_BORDER_NEAREST, 0, out, nullptr));
  expect_rank(rows * columns / 2);
  OK(graft_dilate(image, rows, columns, nullptr, 0, GRAFT_BORDER_NEAREST, 0, out, nullptr));
  expect_rank(rows * columns - 1);
}

}  // namespace

TEST_CASE("A window may be wider than the image", "[filters]") {
  Rig rig(EACH_DEVICE);
  const std::pair<graft_border, std::vector<u8>> cases[] = {{mirror, {17, 18, 19}},
                                                            {GRAFT_BORDER_REFLECT, {20, 18, 16}},
                                                            {GRAFT_BORDER_NEAREST, {16, 18, 20}},
                                                            {GRAFT_BORDER_WRAP, {18, 18, 18}},
                                                            {GRAFT_BORDER_CONSTANT, {6, 6, 6}}};
  const std::vector<f64> ones(9, 1);
  graft_array row = rig.array<u8>({1, 2, 3}, {1, 3});
  for (const auto& [border, expected] : cases) {
    graft_array general = rig.empty(GRAFT_U8, {1, 3});
    graft_array separable = rig.empty(GRAFT_U8, {3, 1});
    OK(graft_correlate(row, 1, 9, ones.data(), 9, border, 0, general, nullptr));
    OK(graft_correlate_separable(permute(row, {1, 0}), ones.data(), 9, ones.data(), 1, border, 0, separable, nullptr));
    CHECK(values_of<u8>(general) == expected);
    CHECK(values_of<u8>(separable) == expected);
  }
}

TEST_CASE("Rank filters pick the right value of each window", "[filters]") {
  Rig rig(EACH_DEVICE);
  for (const auto& [rows, columns] : {std::pair{3, 3}, {5, 5}, {7, 7}, {2, 5}, {1, 35}, {34, 2}}) {
    check_rank_filters<u8>(rig, rows, columns);
    check_rank_filters<f32>(rig, rows, columns);
  }
}

TEST_CASE("A Gaussian turns an impulse into its own curve", "[filters]") {
  Rig rig(EACH_DEVICE);
  constexpr int side = 71;
  std::vector<f32> impulse(side * side);
  impulse[side * side / 2] = 1;
  for (const f64 sigma : {2.0, 7.0}) {
    graft_array out = rig.empty(GRAFT_F32, {side, side});
    OK(graft_gaussian(rig.array(impulse, {side, side}), sigma, 3, -1, -1, mirror, 0, out, nullptr));
    const auto values = values_of<f32>(out);
    const auto at = [&](int y, int x) { return values[side * side / 2 + y * side + x]; };
    CHECK(std::accumulate(values.begin(), values.end(), 0.0) == Approx(1));
    CHECK(at(-5, 6) / at(0, 0) == Approx(std::exp(-12.5 / (sigma * sigma) - 2)));
    CHECK(at(0, 12) > 0);
    CHECK(at(0, 13) == 0);
  }
}

TEST_CASE("Sobel and the bilateral filter see a step", "[filters]") {
  Rig rig(EACH_DEVICE);
  const std::vector<u8> pixels{200, 200, 10, 10, 200, 200, 10, 10};
  graft_array step = rig.array(pixels, {2, 4});
  graft_array result = nullptr;
  OK(graft_sobel(step, 0, 1, 3, mirror, 0, nullptr, &result));
  CHECK(values_of<f32>(result) == std::vector<f32>{0, -760, -760, 0, 0, -760, -760, 0});
  OK(graft_bilateral(step, 5, 5, 3, 10, mirror, 0, nullptr, &result));
  CHECK(values_of<u8>(result) == pixels);
  OK(graft_bilateral(step, 1, 3, 1e9, 1e9, mirror, 0, nullptr, &result));
  CHECK(values_of<u8>(result) == std::vector<u8>{200, 137, 73, 10, 200, 137, 73, 10});
}

TEST_CASE("Opening and closing keep what the mask fits, in place", "[filters]") {
  Rig rig(EACH_DEVICE);
  const u8 mask[] = {1, 1, 0, 255};
  graft_array row = rig.array<i16>({0, 0, 0, 5, 5, 0, 5, 0, 9, 0, 0, 0}, {1, 12});
  graft_array result = nullptr;
  OK(graft_open(row, 1, 4, mask, 4, GRAFT_BORDER_CONSTANT, 0, nullptr, &result));
  CHECK(values_of<i16>(result) == std::vector<i16>{0, 0, 0, 5, 5, 0, 5, 0, 0, 0, 0, 0});
  OK(graft_close(row, 1, 2, nullptr, 0, GRAFT_BORDER_CONSTANT, 0, nullptr, &result));
  CHECK(values_of<i16>(result) == std::vector<i16>{0, 0, 0, 5, 5, 5, 5, 5, 9, 0, 0, 0});
}

TEST_CASE("A median into its own input equals one into a new array", "[filters]") {
  Rig rig(EACH_DEVICE);
  graft_array image = rig.array(random_pixels(200 * 301), {200, 301});
  graft_array apart = nullptr;
  OK(graft_median(image, 7, 7, mirror, 0, nullptr, &apart));
  OK(graft_median(image, 7, 7, mirror, 0, image, nullptr));
  CHECK(values_of<u8>(image) == values_of<u8>(apart));
}

TEST_CASE("A very tall image is filtered like a short one", "[filters][heavy]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 height = 524281;
  graft_array tall = rig.array(random_pixels(height * 3), {height, 3});
  graft_array whole = rig.empty(GRAFT_U8, {height, 3});
  graft_array end = rig.empty(GRAFT_U8, {100, 3});
  OK(graft_gaussian(tall, 1, 1, -1, -1, mirror, 0, whole, nullptr));
  OK(graft_gaussian(slice(tall, 0, height - 100, 100), 1, 1, -1, -1, mirror, 0, end, nullptr));
  CHECK(values_of<u8>(slice(whole, 0, height - 96, 96)) == values_of<u8>(slice(end, 0, 4, 96)));
}

TEST_CASE("Threads with different Gaussians each get the bits of a run alone", "[filters][heavy]") {
  Rig rig(EACH_DEVICE);
  struct Worker {
    f64 sigma;
    graft_array image, out;
    std::vector<f32> alone;
    int matches = 0;

    graft_status blur() const { return graft_gaussian(image, sigma, sigma, -1, -1, mirror, 0, out, nullptr); }
    void repeat() {
      std::vector<f32> found(alone.size());
      for (int round = 0; round < 1000; ++round) {
        const auto bytes = static_cast<i64>(found.size() * sizeof(f32));
        if (blur() == GRAFT_OK && graft_array_download(out, found.data(), bytes, nullptr, 0) == GRAFT_OK) {
          matches += found == alone ? 1 : 0;
        }
      }
    }
  };
  const auto worker = [&](unsigned sigma) {
    Worker made{static_cast<f64>(sigma), rig.array(random_pixels<f32>(400, 256, sigma), {20, 20}),
                rig.empty(GRAFT_F32, {20, 20})};
    OK(made.blur());
    made.alone = values_of<f32>(made.out);
    return made;
  };
  Worker first = worker(1);
  Worker second = worker(5);
  std::thread other(&Worker::repeat, &second);
  first.repeat();
  other.join();
  CHECK(first.matches == 1000);
  CHECK(second.matches == 1000);
}

TEST_CASE("A filter refuses a wrong type, rank or window, and changes nothing", "[filters]") {
  Rig rig(EACH_DEVICE);
  const auto pixels = random_pixels(12);
  graft_array image = rig.array(pixels, {3, 4});
  const u8 mask[4] = {};
  const f64 weights[3] = {1, 2, 1};
  FAILS(graft_box(rig.empty(GRAFT_C64, {3, 4}), 3, 3, mirror, 0, image, nullptr), GRAFT_ERROR_TYPE, "image is c64");
  FAILS(graft_median(reshape(image, {12}), 3, 3, mirror, 0, image, nullptr), GRAFT_ERROR_SHAPE, "(H, W)");
  FAILS(graft_box(image, 3, -3, mirror, 0, image, nullptr), GRAFT_ERROR_ARGUMENT, "columns is -3");
  FAILS(graft_box(image, 65536, 3, mirror, 0, image, nullptr), GRAFT_ERROR_LIMIT, "65535");
  FAILS(graft_erode(image, 3, 3, mask, 4, mirror, 0, image, nullptr), GRAFT_ERROR_ARGUMENT, "needs 9");
  FAILS(graft_close(image, 2, 2, mask, 4, mirror, 0, image, nullptr), GRAFT_ERROR_ARGUMENT, "all zeros");
  FAILS(graft_correlate(image, 3, 3, weights, 3, mirror, 0, image, nullptr), GRAFT_ERROR_ARGUMENT, "needs 9");
  CHECK(values_of<u8>(image) == pixels);
}
