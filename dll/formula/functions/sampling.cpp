#include "formula/functions/sampling.h"

#include "formula/functions/operators.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

constexpr int most_taps = 256;

// One of the positions that are read along an axis.
struct Tap {
  Term offset, inside;
  i64 step = 0;  // added to the offset for free, so that neighbours share one address
};

struct Axis {
  std::vector<Tap> taps;
  Term fraction = {};  // of the way from one middle tap to the other
};

class Sampler {
 public:
  Sampler(Graph& graph, const Signature& signature, const Node& node, bool is_single)
      : builder_(graph.builder),
        signature_(signature),
        node_(node),
        array_(signature.bindings[node.symbol]),
        index_type_(signature.wide ? Type::i64 : Type::i32),
        kind_(Kind::element(array_.type)),
        gathered_(number_in(graph.gathered, {node.symbol, array_.type,
                                             node.at_own_index ? Gathered::Use::read_in_place : Gathered::Use::read})),
        finite_(builder_.boolean(true)) {
    kind_.single = is_single;
    if (node.sampling >= Sampling::linear) kind_ = floating(kind_);
  }

  Value run(std::span<const Value> coordinates, const Value* fill) {
    if (fill) fill_ = *fill;
    std::size_t taps = 1;
    for (const Value& coordinate : coordinates) {
      axes_.push_back(make_axis(coordinate));
      taps *= axes_.back().taps.size();
      if (taps > most_taps) fail(Status::limit, "cubic interpolates along at most 4 axes");
    }
    return or_fill(finite_, interpolate(0, {Term(), builder_.boolean(true)}));
  }

 private:
  Axis make_axis(const Value& coordinate) {
    if (node_.sampling == Sampling::subscript) require_integer(coordinate, "a subscript");
    require_not_complex(coordinate, "a coordinate");
    if (is_integer(coordinate.type())) return {{make_tap(converted(coordinate, Type::i64).real)}};
    Term at = coordinate.real;
    if (node_.border == Border::constant && !fill_) {
      at = select(is_finite(at), at, at.like(-4));  // Every tap is then outside, and no test outlives the reads.
    } else {
      finite_ = finite_ & is_finite(at);
    }
    if (node_.sampling == Sampling::nearest) return {{make_tap(builder_.saturate(at, index_type_))}};
    const Term whole = apply(Op::floor, at);
    Term first = builder_.saturate(whole, index_type_);
    // Stepping off the end of the integers lands outside the array, which is right only for a constant border.
    if (node_.border != Border::constant) first = clamp(first, -0.99 * largest_index(), 0.99 * largest_index());
    // A GPU rounds slowly, and this way only once. Where the integer has saturated, both taps are outside.
    const bool converts_back = node_.border == Border::constant && node_.sampling == Sampling::linear &&
                               !signature_.wide && at.type() == Type::f32 && !fill_;
    Axis axis{.fraction = cast(at - (converts_back ? cast(first, at.type()) : whole), machine_type(kind_.type))};
    const int reach = node_.sampling == Sampling::cubic ? 2 : 1;
    for (int step = 1 - reach; step <= reach; ++step) {
      axis.taps.push_back(
          make_tap(step == 0 ? first : builder_.wrapping(Op::add, first, cast(first.like(step), first.type()))));
    }
    return axis;
  }

  f64 largest_index() const { return signature_.wide ? 0x1p63 : 0x1p31; }

  Tap make_tap(Term at) {
    const auto axis = static_cast<int>(axes_.size());
    const Term size = size_of_axis(builder_, signature_, node_.symbol, axis);
    if (node_.border != Border::constant) at = folded(at, size);
    // Checked whatever the border: an empty array has nowhere to fold to.
    const Term inside = array_.is_trusted ? builder_.boolean(true) : apply(Op::below, at, size);
    if (axis + 1 == array_.rank && array_.packed_rows) {
      const auto [base, step] = at.split_step();
      return {cast(base, index_type_), inside, step};
    }
    const Term stride =
        builder_.source({.op = Op::stride, .type = index_type_, .detail = axis, .source = node_.symbol});
    return {builder_.wrapping(Op::multiply, cast(at, index_type_), stride), inside};
  }

  Term folded(Term at, Term size) const {
    if (node_.border == Border::nearest) return min(max(at, at.like(0)), size - 1);
    const auto wrapped = [&](Term period) {
      return floor_division({Kind::of_number(Type::i64), at}, {Kind::of_number(Type::i64), period}, "").remainder.real;
    };
    if (node_.border == Border::wrap) return wrapped(size);
    const Term period = node_.border == Border::reflect ? 2 * size : max(2 * size - 2, size.like(1));
    const Term phase = wrapped(period);
    return min(phase, period - phase - (node_.border == Border::reflect ? 1 : 0));
  }

