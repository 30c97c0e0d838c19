// The sums of a window's columns slide down the image, and the sum of those slides along each row.
#include "cpu/filters/box.h"

#include <cstring>

#include "backend/image_border.h"
#include "cpu/filters/tile.h"
#include "cpu/pixels.h"
#include "cpu/scratch.h"

namespace graft::cpu {
namespace {

constexpr i64 widest_box_image = 1 << 16;  // bounds the scratch space

bool has_whole_fill(const FilterPass& pass) {
  bool is_whole = pass.window.border != Border::constant;
  with_pixel_type(pass.in.type, [&]<class T>(T) {
    const f64 fill = pass.window.fill;
    is_whole |=
        fill == std::floor(fill) && fill >= std::numeric_limits<T>::lowest() && fill <= std::numeric_limits<T>::max();
  });
  return is_whole;
}

class SlidingBox {
 public:
  explicit SlidingBox(const FilterPass& pass) : pass_(pass), zeros_(length() * size_of(in().type)), fills_(zeros_) {
    for (i64 x = -window().left; x < in().width + window().columns - 1 - window().left; ++x) {
      if (x < 0 || x >= in().width) margins_.push_back({x, border_index(x, in().width, window().border)});
    }
    if (window().border != Border::constant) return;
    const auto pixel = fill_pixel(pass);
    const i64 size = size_of(in().type);
    for (i64 i = 0; i < length(); ++i) std::memcpy(&fills_[i * size], pixel.data(), size);
  }

  // In values of 4 bytes: of the columns' sums, of a row of results, and of slide_across's scratch space.
  i64 room() const { return (in().width + window().columns + 2 * row_step<f32>)*in().channels; }

  void filter(i64 image, i64 first, i64 end, std::byte* space) const {
    auto* const padded = reinterpret_cast<i32*>(space);
    auto* const results = reinterpret_cast<f32*>(padded + room());
    i32* const sums = padded + i64{window().left} * in().channels;
    std::fill_n(padded, room(), 0);
    const auto slide = [&](const std::byte* entering, const std::byte* leaving) {
      GRAFT_SIMD(slide_down)(in().type, entering, leaving, sums, length());
    };
    const i64 reach = window().rows - 1 - window().top;
    for (i64 y = first - window().top; y < first + reach; ++y) slide(row(image, y), zeros_.data());
    for (i64 y = first; y < end; ++y) {
      slide(row(image, y + reach), y == first ? zeros_.data() : row(image, y - window().top - 1));
      pad(sums);
      GRAFT_SIMD(slide_across)(padded, window().columns, in().channels, padded + 2 * room(), results, length());
      GRAFT_SIMD(round_pixels)
      (results, pass_.gain_in * pass_.gain_out, pass_.out.type, row_of(pass_.out, image, y), length());
    }
  }

 private:
  struct Margin {
    i64 column, source;
  };

  const Image& in() const { return pass_.in; }
  const FilterWindow& window() const { return pass_.window; }
  i64 length() const { return in().width * in().channels; }

  static std::byte* row_of(const Image& of, i64 image, i64 y) {
    return static_cast<std::byte*>(of.data) + (image * of.image_stride + y * of.row_stride) * size_of(of.type);
  }

  const std::byte* row(i64 image, i64 y) const {
    const i64 inside = border_index(y, in().height, window().border);
    return inside < 0 ? fills_.data() : row_of(in(), image, inside);
  }

  void pad(i32* sums) const {
    const i64 channels = in().channels;
    const i32 filled = window().border == Border::constant ? static_cast<i32>(window().fill) * window().rows : 0;
    for (i64 channel = 0; channel < channels; ++channel) {
      for (const auto [column, source] : margins_) {
        sums[column * channels + channel] = source < 0 ? filled : sums[source * channels + channel];
      }
    }
  }

  const FilterPass& pass_;
  std::vector<std::byte> zeros_, fills_;  // a row of each
  std::vector<Margin> margins_;
};

}  // namespace

bool can_slide_box(const FilterPass& pass) {
  const i64 largest_area = size_of(pass.in.type) == 1 ? 1 << 23 : 1 << 15;
  return pass.in.type != Type::f32 && pass.window.area() <= largest_area && pass.in.width <= widest_box_image &&
         pass.has_packed_rows() && has_whole_fill(pass);
}

void slide_box(Context& context, const FilterPass& pass) {
  const Image& in = pass.in;
  const SlidingBox box(pass);
  const i64 band = std::max(64, 2 * pass.window.rows);
  const i64 bands = ceil_div(in.height, band);
  const i64 grain = ceil_div(4096, std::min(band, in.height) * in.width);
  parallel_for_with_scratch(context, in.count * bands, grain, 12 * box.room(),
                            [&](i64 begin, i64 end, std::byte* space) {
                              for (i64 number = begin; number < end; ++number) {
                                const i64 first = number % bands * band;
                                box.filter(number / bands, first, std::min(first + band, in.height), space);
                              }
                            });
}

}  // namespace graft::cpu
