#include "routines/ndimage/footprints.h"

#include "routines/formulas/formula.h"
#include "routines/generated/filters.h"
#include "routines/generated/rearrange.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/level_keys.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// A longer list of places is read from an array, in a loop.
constexpr std::size_t most_spelled_out = 64;

std::string read_at(const Dims& offset) {
  return text("nearest(input, {}, border=constant, fill=fill)",
              subscripts(offset.size(), [&](int axis) { return text("i{} + {}", axis, offset[axis]); }));
}

std::string listed_place(int rank) {
  return subscripts(rank, [](int axis) { return text("i{0} + offsets[k, {0}]", axis); });
}

Array upload_offsets(Context& context, const std::vector<Dims>& offsets) {
  std::vector<i32> list;
  for (const Dims& offset : offsets) list.insert(list.end(), offset.begin(), offset.end());
  return upload_values(context, Type::i32, {std::ssize(offsets), offsets[0].size()}, list);
}

// Batcher's odd-even merge sort of v0, v1 and so on. The compiler drops what the median does not need.
std::string sorting_network(i64 count) {
  std::string steps;
  for (i64 run = 1; run < count; run *= 2) {
    for (i64 gap = run; gap > 0; gap /= 2) {
      for (i64 low = gap % run; low + gap < count; ++low) {
        if ((low - gap % run) % (2 * gap) >= gap || low / (2 * run) != (low + gap) / (2 * run)) continue;
        steps += text("t = min(v{0}, v{1}); v{1} = max(v{0}, v{1}); v{0} = t\n", low, low + gap);
      }
    }
  }
  return steps;
}

Array run_on_window(const std::string& formula, const Array& input, Border border, f64 fill, const Array* offsets,
                    const Array* out) {
  Array target = out ? *out : Array(input.context(), input.type, input.shape);
  Formula filter(input.context(), with_border(formula, border),
                 {{"input", input}, fill_binding(input.type, fill), {"out", target}});
  if (offsets) filter.set("offsets", *offsets);
  if (!input.empty()) filter.run();
  return target;
}

// Calls an image filter on the last two axes.
Array on_planes(const Array& input, const Array* out, FunctionRef<void(const Array&, const Array&)> filter) {
  const Result result(input.context(), out, input.type, input.shape, {&input});
  const int rank = input.rank();
  const Dims planes{input.shape.range(0, rank - 2).product(), input.shape[rank - 2], input.shape[rank - 1], 1};
  filter(reshaped(input, planes), reshaped(result.target(), planes));
  return result.finish();
}

}  // namespace

AxisFootprint::AxisFootprint(const AxisWindow& window, std::span<const std::byte> flags) : window_(window) {
  if (flags.empty()) return;
  window.check_area();
  if (std::ssize(flags) != window.sizes.product()) {
    fail(Status::argument, "footprint holds {} bytes, but a window of {} needs {}, or 0 for all of it", flags.size(),
         to_text(window.sizes), window.sizes.product());
  }
  flags_.assign(flags.begin(), flags.end());
  const i64 gaps = std::ranges::count(flags_, std::byte{0});
  if (gaps == std::ssize(flags_))
    fail(Status::argument, "footprint is all zeros, but must select at least one element");
  if (gaps == 0) flags_.clear();
}

AxisFootprint AxisFootprint::reversed() const {
  AxisFootprint other = *this;
  other.window_ = window_.reversed();
  std::ranges::reverse(other.flags_);
  return other;
}

std::vector<Dims> AxisFootprint::offsets() const {
  window_.check_area();
  const Dims strides = packed_strides(window_.sizes);
  std::vector<Dims> list;
  for (i64 place = 0; place < window_.sizes.product(); ++place) {
    if (!flags_.empty() && flags_[place] == std::byte{0}) continue;
    Dims& offset = list.emplace_back();
    for (int axis = 0; axis < strides.size(); ++axis)
      offset.push_back(place / strides[axis] % window_.sizes[axis] - window_.anchors[axis]);
  }
  return list;
}

bool AxisFootprint::is_centred_plane(const Array& input) const {
  for (int axis = 0; axis < input.rank(); ++axis) {
    const i64 side = window_.sizes[axis];
    if (window_.anchors[axis] != side / 2 || (side > 1 && axis < input.rank() - 2)) return false;
  }
  return input.rank() >= 2;
}

i32 AxisFootprint::connectivity(i32 axes) const {
  const std::vector<Dims> list = offsets();
  i64 most = 0;
  for (const Dims& offset : list) {
    if (std::ranges::any_of(offset, [](i64 step) { return std::abs(step) > 1; })) return 0;
    if (std::ranges::count(offset.range(0, offset.size() - axes), 0) != offset.size() - axes) return 0;
    most = std::max<i64>(most, offset.size() - std::ranges::count(offset, 0));
  }
  const std::array<i64, 4> members{0, 1 + 2 * axes, 1 + 2 * axes * axes, 27};
  return std::ssize(list) == members[most] ? static_cast<i32>(most) : 0;
}

