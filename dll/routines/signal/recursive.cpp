// Recursive filters. Their state is SciPy's, and is carried in f64: rounding it to f32 would disturb a narrow filter.
#include "backend/signal.h"
#include "core/error.h"
#include "core/overlap.h"
#include "routines/formulas/formula.h"
#include "routines/generated/signal.h"
#include "routines/generated/signal_filters.h"
#include "routines/result.h"
#include "routines/signal/design.h"
#include "routines/signal/feed_back.graft.h"
#include "routines/signal/final_state.graft.h"
#include "routines/signal/lines.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

Type double_of(Type type) { return is_complex(type) ? Type::c128 : Type::f64; }

void check_filter_state(const Array& state, const Array& input, const Dims& shape) {
  dsp::check_state(state, shape, "state");
  if (is_integer(state.type) || is_complex(state.type) != is_complex(input.type)) {
    fail(Status::type, "state is {}, but for an input of {} must be {} or {}", name_of(state.type), name_of(input.type),
         name_of(double_of(input.type)), is_complex(input.type) ? "c64" : "f32");
  }
}

Array new_state(const Array& lines, const Cascade& cascade) {
  return {lines.context(), Type::f64, {cascade.stages(), lines.shape[0], cascade.order, lines.shape[2]}};
}

// Into a packed array, which may be the input. `state` is updated.
void run_filter(const Array& input, int axis, const Cascade& cascade, const Array* state, const Array& output) {
  const Array lines = dsp::as_real_lines(output, axis);
  const Array before = new_state(lines, cascade), after = new_state(lines, cascade);
  const auto like_state = [&](const Array& own) {
    return own.with(View::packed(double_of(input.type), own.data, state->shape));
  };
  if (state)
    copy(*state, like_state(before));
  else
    array_fill(before, 0);
  const bool is_ready = input.type == output.type && input.is_packed();
  if (!is_ready) copy(input, output);
  input.context().use<Signals>()->recurse(is_ready ? dsp::as_real_lines(input, axis) : lines, lines, cascade, before,
                                          after, false);
  if (state) copy(like_state(after), *state);
}

// The terms of a denominator after the first, without its zeros: a comb filter has few.
struct Feedback {
  Array lags, weights;
};

Feedback feedback_of(Context& context, const Cascade& cascade) {
  std::vector<i64> lags;
  std::vector<f64> weights;
  for (i64 k = 1; k <= cascade.order; ++k) {
    if (cascade.a(0)[k] == 0) continue;
    lags.push_back(k);
    weights.push_back(cascade.a(0)[k]);
  }
  return {upload_values(context, Type::i64, {std::ssize(lags)}, lags),
          upload_values(context, Type::f64, {std::ssize(lags)}, weights)};
}

// Of the terms up to the last that is not zero.
i64 order_of(const f64* terms, i64 order) {
  while (order > 0 && terms[order] == 0) --order;
  return order;
}

Array fed_back(const Array& drive, const Cascade& cascade, const Feedback& feedback) {
  const i64 order = order_of(cascade.a(0), cascade.order);
  Array output(drive.context(), drive.type, drive.shape);
  if (drive.context().is_gpu() && order > Cascade::most_gpu_order) {
    return evaluate(embedded::feed_back, {{"drive", drive}, {"lags", feedback.lags}, {"weights", feedback.weights}},
                    &output);
  }
  const std::array one{1.0};
  run_filter(drive, 1, dsp::cascade_of(one, {cascade.a(0), cascade.a(0) + order + 1}), nullptr, output);
  return output;
}

// The numerator is a convolution, to whose first values the state adds. What is left is a filter of poles alone.
void run_in_two_parts(const Array& input, int axis, const Cascade& cascade, const Array* state, const Array& output) {
  Context& context = input.context();
  const i64 size = input.shape[axis], taps = order_of(cascade.b(0), cascade.order) + 1;
  const bool recurses = order_of(cascade.a(0), cascade.order) > 0;
  const Type type = recurses ? double_of(input.type) : output.type;
  const Array kernel = dsp::as_type(
      upload_values(context, Type::f64, {taps}, std::vector(cascade.b(0), cascade.b(0) + taps)), part_of(type));
  const Array whole(context, type, input.shape.with(axis, size + cascade.order));
  const Array reached = dsp::part(whole, axis, 0, size + taps - 1);
  convolve_1d(input, kernel, axis, Extent::full, 1, &reached);
  array_fill(dsp::part(whole, axis, size + taps - 1, cascade.order + 1 - taps), 0);
  if (state) {
    const Array start = dsp::part(whole, axis, 0, cascade.order);
    evaluate("start + state", {{"start", start}, {"state", *state}}, &start);
  }
  const Array lines = dsp::as_lines(whole, axis), ahead = dsp::part(lines, 1, size, cascade.order);
  Array y = dsp::part(lines, 1, 0, size);
  if (recurses) {
    const Feedback feedback = feedback_of(context, cascade);
    y = fed_back(y, cascade, feedback);
    if (state) {
      evaluate(embedded::final_state,
               {{"ahead", ahead}, {"y", y}, {"lags", feedback.lags}, {"weights", feedback.weights}}, &ahead);
    }
  }
  copy(y, dsp::as_lines(output, axis));
  if (state) copy(dsp::part(whole, axis, size, cascade.order), *state);
}