  Value or_fill(Term condition, const Value& value) const {
    const Value zero = converted({Kind::of_number(Type::i64), builder_.integer(0)}, kind_.type);
    return choice(condition, value, fill_ ? *fill_ : zero);
  }

  Value read(const Tap& tap) const {
    const Term offset = tap.offset ? tap.offset : cast(builder_.integer(0), index_type_);
    const auto part = [&](int which) {
      return builder_.source({Op::gather,
                              machine_type(array_.type),
                              {offset.id, tap.inside.id, -1},
                              tap.step * part_count(array_.type) + which,
                              gathered_},
                             Range::of(array_.type));
    };
    const Value element =
        promoted({Kind::element(array_.type), part(0), is_complex(array_.type) ? part(1) : Term()}, kind_);
    return fill_ ? or_fill(tap.inside, element) : element;
  }

  Value interpolate(std::size_t axis, const Tap& so_far) const {
    if (axis == axes_.size()) return read(so_far);
    std::vector<Value> values;
    for (const Tap& tap : axes_[axis].taps) {
      const Term offset = so_far.offset ? builder_.wrapping(Op::add, so_far.offset, tap.offset) : tap.offset;
      values.push_back(interpolate(axis + 1, {offset, so_far.inside & tap.inside, tap.step}));
    }
    if (values.size() == 1) return values[0];
    const auto blend = [&](Term Value::*part) {
      const Term t = cast(axes_[axis].fraction, values[0].real.type());
      if (values.size() == 2) return apply(Op::multiply_add, t, values[1].*part - values[0].*part, values[0].*part);
      // Catmull-Rom, as weighted steps from the second tap, so that a flat array stays exactly flat.
      const std::array weights{-0.5 * t * (1 - t) * (1 - t), Term(), t * (0.5 + t * (2 - 1.5 * t)),
                               -0.5 * t * t * (1 - t)};
      Term sum = values[1].*part;
      for (const int at : {0, 2, 3})
        sum = apply(Op::multiply_add, weights[at], values[at].*part - values[1].*part, sum);
      return sum;
    };
    return {values[0].kind, blend(&Value::real), values[0].imaginary ? blend(&Value::imaginary) : Term()};
  }

  Builder& builder_;
  const Signature& signature_;
  const Node& node_;
  const BindingClass& array_;
  Type index_type_;
  Kind kind_;
  int gathered_;
  Term finite_;
  std::optional<Value> fill_;
  std::vector<Axis> axes_;
};

}  // namespace

Term size_of_axis(Builder& builder, const Signature& signature, int symbol, int axis) {
  if (const i16 fixed = signature.bindings[symbol].fixed[axis]; fixed != BindingClass::open)
    return builder.integer(fixed);
  return builder.source(
      {.op = Op::size, .type = signature.wide ? Type::i64 : Type::i32, .detail = axis, .source = symbol},
      {0, signature.wide ? 0x1p48 : small_integer - 1});
}

Value sample(Graph& graph, const Signature& signature, const Node& node, std::span<const Value> coordinates,
             const Value* fill, bool is_single) {
  return Sampler(graph, signature, node, is_single).run(coordinates, fill);
}

Location locate(Builder& builder, const Signature& signature, int symbol, std::span<const Value> subscripts,
                bool is_dense) {
  const Type index_type = signature.wide ? Type::i64 : Type::i32;
  Location place{cast(builder.integer(0), index_type), builder.boolean(true)};
  for (int axis = 0; axis < std::ssize(subscripts); ++axis) {
    require_integer(subscripts[axis], "a subscript");
    const Term at = converted(subscripts[axis], Type::i64).real, size = size_of_axis(builder, signature, symbol, axis);
    place.valid = place.valid & apply(Op::below, at, size);
    Term step = cast(at, index_type);
    if (is_dense) {
      place.offset = builder.wrapping(Op::multiply, place.offset, cast(size, index_type));
    } else if (axis + 1 < std::ssize(subscripts) || !signature.bindings[symbol].packed_rows) {
      step = builder.wrapping(Op::multiply, step,
                              builder.source({.op = Op::stride, .type = index_type, .detail = axis, .source = symbol}));
    }
    place.offset = axis == 0 ? step : builder.wrapping(Op::add, place.offset, step);
  }
  return place;
}

}  // namespace graft::formula
