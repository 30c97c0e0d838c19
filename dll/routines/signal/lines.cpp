#include "routines/signal/lines.h"

#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/rearrange.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines::dsp {

Array as_real_lines(const Array& array, int axis) {
  const Dims& shape = array.shape;
  const i64 width = shape.range(axis + 1, array.rank()).product() * (is_complex(array.type) ? 2 : 1);
  return array.with(
      View::packed(part_of(array.type), array.data, {shape.range(0, axis).product(), shape[axis], width}));
}

Array as_type(const Array& array, Type type) { return array.type == type ? array : convert(array, type); }

Array extended(const Array& input, int axis, Extension extension, i64 margin, i64 zeros) {
  const i64 size = input.shape[axis];
  Array whole(input.context(), floating_of(input.type), input.shape.with(axis, size + 2 * margin + zeros));
  if (whole.empty()) return whole;
  const Array lines = as_lines(whole, axis), signal = part(lines, 1, margin, size);
  copy(input, part(whole, axis, margin, size));
  const auto fill = [&](i64 start, i64 end, i64 mirrored) {
    const Array out = part(lines, 1, start, margin);
    if (extension == Extension::zeros) return array_fill(out, 0);
    const Array edge = part(signal, 1, end, 1);
    if (extension == Extension::constant) return copy(edge, out);
    const Array mirror = part(signal, 1, mirrored, margin, -1);
    if (extension == Extension::even) return copy(mirror, out);
    evaluate("2 * edge - mirror", {{"edge", edge}, {"mirror", mirror}}, &out);
  };
  if (margin > 0) {
    fill(0, 0, margin);
    fill(margin + size, size - 1, size - 2);
  }
  if (zeros > 0) array_fill(part(lines, 1, size + 2 * margin, zeros), 0);
  return whole;
}

Array bordered(const Array& input, int axis, i64 before, i64 after, Border border, f64 fill) {
  std::vector<i64> widths(2 * static_cast<size_t>(input.rank()));
  widths[2 * static_cast<size_t>(axis)] = before;
  widths[2 * static_cast<size_t>(axis) + 1] = after;
  return pad(as_type(input, floating_of(input.type)), widths, border, fill);
}

void remove_trend(const Array& values, Trend trend, const Array* weights, const Array& out) {
  const i64 size = values.shape.back();
  const bool has_slope = trend == Trend::linear && size > 1;
  const std::string_view centred = trend == Trend::none ? "a" : "a - mean(a, axis=-1)";
  Formula formula(values.context(),
                  text("let c = {}; (c{}){}", centred, has_slope ? " - ramp * (sum(c * ramp, axis=-1) * share)" : "",
                       weights ? " * weights" : ""),
                  {{"a", values}});
  if (weights) formula.set("weights", *weights);
  if (has_slope) {
    const Array ramp(values.context(), part_of(out.type), {size});
    evaluate("out[i] = 2 * i - last", {{"last", size - 1}}, &ramp);
    const auto n = static_cast<f64>(size);
    formula.set("ramp", ramp);
    formula.set("share", 3 / (n * (n * n - 1)));  // 1 over the ramp's sum of squares
  }
  formula.apply({}, &out);
}

void check_rate(f64 rate) {
  if (!(rate > 0 && std::isfinite(rate))) fail(Status::argument, "rate is {}, but must be finite and above 0", rate);
}

void check_finite(std::span<const f64> values, std::string_view argument) {
  if (values.empty()) fail(Status::argument, "{} is empty, but needs one value or more", argument);
  const auto bad = std::ranges::find_if(values, [](f64 value) { return !std::isfinite(value); });
  if (bad != values.end())
    fail(Status::argument, "{}[{}] is {}, but must be finite", argument, bad - values.begin(), *bad);
}

void check_range(i64 value, i64 least, i64 most, std::string_view argument) {
  if (value < least || value > most) {
    fail(Status::argument, "{} is {}, but must be from {} to {}", argument, value, least, most);
  }
}

void check_state(const Array& state, const Dims& shape, std::string_view argument) {
  if (state.shape != shape) {
    fail(Status::shape, "{} has shape {}, but must have {} here", argument, to_text(state.shape), to_text(shape));
  }
  check_out(&state, state.type, shape, argument);
}

}  // namespace graft::routines::dsp
