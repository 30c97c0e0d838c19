// The table of shape measures. Sums over voxels are integers wherever they can be, and f64 serves only for each blob.
#include "backend/segments.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/scans.h"
#include "routines/generated/segments.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/segments/region_boxes.graft.h"
#include "routines/segments/region_greys.graft.h"
#include "routines/segments/region_moments.graft.h"
#include "routines/segments/region_perimeters.graft.h"
#include "routines/segments/region_rows.graft.h"
#include "routines/segments/region_shapes.graft.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

constexpr i64 longest_measured_side = 1 << 20;  // Sums of squares then fit 64 bits.

// The Euler number is the corners, less the edges, plus the faces, less the cubes of a label's closed voxels. Each is
// counted by the first voxel that has it.
std::string euler_formula(i32 axes) {
  const int depth = axes == 3 ? 1 : 0;
  std::string parts;
  for (int place = 13 - 4 - 9 * depth; place <= 13 + 4 + 9 * depth; ++place) {
    const std::array side{place / 9 - 1, place / 3 % 3 - 1, place % 3 - 1};
    std::string is_first = "1";
    for (int subset = 1; subset < 8; ++subset) {
      const std::array step{side[0] * (subset >> 2), side[1] * (subset >> 1 & 1), side[2] * (subset & 1)};
      if (step < std::array{0, 0, 0})
        is_first += text(" && labels[n, z + {}, y + {}, x + {}] != label", step[0], step[1], step[2]);
    }
    parts += text(" {} ({})", (std::ranges::count(side, 0) - 1 + depth) % 2 == 0 ? '+' : '-', is_first);
  }
  return text(
      "over n in 0..size(labels, 0), z in 0..size(labels, 1), y in 0..size(labels, 2), x in 0..size(labels, 3)\n"
      "let label = labels[n, z, y, x]\n"
      "if label > 0 {{ let share = 0{}; if share != 0 {{ numbers[label - 1] += share }} }}",
      parts);
}

class Regions {
 public:
  Regions(const Array& labels, i32 axes, const std::array<f64, 3>& spacing, const Array& table)
      : labels_(labels),
        axes_(axes),
        spacing_(spacing),
        table_(table),
        boxes_(filled(Type::i32, 6, HullRow::vacant)),
        sums_(filled(Type::i64, 10)) {
    run(embedded::region_boxes, {{"labels", labels_}, {"boxes", boxes_}});
    run(embedded::region_moments, {{"labels", labels_}, {"boxes", boxes_}, {"sums", sums_}});
    run(embedded::region_shapes, {{"sums", sums_},
                                  {"boxes", boxes_},
                                  {"axes", axes},
                                  {"dz", spacing[0]},
                                  {"dy", spacing[1]},
                                  {"dx", spacing[2]},
                                  {"area", column(RegionProperty::area)},
                                  {"centroid", columns(RegionProperty::centroid, 3)},
                                  {"bbox", columns(RegionProperty::bbox, 6)},
                                  {"orientation", column(RegionProperty::orientation)},
                                  {"eccentricity", column(RegionProperty::eccentricity)},
                                  {"major", column(RegionProperty::axis_major_length)},
                                  {"minor", column(RegionProperty::axis_minor_length)}});
  }

  void add_perimeters() const {
    const Array rims(table_.context(), Type::i32, planes().shape);
    run("let own = a[n, y, x]\n"
        "let inside = a[n, y - 1, x] == own && a[n, y + 1, x] == own && a[n, y, x - 1] == own && a[n, y, x + 1] == "
        "own\n"
        "rims[n, y, x] = where(inside, 0, own)",
        {{"a", planes()}, {"rims", rims}});
    const Array steps = filled(Type::i64, 3);
    run(embedded::region_perimeters, {{"rims", rims}, {"steps", steps}});
    run("out[k] = unit * (steps[k, 0] + steps[k, 1] * sqrt(2) + steps[k, 2] * (1 + sqrt(2)) / 2) + 0 / area[k]",
        {{"out", column(RegionProperty::perimeter)},
         {"steps", steps},
         {"unit", spacing_[2]},
         {"area", column(RegionProperty::area)}});
  }

