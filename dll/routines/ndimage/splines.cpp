// Resampling by B-splines of order 0, 1 and 3, with SciPy's borders. The formulas are written for the rank at hand.
#include "routines/ndimage/splines.h"

#include <numbers>

#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/generated/rearrange.h"
#include "routines/images.h"
#include "routines/ndimage/axis_passes.h"
#include "routines/result.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

// The cubic spline's inverse is a recursion with the pole sqrt(3) - 2. Its response dies out so fast that a short
// window holds all that the type can show, and then the ordinary filters serve.
std::vector<f64> spline_inverse(Type real) {
  const int radius = real == Type::f32 ? 14 : 29;
  std::vector<f64> weights;
  for (int place = -radius; place <= radius; ++place)
    weights.push_back(std::numbers::sqrt3 * std::pow(std::numbers::sqrt3 - 2, std::abs(place)));
  return weights;
}

class Spline {
 public:
  Spline(const Array& input, const Dims& axes, const SplineOptions& options)
      : values_(input), type_(input.type), order_(options.order), mode_(options.mode), fill_(options.fill) {
    const auto [order, mode, fill, prefilter] = options;
    if (order != 0 && order != 1 && order != 3)
      fail(Status::unsupported, "order is {}, but only 0, 1 and 3 are supported", order);
    if (axes.size() > 3) fail(Status::limit, "{} axes are resampled, but at most 3 can be", axes.size());
    if (input.empty()) fail(Status::shape, "input has shape {}, but must not be empty", to_text(input.shape));
    const Type real = floating_of(input.type);
    if (mode == SplineMode::grid_constant && order > 0) values_ = packed(input, real);
    if (order < 3 || !prefilter) return;
    AxisWeights weights(input.rank());
    std::vector<i64> widths(2 * static_cast<std::size_t>(input.rank()));
    if (mode == SplineMode::nearest || mode == SplineMode::grid_constant) margin_ = 12;  // as SciPy's
    for (const i64 axis : axes) {
      weights[axis] = spline_inverse(real);
      widths[2 * axis] = widths[2 * axis + 1] = margin_;
    }
    if (margin_ > 0) values_ = pad(values_, widths, border(), fill);
    const Border beyond = mode == SplineMode::nearest         ? Border::reflect
                          : mode == SplineMode::grid_constant ? Border::mirror
                                                              : border();
    values_ = correlate_along_axes(values_, weights, beyond, 0, real, nullptr);
  }

  const Array& values() const { return values_; }

  Array new_result(const Dims& shape, bool is_final) const {
    return {values_.context(), is_final || order_ == 0 ? type_ : floating_of(type_), shape};
  }

  // A formula for `out`, with the indices i0, i1 and so on. `places` has the formula of each axis's coordinate, or
  // nothing where that is the index itself.
  Formula sampler(const Array& source, const std::vector<std::string>& places, const Array& target) const {
    std::string steps = "let inside = 1\n";
    for (int axis = 0; axis < source.rank(); ++axis) {
      if (!places[axis].empty()) steps += locate(axis, places[axis]);
    }
    std::vector<std::string> at(source.rank());
    steps += text("out[{}] = where(inside, {}, fill)", own_subscripts(target.rank()), taps(places, at, 0));
    return {source.context(),
            with_border(steps, border()),
            {{"input", source}, fill_binding(order_ == 0 ? type_ : floating_of(type_), fill_), {"out", target}}};
  }

