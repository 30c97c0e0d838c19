// Pixels are picked one footprint at a time, and blended as vectors. Results at the border are then made one by one.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/parallel.h"
#include "core/type.h"
#include "cpu/geometry/blends.h"
#include "cpu/geometry/resampling.h"

namespace graft::cpu {
namespace {

// Into the footprints' rows, or for one tap straight into the result.
template <int Taps, i64 Size, i64 Channels>
void pick_footprints(const std::byte* origin, i64 row_stride, Footprints& footprints, std::byte* out) {
  constexpr i64 bytes = Taps * Size * Channels;
  const auto pick = [&footprints, origin, row_stride, out](i64 i) {
    const std::byte* corner = origin + footprints.corners[i] * Size;
    for (i64 k = 0; k < Taps; ++k) {
      std::memcpy((Taps == 1 ? out : footprints.pixels[k]) + i * bytes, corner + k * row_stride * Size, bytes);
    }
  };
  i64 i = 0;
  for (const i64 count = footprints.count; i + 4 <= count; i += 4) {
    pick(i), pick(i + 1), pick(i + 2), pick(i + 3);
  }
  for (; i < footprints.count; ++i) pick(i);
}

bool can_pick_from(const Image& pixels, i32 taps, i32 overread) {
  const i64 span = pixels.height * std::abs(pixels.row_stride) + pixels.width * pixels.channels;
  return pixels.height >= taps && pixels.width >= taps + overread && span <= std::numeric_limits<i32>::max();
}

bool sees_only_fill(const Surface& surface, Position position) {
  const auto is_far = [](i64 place, i64 size) { return place >> 32 < -3 || place >> 32 > size + 1; };
  return surface.border == Border::constant &&
         (is_far(position.row, surface.pixels.height) || is_far(position.column, surface.pixels.width));
}

// The results of a row from `first` on, as many as the footprints count.
template <class T, int Taps>
void warp_run(const Surface& source, const T* origin, const Mapping& mapping, i32 row, i32 first,
              Footprints& footprints, T* out) {
  constexpr i64 size = sizeof(T);
  static constexpr std::array by_channels{pick_footprints<Taps, size, 1>, pick_footprints<Taps, size, 2>,
                                          pick_footprints<Taps, size, 3>, pick_footprints<Taps, size, 4>};
  const Image& pixels = source.pixels;
  const bool is_read_in_place = Taps == 2 && pixels.channels == 1;
  footprints.overread = is_read_in_place && size == 1 ? 2 : 0;
  const i32 outside = can_pick_from(pixels, Taps, footprints.overread)
                          ? GRAFT_SIMD(locate_footprints)(pixels, mapping, row, first, footprints)
                          : footprints.count;
  if (outside < footprints.count && is_read_in_place) {
    GRAFT_SIMD(blend_in_place)(pixels, origin, footprints, out);
  } else if (outside < footprints.count) {
    by_channels[pixels.channels - 1](reinterpret_cast<const std::byte*>(origin), pixels.row_stride, footprints,
                                     reinterpret_cast<std::byte*>(out));
    if (Taps > 1) GRAFT_SIMD(blend_footprints)(source, footprints, out);
  }
  for (i32 i = 0; outside > 0 && i < footprints.count; ++i, out += pixels.channels) {
    if (outside < footprints.count && footprints.is_outside[i] == 0) continue;
    const Position position = mapping.at(row, first + i);
    if (sees_only_fill(source, position)) {
      for (i32 channel = 0; channel < pixels.channels; ++channel) out[channel] = static_cast<T>(source.fill);
    } else {
      sample<T, Taps>(source, origin, position, out);
    }
  }
}

}  // namespace

// In tiles, so that a turned image is read from the cache.
void warp_image(const Surface& source, std::span<const Mapping> mappings, const Image& target, Interpolation method) {
  constexpr i64 tile_rows = 16;
  constexpr i32 tile_columns = 8 * most_picked;
  const i64 strips = ceil_div(target.height, tile_rows);
  const i64 across = ceil_div(target.width, tile_columns);
  const i64 grain = ceil_div(1 << 15, std::min(tile_rows, target.height) * std::min(tile_columns, target.columns()));
  with_pixel_type_and_taps(target.type, method, [&]<class T, class Taps>(T, Taps) {
    parallel_for(target.count * strips * across, grain, [&](i64 begin, i64 end) {
      Footprints footprints{.taps = Taps::value};
      for (i64 tile = begin; tile < end; ++tile) {
        const i64 image = tile / across / strips;
        const auto left = static_cast<i32>(tile % across * tile_columns);
        const auto top = static_cast<i32>(tile / across % strips * tile_rows);
        for (i32 row = top; row < std::min(top + tile_rows, target.height); ++row) {
          for (i32 first = left; first < std::min(left + tile_columns, target.columns()); first += most_picked) {
            footprints.count = std::min(most_picked, target.columns() - first);
            warp_run<T, Taps::value>(source, source.pixels.row<T>(image, 0), mappings[mappings.size() > 1 ? image : 0],
                                     row, first, footprints, target.row<T>(image, row) + first * target.channels);
          }
        }
      }
    });
  });
}

}  // namespace graft::cpu
