#include "routines/shapes/model.h"

#include "backend/shapes_sweep.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/rearrange.h"
#include "routines/images.h"
#include "routines/shapes/parts/shape_probe.graft.h"
#include "routines/shapes/pyramid.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 longest_pattern = 4096;
constexpr i64 fewest_edges = 8;

// The top level is the last at which the part still has this radius and this many edge points.
constexpr f64 top_radius = 10;
constexpr i64 top_edges = 32;

// A part that would be narrower than this there looks like any line, and starts one level lower.
constexpr f64 top_breadth = 8;

// Neighbouring poses differ by this many pixels of the top level, at the part's rim.
constexpr f64 pose_spacing = 1.25;

i64 most_points(int level, int top) { return level == 0 && top > 0 ? 1024 : std::min(96 << (top - level), 512); }

void check_pattern(const Array& pattern, const Array* mask) {
  const Image image = checked_image(pattern, "pattern");
  check_one_channel(image, "pattern");
  if (image.count != 1 || pattern.empty())
    fail(Status::shape, "pattern has shape {}, but must be one image that is not empty", to_text(pattern.shape));
  if (std::max(image.height, image.width) > longest_pattern)
    fail(Status::limit, "pattern is {} x {}, but a side is at most {}", image.height, image.width, longest_pattern);
  if (!mask) return;
  checked_image(*mask, "mask");
  if (as_batch(*mask).shape != as_batch(pattern).shape) {
    fail(Status::shape, "mask has shape {}, but must have the pattern's, {}", to_text(mask->shape),
         to_text(pattern.shape));
  }
}

void check_ranges(f64 least_angle, f64 greatest_angle, f64 least_scale, f64 greatest_scale) {
  if (!(least_angle <= greatest_angle && greatest_angle - least_angle <= 360 && std::abs(least_angle) <= 720)) {
    fail(Status::argument, "the angles are from {} to {}, but must start within 720 degrees of 0 and rise by 0 to 360",
         least_angle, greatest_angle);
  }
  if (!(0.25 <= least_scale && least_scale <= greatest_scale && greatest_scale <= 4)) {
    fail(Status::argument, "the scales are from {} to {}, but must be in order, and from 0.25 to 4", least_scale,
         greatest_scale);
  }
}

// A pattern with a margin, so that an edge near its side is still one on the coarse levels.
class Pattern {
 public:
  Pattern(const Array& pattern, const Array* mask, int top)
      : rows_(image_of(pattern).height), columns_(image_of(pattern).width), margin_(i64{4} << top) {
    const Array plane = pattern.with(as_batch(pattern).selected(3, 0).selected(0, 0));
    levels_ = shape_pyramid(pad(convert(plane, Type::f32), Dims::filled(4, margin_), Border::nearest, 0), top);
    if (mask) mask_ = download_values<u8>(evaluate("mask != 0", {{"mask", *mask}}));
  }

  // In the pixels of the finest level, as are all places here.
  Place centre() const {
    return {static_cast<f64>(2 * margin_ + rows_ - 1) / 2, static_cast<f64>(2 * margin_ + columns_ - 1) / 2};
  }

  std::vector<Edge> edges(int level) const {
    const Array& plane = levels_[level];
    std::vector<Edge> found = ridges(download_values<f32>(plane), plane.shape[0], plane.shape[1]);
    const auto finest = [&](f64 at) { return std::ldexp(at + 0.5, level) - 0.5; };
    for (Edge& edge : found) edge.place = {finest(edge.place.row), finest(edge.place.column)};
    std::erase_if(found, [&](const Edge& edge) { return !covers(edge.place, level); });
    return strong_edges(std::move(found), (rows_ + columns_) >> (level + 2));
  }

  // A level of the model. It leaves in `edges`, counted from the origin, those that the search's own probe finds well.
  Array measured(int level, Place origin, std::vector<Edge>& edges) const {
    for (Edge& edge : edges) edge.place = {edge.place.row - origin.row, edge.place.column - origin.column};
    const Array given = table_of(edges, std::vector<f32>(edges.size()));
    const Array pose =
        upload_values(given.context(), Type::f64, {1, 5}, std::vector<f64>{origin.row, origin.column, 0, 1, 1});
    Formula probe(
        given.context(),
        std::string(embedded::shape_probe) + "offsets = offset; strengths = strength; agreements = agreement",
        {{"image", levels_[level]}, {"points", given}, {"poses", convert(pose, Type::f32)}, {"unit", 1 << level}});
    probe.run();
    const auto values = [&](std::string_view name) { return download_values<f32>(probe.get_array(name)); };
    const auto offsets = values("offsets"), strengths = values("strengths"), agreements = values("agreements");
    std::vector<Edge> kept;
    std::vector<f32> kept_offsets;
    for (std::size_t k = 0; k < edges.size(); ++k) {
      if (!(agreements[k] > 0.95F && std::abs(offsets[k]) < 0.5F)) continue;
      kept.push_back({edges[k].place, edges[k].normal, strengths[k]});
      kept_offsets.push_back(offsets[k]);
    }
    edges = kept;
    return table_of(edges, kept_offsets);
  }

 private:
  // An edge lies between pixels, so one in the mask on either side of it is enough.
  bool covers(Place place, int level) const {
    const f64 row = place.row - static_cast<f64>(margin_), column = place.column - static_cast<f64>(margin_);
    const auto holds = [&](f64 down, f64 across) {
      const i64 y = std::llround(row + down), x = std::llround(column + across);
      return y >= 0 && y < rows_ && x >= 0 && x < columns_ && (mask_.empty() || mask_[y * columns_ + x] != 0);
    };
    const f64 slack = std::max(0.75, std::ldexp(0.25, level));
    return holds(-slack, 0) || holds(slack, 0) || holds(0, -slack) || holds(0, slack);
  }

