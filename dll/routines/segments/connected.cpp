// Labels of volumes, and what follows from them: propagation, holes, maxima and selection.
#include "backend/blobs.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/generated/scans.h"
#include "routines/generated/segments.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/volumes.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// The count, in an array, and the labels.
std::pair<Array, Array> label_axes(const Array& mask, i32 axes, i32 connectivity, const Array* out) {
  check_volumes(mask, axes, "mask");
  const i32 steps = checked_connectivity(connectivity, axes);
  const Result result(mask.context(), out, Type::i32, mask.shape, {&mask});
  Array count = mask.empty() ? filled_array(mask.context(), Type::u32, {}, 0)
                             : label_volumes(as_volumes(mask, axes), steps, as_volumes(result.target(), axes));
  return {std::move(count), result.finish()};
}

}  // namespace

Array label_volumes(const Array& volumes, i32 connectivity, const Array& labels) {
  const Dims planes{volumes.shape[0] * volumes.shape[1], volumes.shape[2], volumes.shape[3], 1};
  if (planes[0] * planes[1] * round_up(planes[2], 32) >= Blobs::pixel_limit ||
      std::max(planes[1], planes[2]) > longest_image_side) {
    fail(Status::limit,
         "labelling takes sides of up to {}, and fewer than 2^32 elements with the last axis rounded up to a multiple "
         "of 32",
         longest_image_side);
  }
  const Array bytes = size_of(volumes.type) == 1 ? volumes : evaluate("mask != 0", {{"mask", volumes}});
  const Array rows = with_packed_rows(reshaped(bytes, planes));
  Array count(volumes.context(), Type::u32, {});
  volumes.context().use<Blobs>()->label(image_of(rows), {connectivity, volumes.shape[1]},
                                        image_of(reshaped(labels, planes)), count.as<u32>());
  return count;
}

void mark_connected(const Array& mask, i32 connectivity, std::string_view seeded, const Array* seeds, bool inverted,
                    const Array& target) {
  Context& context = mask.context();
  const Array labels(context, Type::i32, mask.shape);
  label_volumes(mask, connectivity, labels);
  const i64 most_labels = mask.shape.with(3, ceil_div(mask.shape[3], 2)).product();
  const Array reached = filled_array(context, Type::i32, {most_labels}, 0);
  Formula mark(
      context,
      text("over n in 0..size(labels, 0), z in 0..size(labels, 1), y in 0..size(labels, 2), x in 0..size(labels, 3)\n"
           "let label = labels[n, z, y, x]\nif label > 0 {{ if {} {{ reached[label - 1] max= 1 }} }}",
           seeded),
      {{"labels", labels}, {"reached", reached}});
  if (seeds) mark.set("seeds", *seeds);
  mark.run();
  evaluate("reached[label - 1] != inverted", {{"reached", reached}, {"label", labels}, {"inverted", inverted}},
           &target);
}

std::tuple<i64, Array> nd_label(const Array& mask, i32 axes, i32 connectivity, const Array* out) {
  auto [count, labels] = label_axes(mask, axes, connectivity, out);
  return {download_values<u32>(count)[0], std::move(labels)};
}

Array nd_label_fixed(const Array& mask, const Array& count, i32 axes, i32 connectivity, const Array* out) {
  check_counter(count, "count");
  auto [found, labels] = label_axes(mask, axes, connectivity, out);
  copy(found, count);
  return std::move(labels);
}

Array nd_propagate(const Array& seeds, const Array& mask, i32 axes, i32 connectivity, const Array* out) {
  check_volumes(seeds, axes, "seeds");
  check_same_shape(mask, "mask", seeds, "seeds");
  const i32 steps = checked_connectivity(connectivity, axes);
  const Result result(seeds.context(), out, Type::boolean, seeds.shape, {&seeds, &mask});
  if (seeds.empty()) return result.finish();
  const Array from = as_volumes(seeds, axes);
  const Array open = evaluate("seeds || mask", {{"seeds", from}, {"mask", as_volumes(mask, axes)}});
  mark_connected(open, steps, "seeds[n, z, y, x]", &from, false, as_volumes(result.target(), axes));
  return result.finish();
}