  void add_euler_numbers() const {
    const Array numbers = filled_array(table_.context(), Type::i64, {count()}, 0);
    run(euler_formula(axes_), {{"labels", labels_}, {"numbers", numbers}});
    run("numbers + 0 / area",
        {{"out", column(RegionProperty::euler_number)}, {"numbers", numbers}, {"area", column(RegionProperty::area)}});
  }

  void add_hulls() const {
    Context& context = table_.context();
    const Array heights(context, Type::i64, {count()});
    run("out[k] = max(boxes[k, 4] + boxes[k, 1], 0)", {{"out", heights}, {"boxes", boxes_}});
    const Array ends = cumulative_sum(heights, 0);
    // A connected blob has a pixel in each of its rows.
    const i64 capacity = std::min(count() * labels_.shape[2], std::max<i64>(labels_.size(), 1 << 20));
    const Array rows = filled_array(context, Type::i32, {capacity, 4}, HullRow::vacant);
    run(embedded::region_rows, {{"labels", planes()}, {"ends", ends}, {"boxes", boxes_}, {"rows", rows}});
    const Array results(context, Type::f64, {count(), 2});
    context.use<Segments>()->measure_hulls(
        {ends.as<i64>(), rows.as<HullRow>(), results.as<f64>(), capacity, spacing_[1], spacing_[2]}, count(),
        labels_.shape[2]);
    run("convex[k] = results[k, 0] * pixel; solidity[k] = sums[k, 0] / results[k, 0]; feret[k] = results[k, 1]",
        {{"results", results},
         {"sums", sums_},
         {"pixel", spacing_[1] * spacing_[2]},
         {"convex", column(RegionProperty::area_convex)},
         {"solidity", column(RegionProperty::solidity)},
         {"feret", column(RegionProperty::feret_diameter_max)}});
  }

  void add_greys(const Array& grey, bool weighs) const {
    const Array totals = filled(sums_exactly(grey.type) ? Type::i64 : Type::f64, 4);
    const Array levels = totals.type == Type::f64 && is_integer(grey.type) ? convert(grey, Type::f64) : grey;
    run(embedded::region_greys,
        {{"labels", labels_}, {"grey", levels}, {"boxes", boxes_}, {"totals", totals}, {"weighs", weighs}});
    run("mean[k] = totals[k, 0] / sums[k, 0]",
        {{"mean", column(RegionProperty::intensity_mean)}, {"totals", totals}, {"sums", sums_}});
    if (!weighs) return;
    run("out[k, a] = (totals[k, a + 1] / totals[k, 0] - boxes[k, a]) * where(a == 0, dz, where(a == 1, dy, dx))",
        {{"out", columns(RegionProperty::centroid_weighted, 3)},
         {"totals", totals},
         {"boxes", boxes_},
         {"dz", spacing_[0]},
         {"dy", spacing_[1]},
         {"dx", spacing_[2]}});
  }

  // After add_greys. Narrow integers are summed exactly, about the integer nearest to their mean.
  void add_deviations(const Array& grey) const {
    const Binding mean{"mean", column(RegionProperty::intensity_mean)};
    const Binding centre{
        "centre", convert(column(RegionProperty::intensity_mean), sums_exactly(grey.type) ? Type::i32 : Type::f64)};
    const Binding squares{
        "squares", filled_array(table_.context(), sums_exactly(grey.type) ? Type::i64 : Type::f64, {count()}, 0)};
    run("over n in 0..size(labels, 0), z in 0..size(labels, 1), y in 0..size(labels, 2), x in 0..size(labels, 3)\n"
        "let label = labels[n, z, y, x]\n"
        "if label > 0 { squares[label - 1] += square(grey[n, z, y, x] - centre[label - 1]) }",
        {{"labels", labels_}, {"grey", grey}, centre, squares});
    run("sqrt(max(f64(squares) / ones - square(mean - centre), 0))", {{"out", column(RegionProperty::intensity_std)},
                                                                      squares,
                                                                      {"ones", sums_.with(sums_.selected(1, 0))},
                                                                      mean,
                                                                      centre});
  }