  // Along one axis, at scale * index + shift. All lines share their places and weights, which are worked out once.
  void sample_along(const Array& source, int axis, f64 scale, f64 shift, const Array& target) const {
    Context& context = source.context();
    const Array line(context, Type::i32, {source.shape[axis]});
    evaluate("out[i] = i", {}, &line);
    const Array places(context, Type::i32, {order_ + 2, target.shape[axis]});
    const Array weights(context, floating_of(type_), {order_ + 1, target.shape[axis]});
    std::string steps = text("over i in 0..size(places, 1)\nlet inside = 1\n{}places[{}, i] = inside\n",
                             locate(0, "scale * i + shift"), order_ + 1);
    std::string sum;
    for (int tap = 0; tap <= order_; ++tap) {
      steps +=
          text("places[{0}, i] = nearest(input, b0 + {1}, border=constant, fill=fill); weights[{0}, i] = w0[{0}]\n",
               tap, tap - order_ / 2);
      const auto subscript = [&](int each) { return each == axis ? text("place{}", tap) : text("i{}", each); };
      sum += text("{}weight{} * nearest(input, {}, fill=fill)", tap == 0 ? "" : " + ", tap,
                  subscripts(source.rank(), subscript));
    }
    Formula(
        context, with_border(steps, border()),
        {{"input", line}, {"fill", -1}, {"scale", scale}, {"shift", shift}, {"places", places}, {"weights", weights}})
        .run();

    const auto along_axis = [&](const Array& table, i64 row) {
      View view = table.selected(0, row);
      while (view.rank() < source.rank() - axis) view = view.expanded(1);
      return table.with(view);
    };
    Formula sampler(context, text("out[{}] = where(inside, {}, fill)", own_subscripts(target.rank()), sum),
                    {{"input", source},
                     fill_binding(floating_of(type_), fill_),
                     {"inside", along_axis(places, order_ + 1)},
                     {"out", target}});
    for (int tap = 0; tap <= order_; ++tap) {
      sampler.set(text("place{}", tap), along_axis(places, tap));
      sampler.set(text("weight{}", tap), along_axis(weights, tap));
    }
    sampler.run();
  }

 private:
  Border border() const {
    switch (mode_) {
      case SplineMode::reflect: return Border::reflect;
      case SplineMode::nearest: return Border::nearest;
      case SplineMode::grid_wrap: return Border::wrap;
      case SplineMode::grid_constant: return Border::constant;
      default: return Border::mirror;
    }
  }

  // Brings a coordinate c near the axis of length n, and gives its first tap b and its weights w.
  std::string locate(int axis, const std::string& place) const {
    std::string steps =
        text("let c@ = f64({}) + {}; let n@ = size(input, @)\ninside = inside && isfinite(c@)\n", place, margin_);
    switch (mode_) {
      case SplineMode::constant: steps += "inside = inside && c@ >= 0 && c@ <= n@ - 1\nc@ = clamp(c@, 0, n@)"; break;
      case SplineMode::nearest:
      case SplineMode::grid_constant: steps += "c@ = clamp(c@, -4, n@ + 4)"; break;
      case SplineMode::mirror:
        steps += "if c@ < 0 || c@ > n@ - 1 { c@ = n@ - 1 - abs(c@ % max(2 * n@ - 2, 1) - (n@ - 1)) }";
        break;
      case SplineMode::reflect:
        steps += "if c@ < -0.5 || c@ > n@ - 0.5 { c@ = n@ - 0.5 - abs((c@ + 0.5) % (2 * n@) - n@) }";
        break;
      case SplineMode::wrap:
        steps += "if c@ < 0 { c@ = n@ - 1 - (-c@) % max(n@ - 1, 1) } else if c@ > n@ - 1 { c@ = c@ % max(n@ - 1, 1) }";
        break;
      default: steps += "if c@ < 0 || c@ > n@ { c@ = c@ % n@ }";
    }
    steps += text("\nlet b@ = i32(floor(c@ + {})); let t@ = {}(c@ - b@); let u@ = 1 - t@\n", order_ == 0 ? "0.5" : "0",
                  name_of(floating_of(type_)));
    if (order_ == 1) steps += "let w@ = [u@, t@]\n";
    if (order_ == 3)
      steps +=
          "let w@ = [u@ * u@ * u@, t@ * t@ * (3 * t@ - 6) + 4, u@ * u@ * (3 * u@ - 6) + 4, t@ * t@ * t@] * (1 / 6)\n";
    std::ranges::replace(steps, '@', static_cast<char>('0' + axis));
    return steps;
  }

  std::string taps(const std::vector<std::string>& places, std::vector<std::string>& at, std::size_t axis) const {
    if (axis == places.size()) {
      return text("nearest(input, {}, border=constant, fill=fill)",
                  subscripts(static_cast<int>(axis), [&](int each) { return at[each]; }));
    }
    if (places[axis].empty() || order_ == 0) {
      at[axis] = text("{}{}", places[axis].empty() ? 'i' : 'b', axis);
      return taps(places, at, axis + 1);
    }
    std::string sum;
    for (int tap = 0; tap <= order_; ++tap) {
      at[axis] = text("b{} + {}", axis, tap - order_ / 2);
      sum += text("{}w{}[{}] * {}", tap == 0 ? "(" : " + ", axis, tap, taps(places, at, axis + 1));
    }
    return sum + ")";
  }

