// One trip through memory of an FFT: all that a back end knows of it. backend/fft_plan.h chains them.
//
// A line of `radix * parts` values is transformed by Stockham's algorithm. Part q takes the values at q + j * parts,
// multiplies value j by exp(-2 pi i j (q % done) / (done * radix)), does a forward DFT of length `radix`, and writes
// result k at (q - q % done) * radix + q % done + k * done. A short line is a single part.
#pragma once

#include <array>
#include <cstddef>

#include "core/numbers.h"

namespace graft {

// No radix has a larger prime factor.
inline constexpr int largest_fft_prime = 23;
inline constexpr int most_line_axes = 8;

enum class Samples : u8 {
  complex,
  real,
  half_spectrum,  // input only: complex, with only half the real part at positions 0 and length / 2
};

struct FftPass {
  struct Side {
    std::byte* address = nullptr;
    i64 stride = 0;  // bytes from one position to the next
    i64 count = 0;   // later positions read as zero, and are not written
    Samples samples = Samples::complex;
    bool conjugate = false;         // straight after reading, or straight before writing
    std::byte* factors = nullptr;   // if not null, a complex factor for each of the `count` positions
    bool may_have_factors = false;  // here or in a like pass, with which this one can then share a kernel
  };

  // An axis that numbers the lines, with strides in bytes.
  struct Axis {
    i64 size = 1;
    i64 in_stride = 0;
    i64 out_stride = 0;
  };

  bool wide = false;  // f64, not f32
  i64 radix = 1;
  i64 parts = 1;
  i64 done = 1;
  i64 length = 1;  // of the caller's transform
  Side in;
  Side out;
  f64 scale = 1;

  // Fastest first; their sizes multiply to less than 2^31. If there are several parts, one axis numbers them, and its
  // strides only tell how near neighbouring parts lie.
  std::array<Axis, most_line_axes> axes{};
  int axis_count = 1;
  int part_axis = -1;

  // If done > 1: root e of the whole line is roots[e % 2^root_bits] * roots[2^root_bits + (e >> root_bits)].
  std::byte* roots = nullptr;
  int root_bits = 0;

  // If not null, the DFT is multiplied by these `radix` values and transformed again. Only for single parts whose
  // counts are at most (radix + 1) / 2.
  std::byte* filter = nullptr;

  [[nodiscard]] i64 lines() const {
    i64 product = 1;
    for (int axis = 0; axis < axis_count; ++axis) product *= axes[axis].size;
    return product;
  }
};

}  // namespace graft
