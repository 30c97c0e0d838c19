#include "gpu/fft/describe.h"

#include <algorithm>
#include <cstdlib>

namespace graft::gpu::fft {
namespace {

Variant::Side side_variant(const FftPass& pass, const FftPass::Side& side) {
  const i64 sample_bytes = i64{pass.wide ? 8 : 4} * (side.samples == Samples::real ? 1 : 2);
  return {.samples = side.samples,
          .packed = pass.parts == 1 && side.stride == sample_bytes,
          .masked = side.may_have_factors || side.count < pass.radix * pass.parts,
          .has_factors = side.may_have_factors || side.factors != nullptr};
}

Arguments::Side side_arguments(const FftPass::Side& side, i64 step, f64 scale) {
  const f64 imaginary_scale = side.conjugate ? -scale : scale;
  return {.address = side.address,
          .factors = side.factors,
          .stride = side.stride,
          .line_strides = {},
          .wide_gains = {scale, imaginary_scale},
          .gains = {static_cast<f32>(scale), static_cast<f32>(imaginary_scale)},
          .count = static_cast<u32>(side.count),
          .step = static_cast<u32>(step)};
}

}  // namespace

Variant variant_for(const FftPass& pass) {
  const FftPass::Axis& fastest = pass.axes.front();
  const auto is_across = [&](i64 line_stride, i64 value_stride) {
    return fastest.size > 1 && std::abs(line_stride) < std::abs(value_stride);
  };
  return {.problem = {.length = static_cast<int>(pass.radix),
                      .wide = pass.wide,
                      .across_in = is_across(fastest.in_stride, pass.in.stride * pass.parts),
                      .across_out = is_across(fastest.out_stride, pass.out.stride * pass.done),
                      .filtered = pass.filter != nullptr,
                      .lean = pass.wide || pass.in.may_have_factors || pass.out.may_have_factors},
          .in = side_variant(pass, pass.in),
          .out = side_variant(pass, pass.out),
          .axes = std::max(pass.axis_count, pass.parts > 1 ? 2 : 1),  // one long line shares the kernels of many
          .part_axis = pass.part_axis,
          .twiddled = pass.done > 1};
}

Arguments arguments_for(const FftPass& pass) {
  Arguments arguments{};
  arguments.in = side_arguments(pass.in, pass.parts, 1);
  arguments.out = side_arguments(pass.out, pass.done, pass.scale);
  arguments.filter = pass.filter;
  arguments.roots = pass.roots;
  arguments.lines = static_cast<u32>(pass.lines());
  arguments.length = static_cast<u32>(pass.length);
  arguments.root_bits = pass.root_bits;
  arguments.root_step = static_cast<u32>(pass.parts / pass.done);
  for (int axis = 0; axis < most_line_axes; ++axis) {
    arguments.sizes[axis] = static_cast<u32>(pass.axes[axis].size);
    arguments.in.line_strides[axis] = pass.axes[axis].in_stride;
    arguments.out.line_strides[axis] = pass.axes[axis].out_stride;
  }
  return arguments;
}

}  // namespace graft::gpu::fft