  Array values_;
  Type type_;
  i32 order_;
  SplineMode mode_;
  f64 fill_;
  i64 margin_ = 0;
};

Dims checked_result_shape(const Array& input, std::span<const i64> shape, const Array* out) {
  check_filtered(input, nullptr);
  if (!shape.empty() && std::ssize(shape) != input.rank()) {
    fail(Status::shape, "shape holds {} sizes, but input has {} axes", shape.size(), input.rank());
  }
  const Dims sizes = shape.empty() ? input.shape : Dims(shape);
  checked_bytes(Type::f64, sizes);
  check_out(out, input.type, sizes);
  return sizes;
}

}  // namespace

Array nd_map_coordinates(const Array& input, const Array& coordinates, i32 order, SplineMode mode, f64 fill,
                         bool prefilter, const Array* out) {
  check_filtered(input, nullptr);
  check_real(coordinates, "coordinates");
  if (coordinates.rank() < 2 || coordinates.shape[0] != input.rank()) {
    fail(Status::shape, "coordinates has shape {}, but must be {} arrays of places, one for each axis of input",
         to_text(coordinates.shape), input.rank());
  }
  const Dims shape = coordinates.shape.without(0);
  check_out(out, input.type, shape);
  Dims axes;
  std::vector<std::string> places;
  for (int axis = 0; axis < input.rank(); ++axis) {
    axes.push_back(axis);
    places.push_back(text("coordinates[{}, {}]", axis, own_subscripts(shape.size())));
  }
  const Spline spline(input, axes, {order, mode, fill, prefilter});
  Array target = out ? *out : spline.new_result(shape, true);
  Formula sampler = spline.sampler(spline.values(), places, target);
  sampler.set("coordinates", coordinates);
  sampler.run();
  return target;
}

Array resample_affine(const Array& input, std::span<const f64> matrix, std::span<const i64> shape,
                      const SplineOptions& options, bool smooths_all, const Array* out) {
  const Dims sizes = checked_result_shape(input, shape, out);
  const int rank = input.rank();
  if (std::ssize(matrix) != rank * (rank + 1)) {
    fail(Status::argument, "matrix holds {} numbers, but {} axes need {} rows of {}", matrix.size(), rank, rank,
         rank + 1);
  }
  if (!std::ranges::all_of(matrix, [](f64 entry) { return std::isfinite(entry); }))
    fail(Status::argument, "matrix must be finite");
  if (sizes.product() == 0) return out ? *out : Array(input.context(), input.type, sizes);
  const auto entry = [&](i64 row, i64 column) { return matrix[row * (rank + 1) + column]; };
  Dims axes;
  bool is_diagonal = true;
  for (int row = 0; row < rank; ++row) {
    bool is_own = true;
    for (int column = 0; column < rank; ++column) is_own = is_own && (column == row || entry(row, column) == 0);
    is_diagonal = is_diagonal && is_own;
    const bool stays = is_own && entry(row, row) == 1 && entry(row, rank) == 0 && sizes[row] <= input.shape[row];
    if (!stays || smooths_all) axes.push_back(row);
  }
  const Spline spline(input, axes, options);
  if (is_diagonal && options.order > 0 && axes.size() > 1) {
    // One axis at a time reads 12 values for each result where all at once reads 64.
    Array source = spline.values();
    for (; !axes.empty(); axes.erase(axes.size() - 1)) {
      const auto axis = static_cast<int>(axes.back());
      const Array target = axes.size() > 1 ? spline.new_result(source.shape.with(axis, sizes[axis]), false)
                           : out           ? *out
                                           : spline.new_result(sizes, true);
      spline.sample_along(source, axis, entry(axis, axis), entry(axis, rank), target);
      source = target;
    }
    return source;
  }
  std::vector<std::string> places(rank);
  for (const i64 row : axes) {
    for (int column = 0; column < rank; ++column) {
      if (!is_diagonal || column == row) places[row] += text("m{}_{} * i{} + ", row, column, column);
    }
    places[row] += text("m{}_{}", row, rank);
  }
  Array target = out ? *out : spline.new_result(sizes, true);
  Formula sampler = spline.sampler(spline.values(), places, target);
  for (const i64 row : axes) {
    for (int column = 0; column <= rank; ++column) {
      if (!is_diagonal || column == row || column == rank) sampler.set(text("m{}_{}", row, column), entry(row, column));
    }
  }
  sampler.run();
  return target;
}

}  // namespace graft::routines
