// Cosine transforms by one FFT of the same length, after Makhoul, "A fast cosine transform in one and two dimensions".
// Lines are the middle axis of three.
#include "routines/generated/cosines.h"

#include <cmath>
#include <numbers>

#include "backend/fft.h"
#include "core/error.h"
#include "core/parallel.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/result.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i32 middle_axis[] = {1};

Array every(const Array& lines, i64 start, i64 count, i64 step = 1) {
  return lines.with(count == 0 ? lines.sliced(1, 0, 0) : lines.sliced(1, start, count, step));
}

// One axis's transform. The arrays have one shape, and the output's type is the one to work in.
struct CosineLines {
  Array input, output;
  f64 scale;
  f64 end_weight;  // of the values that make the matrix orthogonal

  i64 length() const { return output.shape[1]; }
  Array scratch(Type type, i64 size) const { return {output.context(), type, output.shape.with(1, size)}; }

  // exp(-i pi (k + offset) / divisor) along a line, times `size`; and at k = 0, times `first` as well.
  Array turns(f64 offset, i64 divisor, f64 size, f64 first = 1) const {
    const Array table(output.context(), complex_of(output.type), {1, length(), 1});
    return evaluate(
        "let angle = -pi() * (k + offset) / divisor\n"
        "out[a, k, b] = complex(cos(angle), sin(angle)) * (size * where(k == 0, first, 1))",
        {{"offset", offset}, {"divisor", divisor}, {"size", size}, {"first", first}}, &table);
  }
};

// A folded line holds the even positions, and then the odd ones backwards.
Array even_positions(const Array& lines) { return every(lines, 0, (lines.shape[1] + 1) / 2, 2); }
Array odd_positions(const Array& lines) { return every(lines, 1, lines.shape[1] / 2, 2); }
Array front_half(const Array& folded) { return every(folded, 0, (folded.shape[1] + 1) / 2); }
Array back_half(const Array& folded) { return every(folded, folded.shape[1] - 1, folded.shape[1] / 2, -1); }

void store(std::string_view formula, std::initializer_list<Binding> bindings, const Array& target) {
  evaluate(formula, bindings, &target);
}

void cosines_1(const CosineLines& lines) {
  const i64 last = lines.length() - 1;
  const Array even = lines.scratch(lines.output.type, 2 * last);
  store("x * weight", {{"x", every(lines.input, 0, 2, last)}, {"weight", lines.end_weight}}, every(even, 0, 2, last));
  copy(every(lines.input, 1, last - 1), every(even, 1, last - 1));
  copy(every(lines.input, 1, last - 1), every(even, 2 * last - 1, last - 1, -1));
  store("real(z) * scale", {{"z", rfft(even, middle_axis, {}, Scaling::backward)}, {"scale", lines.scale}},
        lines.output);
  const Array ends = every(lines.output, 0, 2, last);
  store("y / weight", {{"y", ends}, {"weight", lines.end_weight}}, ends);
}

void cosines_2(const CosineLines& lines) {
  const i64 n = lines.length(), half = n / 2 + 1;
  const Array folded = lines.scratch(lines.output.type, n);
  copy(even_positions(lines.input), front_half(folded));
  copy(odd_positions(lines.input), back_half(folded));
  const Array spectrum = rfft(folded, middle_axis, {}, Scaling::backward);
  const Array turns = lines.turns(0, 2 * n, 2 * lines.scale, 1 / lines.end_weight);
  store("real(z * turn)", {{"z", spectrum}, {"turn", every(turns, 0, half)}}, every(lines.output, 0, half));
  store("-imag(z * turn)", {{"z", every(spectrum, 1, n - half)}, {"turn", every(turns, 1, n - half)}},
        every(lines.output, n - 1, n - half, -1));
}

void cosines_3(const CosineLines& lines) {
  const i64 n = lines.length();
  const Array spectrum = lines.scratch(complex_of(lines.output.type), n / 2 + 1);
  store("x * weight", {{"x", every(lines.input, 0, 1)}, {"weight", lines.scale * lines.end_weight}},
        every(spectrum, 0, 1));
  store("conj(complex(x, y) * turn)",
        {{"x", every(lines.input, 1, n / 2)},
         {"y", every(lines.input, n - 1, n / 2, -1)},
         {"turn", every(lines.turns(0, 2 * n, lines.scale), 1, n / 2)}},
        every(spectrum, 1, n / 2));
  const Array folded = irfft(spectrum, middle_axis, std::array{n}, Scaling::forward);
  copy(front_half(folded), even_positions(lines.output));
  copy(back_half(folded), odd_positions(lines.output));
}