Array nd_fill_holes(const Array& mask, i32 axes, i32 connectivity, const Array* out) {
  check_volumes(mask, axes, "mask");
  const i32 steps = checked_connectivity(connectivity, axes);
  const Result result(mask.context(), out, Type::boolean, mask.shape, {&mask});
  if (mask.empty()) return result.finish();
  std::string on_face = "x == 0 || x == size(labels, 3) - 1";
  if (axes > 1) on_face += " || y == 0 || y == size(labels, 2) - 1";
  if (axes > 2) on_face += " || z == 0 || z == size(labels, 1) - 1";
  mark_connected(evaluate("mask == 0", {{"mask", as_volumes(mask, axes)}}), steps, on_face, nullptr, true,
                 as_volumes(result.target(), axes));
  return result.finish();
}

Array local_maxima(const Array& image, std::span<const i32> radii, f64 threshold, i32 axes, i32 connectivity,
                   const Array* out) {
  check_volumes(image, axes, "image");
  const i32 steps = checked_connectivity(connectivity, axes);
  if (radii.size() != 1 && std::ssize(radii) != axes) {
    fail(Status::argument, "radius holds {} numbers, but must hold one, or one for each of {} axes", radii.size(),
         axes);
  }
  if (std::ranges::min(radii) < 0)
    fail(Status::argument, "radius has {}, but must be 0 or more", std::ranges::min(radii));
  if (std::isnan(threshold)) fail(Status::argument, "threshold is NaN, but must be a number");
  const Result result(image.context(), out, Type::boolean, image.shape, {&image});
  if (image.empty()) return result.finish();

  constexpr f64 lowest = -std::numeric_limits<f64>::infinity();
  Array known = as_volumes(image, axes);
  if (is_real(image.type))
    known = evaluate("where(isnan(image), lowest, image)", {{"image", known}, {"lowest", lowest}});
  std::array<i32, 4> sizes{1, 1, 1, 1};
  for (int axis = 4 - axes; axis < 4; ++axis) {
    const i64 radius = std::min<i64>({radii[(axis - 4 + axes) % radii.size()], known.shape[axis] - 1, 1 << 20});
    sizes[axis] = static_cast<i32>(2 * radius + 1);
  }
  // The window holds the neighbours unless the connectivity leaves some out.
  const bool is_star = steps < axes && std::ranges::max(radii) == 1;
  const auto highest_near = [&] {
    std::vector<std::byte> star;
    for (int place = 0; is_star && place < sizes[1] * sizes[2] * sizes[3]; ++place) {
      const int away = std::abs(place / sizes[3] / sizes[2] - sizes[1] / 2) +
                       std::abs(place / sizes[3] % sizes[2] - sizes[2] / 2) + std::abs(place % sizes[3] - sizes[3] / 2);
      star.push_back(static_cast<std::byte>(away <= steps));
    }
    return nd_rank_filter(known, RankFilter::maximum, sizes, star, {}, Border::nearest, 0);
  };
  const Array tops = evaluate("known == highest && known > threshold && known > amin(known, axis=(1, 2, 3))",
                              {{"known", known}, {"highest", highest_near()}, {"threshold", threshold}});
  const std::string on_shoulder = over_neighbours(axes, steps, " || ", [](int z, int y, int x) {
    return text(
        "nearest(seeds, n, z + {0}, y + {1}, x + {2}, border=nearest) == seeds[n, z, y, x] && "
        "nearest(labels, n, z + {0}, y + {1}, x + {2}, fill=1) == 0",
        z, y, x);
  });
  const Array target = as_volumes(result.target(), axes);
  mark_connected(tops, steps, on_shoulder, &known, true, target);
  evaluate("clear && top", {{"clear", target}, {"top", tops}}, &target);
  return result.finish();
}

Array select_blobs(const Array& labels, const Array& keep, const Array* count, const Array* out) {
  check_integer(labels, "labels");
  check_real(keep, "keep");
  if (keep.rank() != 1)
    fail(Status::shape, "keep has shape {}, but must have one flag for each label", to_text(keep.shape));
  if (count) check_counter(*count, "count");
  const Result result(labels.context(), out, Type::i32, labels.shape, {}, Result::Layout::any);
  const Array flags = evaluate("keep != 0", {{"keep", keep}});
  const Array numbers = evaluate("i32(flag * total)", {{"flag", flags}, {"total", cumulative_sum(flags, 0)}});
  evaluate("numbers[i64(label) - 1]", {{"numbers", numbers}, {"label", labels}}, &result.target());
  if (count) evaluate("count(flag)", {{"flag", flags}}, count);
  return result.finish();
}

}  // namespace graft::routines