i64 default_margin(const Cascade& cascade) {
  i64 short_numerators = 0, short_denominators = 0;
  for (i64 stage = 0; stage < cascade.stages(); ++stage) {
    short_numerators += cascade.b(stage)[2] == 0;
    short_denominators += cascade.a(stage)[2] == 0;
  }
  return 3 * (cascade.states() + 1 - std::min(short_numerators, short_denominators));
}

// A filter may write over its own input.
Result filtered_result(const Array& input, const Array* state, const Array* out) {
  const Type type = floating_of(input.type);
  const bool in_place = out && input.type == type && out->type == type && same_elements(input, *out);
  return {input.context(), out, type, input.shape, {in_place ? nullptr : &input, state}};
}

}  // namespace

Array signal_sosfilt(const Array& input, std::span<const f64> sections, i32 axis, const Array* state,
                     const Array* out) {
  axis = checked_axis(axis, input.rank());
  const Cascade cascade = dsp::cascade_of(sections);
  if (state) {
    Dims shape = input.shape.with(axis, 2);
    shape.insert(0, cascade.stages());
    check_filter_state(*state, input, shape);
  }
  const Result result = filtered_result(input, state, out);
  if (!input.empty()) run_filter(input, axis, cascade, state, result.target());
  return result.finish();
}

Array signal_lfilter(const Array& input, std::span<const f64> numerator, std::span<const f64> denominator, i32 axis,
                     const Array* state, const Array* out) {
  axis = checked_axis(axis, input.rank());
  const Cascade cascade = dsp::cascade_of(numerator, denominator);
  if (state) check_filter_state(*state, input, input.shape.with(axis, cascade.order));
  const Result result = filtered_result(input, state, out);
  const Array& output = result.target();
  if (input.empty()) return result.finish();
  if (cascade.order > Cascade::most_gpu_order || order_of(cascade.a(0), cascade.order) == 0) {
    run_in_two_parts(input, axis, cascade, state, output);
  } else if (cascade.order == 1) {
    const Cascade section{2, {cascade.b(0)[0], cascade.b(0)[1], 0, 1, cascade.a(0)[1], 0}};
    const auto both = state ? std::optional(dsp::bordered(*state, axis, 0, 1, Border::constant, 0)) : std::nullopt;
    run_filter(input, axis, section, both ? &*both : nullptr, output);
    if (both) copy(dsp::part(*both, axis, 0, 1), *state);
  } else if (cascade.order == 2 || output.type == double_of(input.type)) {
    run_filter(input, axis, cascade, state, output);
  } else {
    const Array wide(input.context(), double_of(input.type), input.shape);
    run_filter(input, axis, cascade, state, wide);
    copy(wide, output);
  }
  return result.finish();
}

Array signal_sosfiltfilt(const Array& input, std::span<const f64> sections, i32 axis, Extension extension, i64 margin,
                         const Array* out) {
  Context& context = input.context();
  axis = checked_axis(axis, input.rank());
  const Cascade cascade = dsp::cascade_of(sections);
  const i64 size = input.shape[axis];
  if (margin < -1) fail(Status::argument, "margin is {}, but must be 0 or more, or -1", margin);
  margin = extension == Extension::none ? 0 : margin == -1 ? default_margin(cascade) : margin;
  if (size <= margin) {
    fail(Status::shape, "input has {} samples, but needs more than the margin (SciPy's padlen) of {}", size, margin);
  }
  const Array rest = upload_values(context, Type::f64, {cascade.stages(), 1, 2, 1}, dsp::resting_state(cascade));
  const Result result(context, out, floating_of(input.type), input.shape, {}, Result::Layout::any);
  if (input.empty()) return result.finish();
  const Array whole = dsp::extended(input, axis, extension, margin), lines = dsp::as_real_lines(whole, axis);
  const Array before = new_state(lines, cascade), after = new_state(lines, cascade);
  for (const bool backward : {false, true}) {
    const Array first = dsp::part(lines, 1, backward ? lines.shape[1] - 1 : 0, 1);
    evaluate("rest * first", {{"rest", rest}, {"first", first}}, &before);
    context.use<Signals>()->recurse(lines, lines, cascade, before, after, backward);
  }
  copy(dsp::part(whole, axis, margin, size), result.target());
  return result.finish();
}

}  // namespace graft::routines
