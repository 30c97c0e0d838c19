// Marching squares. Each crossing finds the next, and pointer jumping then orders every ring at once.
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/scans.h"
#include "routines/generated/segments.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/contour_links.graft.h"
#include "routines/segments/contour_points.graft.h"
#include "routines/segments/contour_sides.graft.h"
#include "routines/segments/contour_walks.graft.h"
#include "routines/segments/volumes.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 most_contour_pixels = i64{1} << 29;  // A pixel's number and a side's fit in i32.

class Crossings {
 public:
  Crossings(const Array& image, f64 level)
      : image_(checked(image, level)), level_(level), sides_(image.context(), Type::u8, image.shape), ends_(sides_) {
    const Array counts(image.context(), Type::u8, image.shape);
    Formula(image.context(), embedded::contour_sides,
            {{"image", image}, {"level", level}, {"sides", sides_}, {"counts", counts}})
        .run();
    ends_ = Array(image.context(), Type::i32, image.shape);
    const Array flat = reshaped(ends_, {image.size()});
    cumulative_sum(reshaped(counts, {image.size()}), 0, &flat);
  }

  Array count() const { return evaluate("i64(ends[size(ends, 0) - 1, size(ends, 1) - 1])", {{"ends", ends_}}); }

  // With room for so many crossings. Gives the numbers of points and of contours, which mean nothing if it lacks room.
  std::pair<Array, Array> trace(i64 room, const Array& points, const Array& offsets) const {
    Context& context = image_.context();
    const Binding owners{"owners", filled_array(context, Type::i32, {room}, -1)};
    Formula(context,
            "over y in 0..size(sides, 0), x in 0..size(sides, 1)\nlet own = sides[y, x]\n"
            "if own { for side in 0..4 { if (own >> side) & 1 {\n"
            "owners[ends[y, x] - popcount(u8(own >> side))] max= 4 * (y * size(sides, 1) + x) + side } } }",
            {{"sides", sides_}, {"ends", ends_}, owners})
        .run();
    const Binding places{"places", Array(context, Type::f64, {room, 2})};
    const Binding followers{"followers", Array(context, Type::i32, {room})};
    Array walks(context, Type::i32, {room, 3});
    Formula(context, embedded::contour_links,
            {{"image", image_},
             {"level", level_},
             {"sides", sides_},
             {"ends", ends_},
             owners,
             places,
             followers,
             {"walks", walks}})
        .run();
    Array longer(context, Type::i32, walks.shape);
    for (i64 stride = 1; stride < room; stride *= 2) {
      evaluate(embedded::contour_walks, {{"walks", walks}, {"stride", stride}}, &longer);
      std::swap(walks, longer);
    }
    const Array sizes(context, Type::i32, {room});
    evaluate("out[k] = where(owners[k] >= 0 && walks[k, 1] == k, walks[followers[k], 2] + 2, 0)",
             {owners, followers, {"walks", walks}}, &sizes);
    const Array totals = cumulative_sum(sizes, 0);
    const Array ranks = cumulative_sum(evaluate("sizes > 0", {{"sizes", sizes}}), 0);
    const auto last_of = [](const Array& list) { return evaluate("i64(list[size(list, 0) - 1])", {{"list", list}}); };
    array_fill(points, NAN);
    copy(last_of(totals), offsets);
    Formula(context, embedded::contour_points,
            {owners,
             places,
             {"walks", walks},
             {"sizes", sizes},
             {"totals", totals},
             {"ranks", ranks},
             {"points", points},
             {"offsets", offsets}})
        .run();
    return {last_of(totals), last_of(ranks)};
  }

 private:
  static Array checked(const Array& image, f64 level) {
    check_real(image, "image");
    if (image.rank() != 2) fail(Status::shape, "image has shape {}, but must be (H, W)", to_text(image.shape));
    if (image.size() >= most_contour_pixels)
      fail(Status::limit, "image has shape {}, but must have fewer than 2^29 pixels", to_text(image.shape));
    if (!std::isfinite(level)) fail(Status::argument, "level is {}, but must be finite", level);
    return image;
  }

  Array image_;
  f64 level_;
  Array sides_, ends_;
};

}  // namespace

std::tuple<Array, Array> contours(const Array& image, f64 level) {
  const Crossings crossings(image, level);
  // A contour has at least four crossings, and one point more.
  const i64 room = download_values<i64>(crossings.count())[0];
  const Array points(image.context(), Type::f64, {room + room / 4, 2});
  const Array offsets(image.context(), Type::i64, {room / 4 + 1});
  const auto [point_count, contour_count] = crossings.trace(room, points, offsets);
  const auto first = [](const Array& rows, const Array& count, i64 more) {
    return part(rows, 0, 0, std::min(download_values<i64>(count)[0] + more, rows.shape[0]));
  };
  return {first(points, point_count, 0), first(offsets, contour_count, 1)};
}

Array contours_fixed(const Array& image, f64 level, i64 capacity, const Array& offsets, const Array* count,
                     const Array* out) {
  if (capacity < 0 || capacity > most_contour_pixels)
    fail(Status::argument, "capacity is {}, but must be from 0 to 2^29", capacity);
  check_integer(offsets, "offsets");
  if (offsets.rank() != 1) fail(Status::shape, "offsets has shape {}, but must have one axis", to_text(offsets.shape));
  if (count) check_counter(*count, "count");
  const Crossings crossings(image, level);
  const Result result(image.context(), out, Type::f64, {capacity, 2}, {&image, &offsets});
  const auto [points, found] = crossings.trace(capacity, result.target(), offsets);
  const Binding needed{"needed", crossings.count()};
  if (count)
    evaluate("where(needed > capacity || points > capacity, -(needed + needed // 4), found)",
             {needed, {"capacity", capacity}, {"points", points}, {"found", found}}, count);
  return result.finish();
}

}  // namespace graft::routines
