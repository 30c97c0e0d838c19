#include "formula/lower/workshop.h"

#include "formula/limits.h"

namespace graft::formula {

Term Workshop::extent(int axis) const {
  return builder().source({.op = Op::extent, .type = index_type(), .detail = axis},
                          {0, signature.wide ? 0x1p48 : small_integer - 1});
}

Value Workshop::whole_number(Term term) const { return adopted({Kind::of_number(Type::i64), term}); }

Value Workshop::adopted(Value value) const {
  value.kind.single = is_single;
  if (!is_single || !value.kind.number || is_integer(value.type())) return value;
  return promoted(value, {is_complex(value.type()) ? Type::c64 : Type::f32, true, false, true});
}

Tensor Workshop::from_outside(int symbol) const {
  if (const int axis = syntax.symbols[symbol].axis; axis >= 0) {
    const Range range{0, signature.wide ? 0x1p48 : small_integer - 1};
    return {whole_number(graph.load({Stream::Role::index, index_type(), axis}, 0, range)),
            1U << axis | origin::open_number};
  }
  const BindingClass& bound = signature.bindings[symbol];
  if (bound.kind == BindingClass::Kind::unbound) return zero_of(builder(), Kind::of_number(Type::boolean));
  const bool is_array = bound.kind == BindingClass::Kind::array;
  if (!is_array && bound.fixed[0] != BindingClass::open)
    return {whole_number(builder().integer(bound.fixed[0])), origin::open_number | origin::compiled_in};
  const auto part = [&](int which) {
    if (is_array) return graph.load(stream_of(symbol, Stream::Role::input, bound.type), which, Range::of(bound.type));
    return builder().source(
        {.op = Op::number, .type = bound.small ? Type::i32 : part_of(bound.type), .detail = which, .source = symbol},
        bound.small ? Range{1 - small_integer, small_integer - 1} : Range{});
  };
  const Kind kind = is_array ? Kind::element(bound.type) : Kind::of_number(bound.type);
  return {adopted({kind, part(0), is_complex(bound.type) ? part(1) : Term()}),
          is_array ? origin::axes : origin::open_number};
}

Stream Workshop::stream_of(int symbol, Stream::Role role, Type type) const {
  const Dims& order = syntax.symbols[symbol].index_axes;
  return {role, type, symbol, std::ranges::is_sorted(order) ? Dims() : order};
}

// With no index in its subscripts, an output is an element's own only if there is just one element.
Symbol::Writing Workshop::writing_of(int symbol) const {
  const Symbol::Writing writing = syntax.symbols[symbol].writing;
  return writing == Symbol::Writing::owned && signature.rank > syntax.index_count ? Symbol::Writing::scattered
                                                                                  : writing;
}

bool Workshop::starts_as_bound(int symbol) const {
  const Symbol& name = syntax.symbols[symbol];
  if (!name.is_output || name.writing != Symbol::Writing::whole) return false;
  return name.read_whole || (!syntax.reads_old_outputs && name.is_read_back && (name.is_input || name.is_conditional));
}

Places Workshop::places(std::span<const Subscript> subscripts, const Dims& sizes, std::string_view name) const {
  Places places;
  const bool has_whole_axes = std::ranges::any_of(subscripts, [](const Subscript& it) { return !it; });
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (const Subscript& subscript = subscripts[axis]) {
      if (has_whole_axes) subscript->scalar("a subscript beside :");
      places.shape = common_shape(places.shape, subscript->shape, name);
      places.origin |= subscript->origin;
    } else if (sizes[axis] < 0) {
      fail(Status::limit, "a vector may have 1,024 values, but axis {} of {} is longer: loop over it", axis, name);
    } else {
      places.shape.push_back(sizes[axis]);
    }
  }
  const i64 count = checked_tensor_shape(places.shape).product();
  places.coordinates.resize(count);
  for (i64 axis = 0, step = count; axis < sizes.size(); ++axis) {
    const i64 size = sizes[static_cast<int>(axis)];
    const Tensor given = subscripts[axis] ? broadcast(*subscripts[axis], places.shape) : Tensor();
    if (!subscripts[axis]) step /= size;
    for (i64 at = 0; at < count; ++at)
      places.coordinates[at].push_back(subscripts[axis] ? given.items[at]
                                                        : whole_number(builder().integer(at / step % size)));
  }
  return places;
}

Places Workshop::places_in_array(std::span<const Subscript> subscripts, int symbol) const {
  const BindingClass& array = signature.bindings[symbol];
  const std::string& name = syntax.symbols[symbol].name;
  if (subscripts.size() != array.rank)
    fail(Status::shape, "{} has rank {}, but is given {} coordinates", name, array.rank, subscripts.size());
  Dims sizes;
  for (int axis = 0; axis < array.rank; ++axis) sizes.push_back(array.fixed[axis]);
  return places(subscripts, sizes, name);
}

Tensor as_inferred(const Tensor& value, const Inferred& type) {
  if (common_shape(value.shape, type.shape, "the assignment") != type.shape)
    fail(Status::shape, "a value of shape {} does not fit shape {}", to_text(value.shape), to_text(type.shape));
  Tensor result = broadcast(value, type.shape);
  for (Value& item : result.items) item = promoted(item, type.kind);
  return result;
}

}  // namespace graft::formula
