#include "backend/formulas.h"

#include <cstdlib>

namespace graft {

using Role = formula::Stream::Role;

const View* BoundPass::view_of(const formula::Stream& stream) const {
  return !stream.is_memory() ? nullptr : (stream.role == Role::input ? inputs : outputs)[stream.source];
}

Dims BoundPass::strides_of(const formula::Stream& stream, const Dims& domain) const {
  const View* view = view_of(stream);
  if (!stream.order.empty()) return view->strides.permuted(stream.order);
  if (view && (stream.role != Role::result || view->rank() == domain.size())) return view->broadcast(domain).strides;
  Dims strides = Dims::filled(domain.size(), 0);
  if (stream.role == Role::index) return strides.with(stream.source, 1);
  i64 position = 1;
  int result_axis = view ? view->rank() : 0;
  for (int axis = domain.size() - 1; axis >= 0; --axis) {
    if (view && (pass.reduced_axes >> axis & 1) == 0) strides[axis] = view->strides[--result_axis];
    if (!view && (stream.source >> axis & 1) != 0) strides[axis] = std::exchange(position, position * domain[axis]);
  }
  return strides;
}

BoundPass::BoundPass(const formula::Pass& pass, const Dims& domain, std::span<const View* const> inputs,
                     std::span<const View* const> outputs, std::span<const u64> setup)
    : pass(pass), inputs(inputs), outputs(outputs), setup(setup) {
  // The walk follows what is written or, in a reduction or a scatter, what is read.
  const Role leader = pass.reducers.empty() && !pass.stores.empty() ? Role::output : Role::input;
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
