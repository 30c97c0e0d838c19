#include "backend/formulas.h"

#include <cstdlib>

namespace graft {

using Role = formula::Stream::Role;

const View* Sweep::view_of(const formula::Stream& stream) const {
  return !stream.is_memory() ? nullptr : (stream.role == Role::input ? inputs : outputs)[stream.source];
}

Dims Sweep::strides_of(const formula::Stream& stream, const Dims& domain) const {
  if (stream.role == Role::input || stream.role == Role::output) return view_of(stream)->broadcast(domain).strides;
  Dims strides = Dims::filled(domain.size(), 0);
  if (stream.role == Role::index) return strides.with(stream.source, 1);
  i64 position = 1;
  int result_axis = stream.role == Role::result ? view_of(stream)->rank() : 0;
  for (int axis = domain.size() - 1; axis >= 0; --axis) {
    const bool is_reduced = (pass.reduced_axes >> axis & 1) != 0;
    if (stream.role == Role::result && !is_reduced) strides[axis] = view_of(stream)->strides[--result_axis];
    if (stream.role == Role::position && is_reduced) strides[axis] = std::exchange(position, position * domain[axis]);
  }
  return strides;
}

Sweep::Sweep(const formula::Pass& pass, const Dims& domain, std::span<const View* const> inputs,
             std::span<const View* const> outputs, std::span<const u64> setup)
    : pass(pass), inputs(inputs), outputs(outputs), setup(setup) {
  // The walk follows what is written or, in a reduction, what is read.
  const Role leader = pass.reducers.empty() ? Role::output : Role::input;
  Dims distances = Dims::filled(domain.size(), 0);
  kept.strides.reserve(pass.streams.size());
  for (const formula::Stream& stream : pass.streams) {
    const Dims& strides = kept.strides.emplace_back(strides_of(stream, domain));
    for (int axis = 0; axis < domain.size() && stream.role == leader; ++axis)
      distances[axis] += std::abs(strides[axis]);
  }

  Dims kept_axes;
  Dims reduced_axes;
  reduces_inner = !pass.reducers.empty();
  for (const i64 axis : axes_by_stride(distances)) {
    if (domain[static_cast<int>(axis)] == 1) continue;
    reduces_inner = (pass.reduced_axes >> axis & 1) != 0;
    (reduces_inner ? reduced_axes : kept_axes).push_back(axis);
  }
  const auto arrange = [&](Axes& axes, const Dims& order) {
    axes.shape = domain.permuted(order);
    for (Dims& strides : axes.strides) strides = strides.permuted(order);
    merge_axes(axes.shape, axes.strides);
  };
  if (!pass.reducers.empty()) arrange(reduced = kept, reduced_axes);
  arrange(kept, kept_axes);
}

}  // namespace graft
