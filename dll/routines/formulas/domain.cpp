#include "routines/formulas/domain.h"

#include "core/error.h"

namespace graft::routines {
namespace {

using formula::Symbol;

// The part of the domain that an array stands for, if any.
std::optional<Dims> share_of(const Symbol& name, const View* array) {
  if (!array || name.is_reduced || name.writing == Symbol::Writing::scattered) return std::nullopt;
  if (!name.is_output && !name.read_whole) return std::nullopt;
  if (!name.is_subscripted_output) return array->shape;
  if (array->rank() != name.subscript_count)
    fail(Status::shape, "{} has rank {}, but {} subscripts", name.name, array->rank(), name.subscript_count);
  Dims shape;
  for (const i64 axis : name.index_axes) shape.push_back(array->shape[static_cast<int>(axis)]);
  return shape;
}

[[noreturn]] void fail_on_shape(const Symbol& name, const View& array, const formula::Syntax& syntax,
                                const Dims& domain) {
  fail(Status::shape, "{} has shape {}, but {} {}", name.name, to_text(array.shape),
       syntax.has_over ? "over gives" : "the formula's arrays broadcast to", to_text(domain));
}

Dims without_axes(Dims shape, u32 axes) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (axes >> axis & 1) shape.erase(axis);
  }
  return shape;
}

}  // namespace

Dims find_domain(const formula::Syntax& syntax, std::span<const View* const> arrays, const Dims* named) {
  const auto names = syntax.names();
  Dims domain = named ? *named : Dims();
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::optional<Dims> share = share_of(names[at], arrays[at]);
    if (!share || *share == domain) continue;
    const std::optional<Dims> wider = broadcast_shapes(domain, *share);
    if (named && wider != domain) fail_on_shape(names[at], *arrays[at], syntax, domain);
    for (std::size_t other = 0; !wider; ++other) {
      const std::optional<Dims> earlier = share_of(names[other], arrays[other]);
      if (!earlier || broadcast_shapes(*earlier, *share)) continue;
      fail(Status::shape, "{} has shape {} and {} has shape {}, which do not broadcast together", names[other].name,
           to_text(arrays[other]->shape), names[at].name, to_text(arrays[at]->shape));
    }
    domain = *wider;
  }
  checked_bytes(Type::u8, domain);
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::optional<Dims> share = share_of(names[at], arrays[at]);
    if (share && !names[at].index_axes.empty() && *share != domain)
      fail_on_shape(names[at], *arrays[at], syntax, domain);
  }
  if (syntax.index_count != 0 && syntax.index_count != domain.size()) {
    fail(Status::shape, "the formula has {} indices, but its arrays broadcast to {}: name the indices with over",
         syntax.index_count, to_text(domain));
  }
  return domain;
}

Dims collapsed(Dims shape, u32 axes) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (axes >> axis & 1) shape[axis] = 1;
  }
  return shape;
}

Dims shape_of(const formula::Plan::Output& output, const Symbol& name, const Dims& domain) {
  Dims shape = without_axes(collapsed(domain, output.collapsed_axes), output.dropped_axes);
  for (int index = 0; index < name.index_axes.size(); ++index)
    shape[static_cast<int>(name.index_axes[index])] = domain[index];
  return shape;
}

void check_outputs(const formula::Syntax& syntax, const formula::Plan& plan, std::span<const View* const> arrays,
                   const Dims& domain) {
  for (const auto& [name, collapsed_axes, reduced_axes] : plan.extremes) {
    const Dims elements = collapsed(domain, collapsed_axes);
    if (elements.product() == 0 && collapsed(elements, reduced_axes).product() != 0)
      fail(Status::shape, "{} is the extreme of no elements, since the formula's shape is {}", name, to_text(domain));
  }
  for (const formula::Plan::Output& output : plan.outputs) {
    const Symbol& name = syntax.symbols[output.symbol];
    const View* array = arrays[output.symbol];
    const Dims shape = shape_of(output, name, domain);
    if (!array || array->shape == shape) continue;
    if (shape == domain) fail_on_shape(name, *array, syntax, domain);
    fail(Status::shape, "{} has shape {}, but the result has shape {}", name.name, to_text(array->shape),
         to_text(shape));
  }
}

}  // namespace graft::routines
