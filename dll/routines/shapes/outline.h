// The edges of a pattern and their geometry, on the host.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/numbers.h"

namespace graft::routines {

struct Place {
  f64 row, column;

  // Anticlockwise as displayed.
  Place turned(f64 angle) const;
};

struct Edge {
  Place place;
  Place normal;  // towards the bright side
  f64 strength;
};

struct Rectangle {
  Place centre;
  f64 angle;
  f64 height, width;
};

// The ridges of the gradient of a packed image, to a fraction of a pixel, in raster order.
std::vector<Edge> ridges(std::span<const f32> pixels, i64 rows, i64 columns);

// Those that stand out beside the strongest `leaders` of them, and beside the noise.
std::vector<Edge> strong_edges(std::vector<Edge> edges, i64 leaders);

// About so many of them, evenly spread.
std::vector<Edge> thinned(std::span<const Edge> edges, i64 most);

Place centroid_of(std::span<const Edge> edges);
f64 radius_of(std::span<const Edge> edges, Place centre);
Rectangle smallest_rectangle(std::span<const Edge> edges);

// The place at which a good share of the normals point, if there is one: the middle of a disc or a gear.
std::optional<Place> pivot_of(std::span<const Edge> edges);

}  // namespace graft::routines