void cosines_4(const CosineLines& lines) {
  const i64 n = lines.length();
  const Array folded = lines.scratch(complex_of(lines.output.type), n), turns = lines.turns(0, n, 1);
  store("x * turn", {{"x", even_positions(lines.input)}, {"turn", front_half(turns)}}, front_half(folded));
  store("-x * turn", {{"x", odd_positions(lines.input)}, {"turn", back_half(turns)}}, back_half(folded));
  store("real(z * turn)",
        {{"z", fft(folded, middle_axis, {}, Scaling::backward)}, {"turn", lines.turns(0.5, 2 * n, 2 * lines.scale)}},
        lines.output);
}

// Of real values, which are no longer than the output. That is packed.
void cosines_along(Array input, int kind, int axis, Scaling scaling, const Array& output) {
  if (input.shape != output.shape || computed_type(input.type) != output.type) {
    const Array padded(output.context(), output.type, output.shape);
    if (input.shape != output.shape) array_fill(padded, 0);
    copy(input, padded.with(padded.sliced(axis, 0, input.shape[axis])));
    input = padded;
  }
  const i64 n = output.shape[axis];
  const auto period = static_cast<f64>(kind == 1 ? 2 * (n - 1) : 2 * n);
  const f64 scale = scaling == Scaling::backward ? 1 : scaling == Scaling::ortho ? 1 / std::sqrt(period) : 1 / period;
  const Array from = as_three_axes(input, axis, axis + 1), to = as_three_axes(output, axis, axis + 1);
  // The CPU takes as many lines through all the steps as stay in its caches.
  const i64 count = to.shape[0], cached = std::max<i64>((i64{thread_count()} << 16) / (n * to.shape[2]), 32);
  const i64 step = output.context().is_gpu() ? count : cached;
  for (i64 first = 0; first < count; first += step) {
    const auto some = [&](const Array& lines) {
      return lines.with(lines.sliced(0, first, std::min(step, count - first)));
    };
    std::array{cosines_1, cosines_2, cosines_3,
               cosines_4}[kind - 1]({some(from), some(to), scale, scaling == Scaling::ortho ? std::numbers::sqrt2 : 1});
  }
}

Array real_cosines(Array values, int kind, const Dims& axes, const Dims& shape, Scaling scaling) {
  for (const i64 listed : axes) {
    const auto axis = static_cast<int>(listed);
    const Array next(values.context(), floating_of(values.type), values.shape.with(axis, shape[axis]));
    if (!next.empty()) cosines_along(values, kind, axis, scaling, next);
    values = next;
  }
  return values;
}

Scaling opposite(Scaling scaling) {
  if (scaling == Scaling::ortho) return scaling;
  return scaling == Scaling::forward ? Scaling::backward : Scaling::forward;
}

}  // namespace

Array dct(const Array& input, i32 kind, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  if (kind < 1 || kind > 4) fail(Status::argument, "kind is {}, but the types of cosine transform are 1 to 4", kind);
  if (input.rank() == 0) fail(Status::shape, "input has rank 0, but a transform needs an axis");
  const Dims chosen = axes.empty() ? Dims{input.rank() - 1} : checked_axes(axes, input.rank());
  if (!lengths.empty() && std::ssize(lengths) != chosen.size()) {
    fail(Status::argument, "lengths has {} values, but needs none or one for each of {} axes", lengths.size(),
         chosen.size());
  }
  Dims shape = input.shape;
  View kept = input;
  for (int place = 0; place < chosen.size(); ++place) {
    const auto axis = static_cast<int>(chosen[place]);
    if (!lengths.empty() && lengths[place] != -1) shape[axis] = lengths[place];
    if (const i64 least = kind == 1 ? 2 : 1; shape[axis] < least || shape[axis] > longest_fft / 2) {
      fail(Status::argument, "the length on axis {} is {}, but must be from {} to 2^29", axis, shape[axis], least);
    }
    kept.shape[axis] = std::min(kept.shape[axis], shape[axis]);
  }
  const Type type = floating_of(input.type);
  checked_bytes(type, shape);
  check_out(out, type, shape);
  const auto transformed = [&](const Array& part) { return real_cosines(part, kind, chosen, shape, scaling); };
  const Array values = input.with(kept);
  if (!is_complex(type)) return out ? convert(transformed(values), type, out) : transformed(values);
  return evaluate("complex(x, y)",
                  {{"x", transformed(array_real_part(values))}, {"y", transformed(array_imaginary_part(values))}}, out);
}

Array idct(const Array& input, i32 kind, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return dct(input, kind == 2 || kind == 3 ? 5 - kind : kind, axes, lengths, opposite(scaling), out);
}

Array hfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  return irfft(is_complex(input.type) ? evaluate("conj(a)", {{"a", input}}) : input, axes, lengths, opposite(scaling),
               out);
}

Array ihfft(const Array& input, Axes axes, Sizes lengths, Scaling scaling, const Array* out) {
  const Array spectrum = rfft(input, axes, lengths, opposite(scaling), out);
  return evaluate("conj(a)", {{"a", spectrum}}, &spectrum);
}

}  // namespace graft::routines
