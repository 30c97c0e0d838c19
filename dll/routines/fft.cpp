#include "backend/fft.h"

#include <cmath>

#include "core/error.h"
#include "core/overlap.h"
#include "core/overwriting.h"
#include "routines/generated/fft.h"
#include "routines/result.h"

namespace graft::routines {
namespace {

// One axis of a transform, and the array that it leaves.
struct Step {
  int axis;
  i64 length;
  Type type;
  Dims shape;
};

struct Kind {
  bool inverse;
  bool real;
};

i64 checked_length(Sizes lengths, int place, int axis, i64 size, bool from_half) {
  const bool given = !lengths.empty() && lengths[place] != -1;
  const i64 length = given ? lengths[place] : from_half ? 2 * (size - 1) : size;
  if (length < 1 && given) fail(Status::argument, "one of lengths is {}, but each must be 1 or more, or -1", length);
  if (length < 1) {
    fail(Status::shape, "input has size {} on axis {}, which is too few to transform: give a length", size, axis);
  }
  if (length > longest_fft) fail(Status::limit, "the length on axis {} is {}, but the most is 2^30", axis, length);
  return length;
}

// The last of the axes is the real one: it goes first in a forward transform, and last in an inverse one.
std::vector<Step> checked_steps(const Array& input, Axes given, Sizes lengths, Kind kind) {
  if (kind.real && !kind.inverse && is_complex(input.type)) {
    fail(Status::type, "input is {}, but must be real: use graft_fft for complex values", name_of(input.type));
  }
  if (input.rank() == 0) fail(Status::shape, "input has rank 0, but a transform needs an axis");
  const Dims axes = given.empty() ? Dims{input.rank() - 1} : checked_axes(given, input.rank());
  if (!lengths.empty() && std::ssize(lengths) != axes.size()) {
    fail(Status::argument, "lengths has {} values, but needs none or one for each of {} axes", lengths.size(),
         axes.size());
  }
  const Type complex = complex_of(floating_of(input.type));
  std::vector<Step> steps;
  Dims shape = input.shape;
  for (int turn = 0; turn < axes.size(); ++turn) {
    const int place = kind.real && kind.inverse ? turn : axes.size() - 1 - turn;
    const auto axis = static_cast<int>(axes[place]);
    const bool real = kind.real && place == axes.size() - 1;
    const i64 length = checked_length(lengths, place, axis, shape[axis], real && kind.inverse);
    shape[axis] = real && !kind.inverse ? length / 2 + 1 : length;
    steps.push_back({axis, length, real && kind.inverse ? part_of(complex) : complex, shape});
  }
  return steps;
}

// Without the values that a length cuts off, so that no earlier step converts or transforms them.
Array used_part(const Array& input, const std::vector<Step>& steps) {
  View used = input;
  for (const Step& step : steps) {
    const i64 read = is_real(step.type) ? step.length / 2 + 1 : step.length;
    used = used.sliced(step.axis, 0, std::min(read, used.shape[step.axis]));
  }
  return input.with(used);
}

f64 scale_of(i64 length, Scaling scaling, bool inverse) {
  const auto n = static_cast<f64>(length);
  if (scaling == Scaling::ortho) return 1 / std::sqrt(n);
  return inverse == (scaling == Scaling::backward) ? 1 / n : 1;
}

Array transform(const Array& given, Axes axes, Sizes lengths, Scaling scaling, const Array* out, Kind kind) {
  const Array input = used_part(given, checked_steps(given, axes, lengths, kind));
  const std::vector<Step> steps = checked_steps(input, axes, lengths, kind);
  Context& context = input.context();
  const bool in_place = out && out->type == input.type && !kind.real && same_elements(input, *out);
  const Result result(context, out, steps.back().type, steps.back().shape, {in_place ? nullptr : &input},
                      Result::Layout::any);
  const Type floating = floating_of(input.type);
  const Type read_as = kind.real && kind.inverse ? complex_of(floating) : floating;
  const auto job_of = [&](const Step& step, const View& from, const View& to) -> FftJob {
    return {from, to, step.axis, step.length, kind.inverse, scale_of(step.length, scaling, kind.inverse)};
  };
  // If a later axis lacks memory, that should show before the first is overwritten.
  if (in_place && steps.size() > 1) {
    for (const Step& step : steps) context.use<Fft>()->rehearse(job_of(step, input, input));
  }
  Array from = input.type == read_as ? input : convert(input, read_as);
  for (const Step& step : steps) {
    const auto suits = [&](const Array& array) { return array.type == step.type && array.shape == step.shape; };
    const Array to = suits(result.target())                   ? result.target()
                     : suits(from) && from.data != input.data ? from
                                                              : Array(context, step.type, step.shape);
    run_step(in_place && &step != steps.data(), [&] { context.use<Fft>()->transform(job_of(step, from, to)); });
    from = to;
  }
  return result.finish();
}

}  // namespace

Array fft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return transform(input, axes, lengths, scaling, out, {.inverse = false, .real = false});
}

Array ifft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return transform(input, axes, lengths, scaling, out, {.inverse = true, .real = false});
}

Array rfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return transform(input, axes, lengths, scaling, out, {.inverse = false, .real = true});
}

Array irfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return transform(input, axes, lengths, scaling, out, {.inverse = true, .real = true});
}

i64 fft_fast_length(i64 length) {
  if (length < 1 || length > longest_fft) fail(Status::argument, "length is {}, but must be from 1 to 2^30", length);
  i64 best = longest_fft;
  for (i64 sevens = 1; sevens < best; sevens *= 7) {
    for (i64 fives = sevens; fives < best; fives *= 5) {
      for (i64 threes = fives; threes < best; threes *= 3) {
        i64 candidate = threes;
        while (candidate < length) candidate *= 2;
        best = std::min(best, candidate);
      }
    }
  }
  return best;
}

}  // namespace graft::routines
