// The language's reductions, in terms of the few reducers that the back ends have.
#include "formula/graph/graph.h"

namespace graft::formula {
namespace {

using Reduce = Reducer::Kind;

class ReductionLowering {
 public:
  ReductionLowering(Graph& graph, const Signature& signature, u32 axes)
      : graph_(graph), signature_(signature), axes_(axes) {}

  Value run(Reduction reduction, const Value& value) {
    const Kind element{value.type(), false, value.kind.narrow && !value.kind.number};
    const Value x = promoted(value, arithmetic(element));
    const Kind total = is_integer(x.type()) && x.type() != Type::u64 ? Kind::element(Type::i64) : x.kind;
    const Kind truth = Kind::element(Type::boolean);
    if (reduction >= Reduction::amin && reduction <= Reduction::argmax) require_not_complex(x, name_of(reduction));
    switch (reduction) {
      case Reduction::sum: return sum(total, x);
      case Reduction::prod: return product(total, x);
      case Reduction::mean: return mean(x);
      case Reduction::var: return variance(promoted(x, floating(x.kind)));
      case Reduction::amin: return {element, reduce(Reduce::minimum, x.real)};
      case Reduction::amax: return {element, reduce(Reduce::maximum, x.real)};
      case Reduction::argmin: return {Kind::element(Type::i64), reduce(Reduce::first_minimum, x.real, position())};
      case Reduction::argmax: return {Kind::element(Type::i64), reduce(Reduce::first_maximum, x.real, position())};
      case Reduction::any: return {truth, reduce(Reduce::maximum, cast(is_true(value), Type::i32)) > 0};
      case Reduction::all: return {truth, reduce(Reduce::minimum, cast(is_true(value), Type::i32)) > 0};
      case Reduction::count: break;
    }
    return {Kind::element(Type::i64), reduce(Reduce::sum, cast(is_true(value), Type::i32))};
  }

 private:
  Term reduce(Reduce kind, Term first, Term second = {}) {
    graph_.reducers.push_back({kind, first.type(), {first.id, second.id}});
    return result(0);
  }

  // Of the latest reducer.
  Term result(int part) {
    const auto reducer = static_cast<int>(graph_.reducers.size()) - 1;
    return graph_.builder.source({.op = Op::result,
                                  .type = graph_.reducers.back().result_type(),
                                  .detail = part,
                                  .source = reducer,
                                  .varies = true});
  }

  Term position() { return graph_.load({Stream::Role::position, signature_.wide ? Type::i64 : Type::i32, 0}, 0, {}); }

  Term element_count() {
    Term count = graph_.builder.real(Type::f64, 1);
    for (int axis = 0; axis < signature_.rank; ++axis) {
      if (axes_ >> axis & 1)
        count = count * cast(graph_.builder.source({.op = Op::extent, .type = Type::i64, .detail = axis}), Type::f64);
    }
    return count;
  }

  Value sum(Kind kind, const Value& x) {
    const Term real = reduce(Reduce::sum, x.real);
    return {kind, real, x.imaginary ? reduce(Reduce::sum, x.imaginary) : Term()};
  }

  Value product(Kind kind, const Value& x) {
    if (!x.imaginary) return {kind, reduce(Reduce::product, x.real)};
    const Term real = reduce(Reduce::complex_product, x.real, x.imaginary);
    return {kind, real, result(1)};
  }

  // Integers whose sum could pass 64 bits are summed as reals.
  Value mean(const Value& x) {
    const bool exact = is_integer(x.type()) && x.real.range().fits_i32();
    const Value total =
        sum(floating(x.kind), exact || !is_integer(x.type()) ? x : promoted(x, Kind::element(Type::f64)));
    const Term count = element_count();
    return {total.kind, cast(total.real, Type::f64) / count, total.imaginary ? total.imaginary / count : Term()};
  }

  Value variance(const Value& x) {
    Term spread = reduce(Reduce::spread, x.real);
    if (x.imaginary) spread = spread + reduce(Reduce::spread, x.imaginary);
    return {x.kind.part(), spread / element_count()};
  }

  Graph& graph_;
  const Signature& signature_;
  u32 axes_;
};

}  // namespace

Value lower_reduction(Graph& graph, const Signature& signature, Reduction reduction, u32 axes, const Value& argument) {
  return ReductionLowering(graph, signature, axes).run(reduction, argument);
}

}  // namespace graft::formula
