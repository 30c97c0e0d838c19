// The kernel of one FFT pass (see backend/fft_pass.h), written as PTX for its length and layout.
#pragma once

#include <array>
#include <string>

#include "backend/fft_pass.h"
#include "gpu/fft/schedule.h"

namespace graft::gpu::fft {

// All that a kernel is specialised on. Sizes, strides, direction and scale are arguments instead.
struct Variant {
  struct Side {
    Samples samples = Samples::complex;
    bool packed = false;  // a line's values are adjacent
    bool masked = false;  // the array holds fewer values than the line
    bool has_factors = false;

    auto operator<=>(const Side&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Problem problem;
  Side in;
  Side out;
  int axes = 1;
  int part_axis = -1;
  bool twiddled = false;

  auto operator<=>(const Variant&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Arguments {
  struct Side {
    std::byte* address;
    std::byte* factors;
    i64 stride;
    std::array<i64, most_line_axes> line_strides;
    // What the real and imaginary parts are multiplied by: the scale, and the sign that conjugates.
    std::array<f64, 2> wide_gains;
    std::array<f32, 2> gains;
    u32 count;
    u32 step;  // positions from one value of a part to the next
  };

  Side in;
  Side out;
  std::byte* twiddles;
  std::byte* filter;
  std::byte* roots;
  std::array<u32, most_line_axes> sizes;
  u32 first_line;
  u32 lines;
  u32 length;
  u32 root_bits;
  u32 root_step;
  u32 unused;
};
static_assert(sizeof(Arguments) == 320);

inline constexpr const char* kernel_name = "fft_pass";

std::string write_kernel(const Variant& variant, const Schedule& schedule);

}  // namespace graft::gpu::fft
