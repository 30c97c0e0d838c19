#include "routines/shapes/outline.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace graft::routines {
namespace {

f64 distance_between(Place a, Place b) { return std::hypot(a.row - b.row, a.column - b.column); }

// How far the line along an edge's normal passes from a place.
f64 miss_of(const Edge& edge, Place place) {
  return (edge.place.row - place.row) * edge.normal.column - (edge.place.column - place.column) * edge.normal.row;
}

}  // namespace

Place Place::turned(f64 angle) const {
  const f64 cosine = std::cos(angle), sine = std::sin(angle);
  return {cosine * row - sine * column, sine * row + cosine * column};
}

std::vector<Edge> ridges(std::span<const f32> pixels, i64 rows, i64 columns) {
  const auto gradient = [&](i64 at) {
    const auto scharr = [&](i64 along, i64 aside) {
      const auto rise = [&](i64 middle) { return f64{pixels[middle + along]} - pixels[middle - along]; };
      return (3 * rise(at - aside) + 10 * rise(at) + 3 * rise(at + aside)) / 32;
    };
    return Place{scharr(columns, 1), scharr(1, columns)};
  };
  std::vector<f32> sizes(pixels.size());
  for (i64 at = columns + 1; at < (rows - 1) * columns - 1; ++at) {
    const auto [down, across] = gradient(at);
    sizes[at] = static_cast<f32>(std::sqrt(down * down + across * across));
  }
  std::vector<Edge> edges;
  for (i64 row = 2; row < rows - 2; ++row) {
    for (i64 column = 2; column < columns - 2; ++column) {
      const i64 at = row * columns + column;
      const auto [down, across] = gradient(at);
      const bool is_flat = std::abs(down) > std::abs(across);
      const i64 step = is_flat ? columns : 1;
      const f64 before = sizes[at - step], own = sizes[at], after = sizes[at + step];
      if (!(own > before && own >= after && std::isfinite(own))) continue;
      const f64 shift = (after - before) / (2 * (2 * own - before - after));
      edges.push_back(
          {{static_cast<f64>(row) + (is_flat ? shift : 0), static_cast<f64>(column) + (is_flat ? 0 : shift)},
           {down / own, across / own},
           own});
    }
  }
  return edges;
}

std::vector<Edge> strong_edges(std::vector<Edge> edges, i64 leaders) {
  if (edges.empty()) return edges;
  std::vector<f64> strengths(edges.size());
  std::ranges::transform(edges, strengths.begin(), &Edge::strength);
  const auto ranked = [&](i64 rank) {
    std::ranges::nth_element(strengths, strengths.begin() + rank, std::greater());
    return strengths[rank];
  };
  const f64 strong = ranked(std::min(leaders, std::ssize(edges) / 8));
  const f64 least = std::clamp(3 * ranked(std::ssize(edges) * 3 / 4), 0.2 * strong, 0.4 * strong);
  std::erase_if(edges, [&](const Edge& edge) { return edge.strength < least; });
  return edges;
}

std::vector<Edge> thinned(std::span<const Edge> edges, i64 most) {
  // A fixed stride could keep one side of a part and lose the other.
  std::vector<Edge> kept;
  f64 phase = 0;
  for (const Edge& edge : edges) {
    if (phase * static_cast<f64>(edges.size()) < static_cast<f64>(most)) kept.push_back(edge);
    phase = std::fmod(phase + std::numbers::phi, 1.0);
  }
  return kept;
}

Place centroid_of(std::span<const Edge> edges) {
  Place sum{};
  for (const Edge& edge : edges) sum = {sum.row + edge.place.row, sum.column + edge.place.column};
  return {sum.row / static_cast<f64>(edges.size()), sum.column / static_cast<f64>(edges.size())};
}

f64 radius_of(std::span<const Edge> edges, Place centre) {
  f64 radius = 0;
  for (const Edge& edge : edges) radius = std::max(radius, distance_between(edge.place, centre));
  return radius;
}

Rectangle smallest_rectangle(std::span<const Edge> edges) {
  Rectangle best{.height = INFINITY, .width = INFINITY};
  for (int degrees = 0; degrees < 90; ++degrees) {
    const f64 angle = degrees * std::numbers::pi / 180;
    Place low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};
    for (const Edge& edge : edges) {
      const auto [row, column] = edge.place.turned(-angle);
      low = {std::min(low.row, row), std::min(low.column, column)};
      high = {std::max(high.row, row), std::max(high.column, column)};
    }
    const Place middle{(low.row + high.row) / 2, (low.column + high.column) / 2};
    const Rectangle box{middle.turned(angle), angle, high.row - low.row + 1, high.column - low.column + 1};
    if (box.height * box.width < best.height * best.width) best = box;
  }
  return best;
}

std::optional<Place> pivot_of(std::span<const Edge> edges) {
  // The least sum of the misses' sizes, by reweighting.
  const Place centroid = centroid_of(edges);
  Place pivot = centroid;
  for (int round = 0; round < 30; ++round) {
    f64 yy = 1e-6, yx = 0, xx = 1e-6, y = 0, x = 0;
    for (const Edge& edge : edges) {
      const f64 miss = miss_of(edge, pivot), weight = 1 / (1 + std::abs(miss));
      const f64 down = edge.normal.column, across = -edge.normal.row;
      yy += weight * down * down, yx += weight * down * across, xx += weight * across * across;
      y += weight * down * miss, x += weight * across * miss;
    }
    const f64 determinant = yy * xx - yx * yx;
    pivot = {pivot.row + (xx * y - yx * x) / determinant, pivot.column + (yy * x - yx * y) / determinant};
  }
  const i64 pointing = std::ranges::count_if(edges, [&](const Edge& edge) {
    return std::abs(miss_of(edge, pivot)) < 0.15 * distance_between(edge.place, pivot);
  });
  if (4 * pointing < std::ssize(edges) || !(distance_between(pivot, centroid) < radius_of(edges, centroid))) return {};
  return pivot;
}

}  // namespace graft::routines
