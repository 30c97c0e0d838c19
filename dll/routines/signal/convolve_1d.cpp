// Short kernels are summed directly. Long ones go by overlap-save: the padded lines are cut into overlapping blocks,
// and each block's circular convolution is right but for its first values.
#include <bit>

#include "backend/signal.h"
#include "core/error.h"
#include "routines/axis_blocks.h"
#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/signal.h"
#include "routines/result.h"
#include "routines/signal/lines.h"
#include "routines/transfers.h"
#include "routines/types.h"

namespace graft::routines {
namespace {

using dsp::part;

constexpr i64 longest_kernel = i64{1} << 28;
constexpr i64 most_direct_taps = 128;  // past this the FFT wins, though it computes every position
constexpr i64 direct_taps_per_step = 32;
constexpr i64 most_sparse_taps = 4096;  // a longer sum in f32 would lose accuracy
constexpr i64 shortest_block = 1024;
constexpr i64 values_per_round = i64{1} << 23;  // bounds scratch space

// Both arrays have three axes, and the lines run along the second. Output i is position first + i * step of the full
// convolution.
struct Lines {
  Array input;
  Array output;
  i64 first;
  i64 step;
};

void sum_directly(const Lines& lines, const Array& kernel) {
  // A real kernel meets complex values as twice as many real ones.
  const Type type = is_complex(kernel.type) ? lines.output.type : part_of(lines.output.type);
  const Array input = packed(lines.input, lines.output.type);
  const Array weights = packed(kernel, type);
  input.context().use<Signals>()->convolve(array_reinterpret(input, type), weights,
                                           array_reinterpret(lines.output, type), lines.first, lines.step);
}

// Where the step is longer than the taps that meet the input, the FFT would work mostly on positions that are dropped.
bool suits_direct_sum(i64 taps, i64 step) {
  return taps <= std::min(direct_taps_per_step * step, most_direct_taps) || taps <= std::min(step, most_sparse_taps);
}

class OverlapSave {
 public:
  OverlapSave(const Lines& lines, const Array& kernel)
      : lines_(lines),
        taps_(kernel.size()),
        is_real_(is_real(lines.output.type)),
        length_{block_length()},
        outputs_per_block_((length_[0] - taps_) / lines.step + 1),
        response_(forward(convert(kernel, lines.output.type), 0)) {}

  void run() const {
    const Dims& shape = lines_.output.shape;
    const i64 blocks =
        std::clamp<i64>(values_per_round / (length_[0] * shape[2]), 1, ceil_div(shape[1], outputs_per_block_));
    const i64 outputs = blocks * outputs_per_block_;
    const i64 rows = std::max<i64>(values_per_round / (length_[0] * shape[2] * blocks), 1);
    for (i64 row = 0; row < shape[0]; row += rows) {
      const i64 count = std::min(rows, shape[0] - row);
      for (i64 done = 0; done < shape[1]; done += outputs) {
        run_round(part(lines_.input, 0, row, count), lines_.first + done * lines_.step,
                  part(part(lines_.output, 0, row, count), 1, done, std::min(outputs, shape[1] - done)));
      }
    }
  }

 private:
  // A few times the kernel, unless one shorter block does all.
  i64 block_length() const {
    const auto usual = static_cast<i64>(std::bit_ceil<u64>(std::max(4 * taps_, shortest_block)));
    const i64 whole = (lines_.output.shape[1] - 1) * lines_.step + taps_;
    return whole <= usual ? fft_fast_length(whole) : usual;
  }

  Array forward(const Array& array, i32 axis) const {
    return (is_real_ ? rfft : fft)(array, {&axis, 1}, length_, Scaling::backward, nullptr);
  }

  // The input from position `start` on, with zeros where it has none.
  static Array window_of(const Array& input, i64 start, i64 count, Type type) {
    const i64 begin = std::max<i64>(start, 0);
    const i64 end = std::min(start + count, input.shape[1]);
    if (end - begin == count && input.type == type) return part(input, 1, begin, count);
    Array padded(input.context(), type, input.shape.with(1, count));
    array_fill(part(padded, 1, 0, begin - start), 0);
    copy(part(input, 1, begin, end - begin), part(padded, 1, begin - start, end - begin));
    array_fill(part(padded, 1, end - start, start + count - end), 0);
    return padded;
  }