  Array table_of(std::span<const Edge> edges, std::span<const f32> offsets) const {
    std::vector<f64> values;
    for (std::size_t k = 0; k < edges.size(); ++k) {
      const auto& [place, normal, strength] = edges[k];
      values.insert(values.end(), {place.row, place.column, normal.row, normal.column, offsets[k], strength});
    }
    const Array rows = upload_values(levels_[0].context(), Type::f64, {std::ssize(edges), 6}, values);
    return packed(rows.with(rows.moved(1, 0)), Type::f32);
  }

  i64 rows_, columns_, margin_;
  std::vector<Array> levels_;
  std::vector<u8> mask_;
};

void check_edge_count(i64 count) {
  if (count < fewest_edges)
    fail(Status::argument, "pattern has {} edge points inside its mask, but a model needs {}", count, fewest_edges);
}

int highest_level(f64 radius) { return std::max(0, std::ilogb(std::max(radius, 1.0) / top_radius)); }

int highest_level(std::span<const Edge> edges, f64 scale) {
  const int level = highest_level(scale * radius_of(edges, centroid_of(edges)));
  const Rectangle box = smallest_rectangle(edges);
  return level - (std::ldexp(scale * std::min(box.height, box.width), -level) < top_breadth ? 1 : 0);
}

Steps steps_between(f64 least, f64 greatest, f64 radius) {
  return {least, greatest, 1 + static_cast<i64>(std::ceil((greatest - least) * radius / pose_spacing))};
}

Array taps_of(Context& context, std::span<const Edge> edges, int level, const Steps& angles, const Steps& log_scales,
              i64 reach) {
  std::vector<ShapeTap> taps;
  const auto share = 1 / static_cast<f64>(edges.size());
  for (i64 pose = 0; pose < log_scales.count * angles.count; ++pose) {
    const f64 angle = angles[pose % angles.count],
              scale = std::ldexp(std::exp(log_scales[pose / angles.count]), -level);
    for (const Edge& edge : edges) {
      const Place place = edge.place.turned(angle), normal = edge.normal.turned(angle);
      taps.push_back({static_cast<i32>(reach + std::llround(scale * place.row)),
                      static_cast<i32>(reach + std::llround(scale * place.column)),
                      static_cast<f32>(share * normal.row), static_cast<f32>(share * normal.column)});
    }
  }
  return upload_values(context, Type::i32, {log_scales.count * angles.count, std::ssize(edges), 4}, taps);
}

}  // namespace

std::shared_ptr<ShapeModel> shape_model_create(const Array& pattern, const Array* mask, f64 least_angle,
                                               f64 greatest_angle, f64 least_scale, f64 greatest_scale, bool polarity) {
  constexpr i64 most_poses = 1 << 15;
  check_pattern(pattern, mask);
  check_ranges(least_angle, greatest_angle, least_scale, greatest_scale);
  const Image size = image_of(pattern);
  int top = highest_level(least_scale * std::hypot(size.height, size.width) / 2);
  std::optional<Pattern> source(std::in_place, pattern, mask, top);

  // A mask or a wide margin makes the part smaller than its pattern, and a fine one fades on the way up.
  const std::vector<Edge> finest = source->edges(0);
  check_edge_count(std::ssize(finest));
  const int highest = highest_level(finest, least_scale);
  for (; top > 0 && (top > highest || std::ssize(source->edges(top)) < top_edges); --top) {
    source.emplace(pattern, mask, top - 1);
  }

  std::vector<std::vector<Edge>> edges;
  for (int level = 0; level <= top; ++level) edges.push_back(thinned(source->edges(level), most_points(level, top)));
  const Place origin = centroid_of(edges[0]);
  std::vector<Array> levels;
  for (int level = 0; level <= top; ++level) {
    const Array table = source->measured(level, origin, edges[level]);
    if (level > 0 && table.shape[1] < fewest_edges) break;
    check_edge_count(table.shape[1]);
    levels.push_back(table);
  }
  top = static_cast<int>(levels.size()) - 1;

  const f64 rim = std::ldexp(greatest_scale * radius_of(edges[top], {}), -top);
  const Steps angles =
      steps_between(least_angle * std::numbers::pi / 180, greatest_angle * std::numbers::pi / 180, rim);
  const Steps log_scales = steps_between(std::log(least_scale), std::log(greatest_scale), rim);
  if (angles.count * log_scales.count > most_poses) {
    fail(Status::limit, "the search would try {} angles at {} scales, but may try {} poses: narrow a range",
         angles.count, log_scales.count, most_poses);
  }
  const i64 reach = static_cast<i64>(rim) + 1;
  return std::make_shared<ShapeModel>(
      ShapeModel{.levels = levels,
                 .taps = taps_of(pattern.context(), edges[top], top, angles, log_scales, reach),
                 .reach = reach,
                 .angles = angles,
                 .log_scales = log_scales,
                 .polarity = polarity,
                 .radius = radius_of(edges[0], {}),
                 .centre = {source->centre().row - origin.row, source->centre().column - origin.column},
                 .box = smallest_rectangle(edges[0]),
                 .pivot = pivot_of(edges[0])});
}

}  // namespace graft::routines