Array AxisFootprint::extreme(const Array& input, Statistic statistic, Border border, f64 fill, const Array* out) const {
  if (flags_.empty()) return rectangle_along_axes(input, window_, statistic, border, fill, out);
  const std::vector<Dims> list = offsets();
  const int rank = input.rank();
  const bool is_least = statistic == Statistic::minimum;
  if (list.size() > most_spelled_out && is_centred_plane(input)) {
    return on_planes(input, out, [&](const Array& planes, const Array& target) {
      (is_least ? erode : dilate)(planes, static_cast<i32>(window_.sizes[rank - 2]),
                                  static_cast<i32>(window_.sizes[rank - 1]), flags_, border, fill, &target);
    });
  }
  const char* const keep = is_least ? "min=" : "max=";
  std::string formula = text("let best = {}\n", read_at(list[0]));
  const std::string end = text("out[{}] = best", own_subscripts(rank));
  if (list.size() > most_spelled_out) {
    const Array places = upload_offsets(input.context(), list);
    formula += text("for k in 1..size(offsets, 0) {{ best {} nearest(input, {}, border=constant, fill=fill) }}\n", keep,
                    listed_place(rank));
    return run_on_window(formula + end, input, border, fill, &places, out);
  }
  for (const Dims& offset : std::span(list).subspan(1)) formula += text("best {} {}\n", keep, read_at(offset));
  return run_on_window(formula + end, input, border, fill, nullptr, out);
}

Array AxisFootprint::median(const Array& input, Border border, f64 fill, const Array* out) const {
  const int rank = input.rank();
  if (flags_.empty() && is_centred_plane(input) && !is_wide(input.type)) {
    return on_planes(input, out, [&](const Array& planes, const Array& target) {
      routines::median(planes, static_cast<i32>(window_.sizes[rank - 2]), static_cast<i32>(window_.sizes[rank - 1]),
                       border, fill, &target);
    });
  }
  const std::vector<Dims> list = offsets();
  if (list.size() > most_spelled_out) return median_by_bisection(input, border, fill, out);
  std::string formula;
  for (std::size_t k = 0; k < list.size(); ++k) formula += text("let v{} = {}\n", k, read_at(list[k]));
  formula +=
      text("let t = v0\n{}out[{}] = v{}", sorting_network(std::ssize(list)), own_subscripts(rank), list.size() / 2);
  if (!is_real(input.type)) return run_on_window(formula, input, border, fill, nullptr, out);
  // Integer keys put NaN last at a third of the cost of comparing reals that may be NaN.
  const Array keys = keys_of(input), medians(input.context(), keys.type, input.shape);
  const Array fill_key = keys_of(filled_array(input.context(), input.type, {}, fill));
  evaluate(with_border(formula, border), {{"input", keys}, {"fill", fill_key}}, &medians);
  return values_of_keys(medians, input.type, false, out);
}

// The median's key is the highest that has no more than half of the keys below it. It is found bit by bit.
Array AxisFootprint::median_by_bisection(const Array& input, Border border, f64 fill, const Array* out) const {
  if (input.empty()) return convert(input, out ? out->type : input.type, out);
  std::vector<i64> widths;
  std::vector<Dims> list = offsets();
  for (int axis = 0; axis < input.rank(); ++axis) {
    widths.insert(widths.end(), {window_.anchors[axis], window_.sizes[axis] - 1 - window_.anchors[axis]});
    for (Dims& offset : list) offset[axis] += window_.anchors[axis];
  }
  const Array keys = keys_of(pad(input, widths, border, fill));
  const Array medians(input.context(), keys.type, input.shape);
  const i64 bits = 8 * size_of(computed_type(input.type));
  const bool has_sign = is_signed(input.type) || bits >= 32;
  evaluate(text("let best = lowest\nfor bit in 0..bits {{\n"
                "let probe = best + (1 << (bits - 1 - bit)); let below = 0\n"
                "for k in 0..size(offsets, 0) {{ below = below + (keys[{}] < probe) }}\n"
                "if below <= size(offsets, 0) // 2 {{ best = probe }}\n}}\nout[{}] = best",
                listed_place(input.rank()), own_subscripts(input.rank())),
           {{"keys", keys},
            {"offsets", upload_offsets(input.context(), list)},
            {"bits", bits},
            {"lowest", has_sign ? std::numeric_limits<i64>::min() >> (64 - bits) : 0}},
           &medians);
  return values_of_keys(medians, input.type, false, out);
}

}  // namespace graft::routines