 private:
  i64 count() const { return table_.shape[0]; }
  Array planes() const { return labels_.with(labels_.selected(1, 0)); }
  Array column(RegionProperty which) const { return table_.with(table_.selected(1, static_cast<i64>(which))); }
  Array columns(RegionProperty first, i64 width) const { return part(table_, 1, static_cast<i64>(first), width); }
  Array filled(Type type, i64 width, f64 value = 0) const {
    return filled_array(table_.context(), type, {count(), width}, value);
  }
  void run(std::string_view formula, std::initializer_list<Binding> bindings) const {
    Formula(table_.context(), formula, bindings).run();
  }

  Array labels_;
  i32 axes_;
  std::array<f64, 3> spacing_;
  Array table_, boxes_, sums_;
};

// Why a property cannot be measured, or nothing.
std::string_view obstacle_to(RegionProperty property, i32 axes, bool has_grey, bool is_square) {
  switch (property) {
    case RegionProperty::intensity_mean:
    case RegionProperty::intensity_std:
    case RegionProperty::centroid_weighted:
      return has_grey ? "" : "intensity_mean, intensity_std or centroid_weighted, which need grey";
    case RegionProperty::perimeter:
      return axes == 2 && is_square ? "" : "perimeter, which needs an image with equal spacing";
    case RegionProperty::orientation:
    case RegionProperty::eccentricity:
      return axes == 2 ? "" : "orientation or eccentricity, which a volume does not have";
    case RegionProperty::area_convex:
    case RegionProperty::solidity:
    case RegionProperty::feret_diameter_max:
      return axes == 2 ? "" : "area_convex, solidity or feret_diameter_max, which are not supported for a volume";
    case RegionProperty::columns: return "columns, which is no property";
    default: return "";
  }
}

}  // namespace

Array measure(const Array& labels, i64 count, const Array* grey, i32 axes, std::span<const f64> spacing,
              std::span<const RegionProperty> properties, const Array* out) {
  if (axes != 2 && axes != 3) fail(Status::argument, "axes is {}, but must be 2 or 3", axes);
  check_volumes(labels, axes, "labels");
  check_integer(labels, "labels");
  if (grey) check_same_shape(*grey, "grey", labels, "labels");
  if (std::ranges::max(labels.shape.range(labels.rank() - axes, labels.rank())) > longest_measured_side) {
    fail(Status::limit, "labels has shape {}, but a side is at most {}", to_text(labels.shape), longest_measured_side);
  }
  constexpr i64 highest = std::numeric_limits<i32>::max() - 1;  // Wider labels saturate to one above this.
  if (count < 0 || count > highest) fail(Status::argument, "count is {}, but must be from 0 to {}", count, highest);
  const std::array steps = checked_spacing(spacing, axes);
  const auto obstacle = [&](RegionProperty property) {
    return obstacle_to(property, axes, grey != nullptr, steps[1] == steps[2]);
  };
  for (const RegionProperty property : properties) {
    if (!obstacle(property).empty()) fail(Status::argument, "properties has {}", obstacle(property));
  }
  const auto wanted = [&](RegionProperty property) {
    return properties.empty() ? obstacle(property).empty() : std::ranges::count(properties, property) > 0;
  };

  const Result result(labels.context(), out, Type::f64, {count, static_cast<i64>(RegionProperty::columns)},
                      {&labels, grey});
  if (count == 0) return result.finish();
  array_fill(result.target(), NAN);
  const Array numbers = as_volumes(labels.type == Type::i32 ? labels : convert(labels, Type::i32), axes);
  const Regions regions(numbers, axes, steps, result.target());
  if (wanted(RegionProperty::perimeter)) regions.add_perimeters();
  if (wanted(RegionProperty::euler_number)) regions.add_euler_numbers();
  if (wanted(RegionProperty::area_convex) || wanted(RegionProperty::solidity) ||
      wanted(RegionProperty::feret_diameter_max))
    regions.add_hulls();
  if (wanted(RegionProperty::intensity_mean) || wanted(RegionProperty::intensity_std) ||
      wanted(RegionProperty::centroid_weighted)) {
    regions.add_greys(as_volumes(*grey, axes), wanted(RegionProperty::centroid_weighted));
  }
  if (wanted(RegionProperty::intensity_std)) regions.add_deviations(as_volumes(*grey, axes));
  return result.finish();
}

}  // namespace graft::routines