  // (a, positions, b) as (a, count, size, b), with block starts `hop` apart.
  static Array as_blocks(const Array& array, i64 count, i64 size, i64 hop) {
    View view = array.expanded(1);
    view.shape[1] = count;
    view.shape[2] = size;
    view.strides[1] = hop * array.strides[1];
    return array.with(view);
  }

  void run_round(const Array& input, i64 first, const Array& output) const {
    const i64 blocks = ceil_div(output.shape[1], outputs_per_block_);
    const i64 hop = outputs_per_block_ * lines_.step;
    const Array padded = window_of(input, first - (taps_ - 1), (blocks - 1) * hop + length_[0], output.type);
    const i32 axis = 2;
    const Array spectra = forward(as_blocks(padded, blocks, length_[0], hop), axis);
    evaluate("spectra * response", {{"spectra", spectra}, {"response", response_.with(response_.expanded(1))}},
             &spectra);
    const Array circular = is_real_ ? irfft(spectra, {&axis, 1}, length_, Scaling::backward)
                                    : ifft(spectra, {&axis, 1}, length_, Scaling::backward, &spectra);
    const Array good = part(circular, axis, taps_ - 1, outputs_per_block_, lines_.step);
    const i64 whole = output.shape[1] / outputs_per_block_;
    const i64 rest = output.shape[1] % outputs_per_block_;
    copy(part(good, 1, 0, whole), as_blocks(output, whole, outputs_per_block_, outputs_per_block_));
    if (rest != 0)
      copy(good.with(good.selected(1, whole).sliced(1, 0, rest)), part(output, 1, output.shape[1] - rest, rest));
  }

  const Lines& lines_;
  i64 taps_;
  bool is_real_;
  std::array<i64, 1> length_;
  i64 outputs_per_block_;
  Array response_;
};

void check_kernel(const Array& kernel) {
  if (kernel.rank() != 1 || kernel.empty()) {
    fail(Status::shape, "kernel has shape {}, but needs one axis with at least one value", to_text(kernel.shape));
  }
  if (kernel.size() > longest_kernel) fail(Status::limit, "kernel has {} values, but the most is 2^28", kernel.size());
}

}  // namespace

Array convolve_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step, const Array* out) {
  const int along = checked_axis(axis, input.rank());
  check_kernel(kernel);
  if (step < 1) fail(Status::argument, "step is {}, but must be 1 or more", step);
  const i64 size = input.shape[along];
  const i64 taps = kernel.size();
  const i64 first = extent == Extent::full ? 0 : extent == Extent::same ? (taps - 1) / 2 : std::min(taps, size) - 1;
  const i64 count = extent == Extent::same || size == 0 ? size : size + taps - 1 - 2 * first;
  step = std::min(step, std::max<i64>(count, 1));
  const Type type = product_type(input.type, kernel.type);
  const Result result(input.context(), out, computed_type(type), input.shape.with(along, ceil_div(count, step)),
                      {&input, &kernel});
  if (result.target().empty()) return result.finish_as(type);

  // A long kernel's ends may meet no input at any position that is kept.
  const i64 last = first + (result.target().shape[along] - 1) * step;
  const i64 skipped = std::max<i64>(first - (size - 1), 0);
  const Array used = part(kernel, 0, skipped, std::min(last + 1, taps) - skipped);
  const Lines lines{as_three_axes(input, along, along + 1), as_three_axes(result.target(), along, along + 1),
                    first - skipped, step};
  if (suits_direct_sum(std::min(used.size(), size), step)) {
    sum_directly(lines, used);
  } else {
    OverlapSave(lines, used).run();
  }
  return result.finish_as(type);
}

Array correlate_1d(const Array& input, const Array& kernel, i32 axis, Extent extent, i64 step, const Array* out) {
  check_kernel(kernel);
  const Array reversed = part(kernel, 0, kernel.size() - 1, kernel.size(), -1);
  return convolve_1d(input, is_complex(kernel.type) ? evaluate("conj(kernel)", {{"kernel", reversed}}) : reversed, axis,
                     extent, step, out);
}

}  // namespace graft::routines
