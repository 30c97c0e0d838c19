// The language's reductions, in terms of the few reducers that the back ends have.
#include "formula/functions/reductions.h"

#include "formula/functions/operators.h"

namespace graft::formula {
namespace {

using Reduce = Reducer::Kind;

class ReductionLowering {
 public:
  ReductionLowering(Graph& graph, int stage, Term count, Type index_type)
      : graph_(graph), stage_(stage), count_(count), index_type_(index_type) {}

  Value run(Reduction reduction, const Value& value) {
    const Kind element{value.type(), false, value.kind.narrow && !value.kind.number, value.kind.single};
    const Value x = promoted(value, arithmetic(element));
    const Kind total = is_integer(x.type()) && x.type() != Type::u64 ? Kind::element(Type::i64) : x.kind;
    const Kind truth = Kind::element(Type::boolean);
    if (reduction >= Reduction::amin && reduction <= Reduction::argmax) require_not_complex(x, name_of(reduction));
    switch (reduction) {
      case Reduction::sum: return sum(total, x);
      case Reduction::prod: return product(total, x);
      case Reduction::mean: return mean(x);
      case Reduction::var: return variance(promoted(x, floating(x.kind)));
      case Reduction::std: {
        const Value squared = variance(promoted(x, floating(x.kind)));
        return {squared.kind, apply(Op::sqrt, squared.real)};
      }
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
  Term reduce(Reduce kind, Term first, Term second = {}, int part = 0) {
    return graph_.builder.source({.op = Op::reduce,
                                  .type = Reducer{kind, first.type()}.result_type(),
                                  .operands = {first.id, second.id, -1},
                                  .detail = part,
                                  .source = number_in(graph_.reducers, {kind, stage_}),
                                  .varies = true});
  }

  Term position() {
    return graph_.load({Stream::Role::position, index_type_, static_cast<int>(graph_.stages[stage_].reduced_axes)}, 0,
                       {});
  }

  Value sum(Kind kind, const Value& x) {
    const Term real = reduce(Reduce::sum, x.real);
    return {kind, real, x.imaginary ? reduce(Reduce::sum, x.imaginary) : Term()};
  }

  Value product(Kind kind, const Value& x) {
    if (!x.imaginary) return {kind, reduce(Reduce::product, x.real)};
    const Term real = reduce(Reduce::complex_product, x.real, x.imaginary);
    return {kind, real, reduce(Reduce::complex_product, x.real, x.imaginary, 1)};
  }

  // Integers whose sum could pass 64 bits are summed as reals.
  Value mean(const Value& x) {
    const bool exact = is_integer(x.type()) && x.real.range().fits_i32();
    const Value total =
        sum(floating(x.kind), exact || !is_integer(x.type()) ? x : promoted(x, Kind::element(Type::f64)));
    return {total.kind, cast(total.real, Type::f64) / count_, total.imaginary ? total.imaginary / count_ : Term()};
  }

  Value variance(const Value& x) {
    Term squares = reduce(Reduce::squared_deviations, x.real);
    if (x.imaginary) squares = squares + reduce(Reduce::squared_deviations, x.imaginary);
    return {x.kind.part(), squares / count_};
  }

  Graph& graph_;
  int stage_;
  Term count_;
  Type index_type_;
};

template <class Combine>
Value folded(std::span<const Value> items, Combine combine) {
  Value result = items.front();
  for (const Value& item : items.subspan(1)) result = combine(result, item);
  return result;
}

Value place_of_extreme(std::span<const Value> items, bool largest, std::string_view name) {
  Builder& builder = *items[0].real.builder;
  Value best = items[0];
  Term place = builder.integer(0);
  for (i64 at = 1; at < std::ssize(items); ++at) {
    Term wins =
        (largest ? comparison(Op::less, best, items[at], name) : comparison(Op::less, items[at], best, name)).real;
    if (!is_integer(best.type())) wins = wins | (is_nan(items[at].real) & negation(is_nan(best.real)));
    best = choice(wins, items[at], best);
    place = select(wins, builder.integer(at), place);
  }
  return {Kind::of_number(Type::i64), place};
}

Value reduce_items(Reduction reduction, std::vector<Value> items) {
  const std::string_view name = name_of(reduction);
  const auto plus = [](const Value& a, const Value& b) { return add_or_subtract(Op::add, a, b); };
  const Value count{Kind::of_number(Type::i64), items[0].real.builder->integer(std::ssize(items))};
  if (reduction >= Reduction::any) {
    for (Value& item : items) item = {item.kind.truth(), is_true(item)};
  }
  switch (reduction) {
    case Reduction::sum:
    case Reduction::count: return promoted(folded(items, plus), arithmetic(items[0].kind));
    case Reduction::prod: return promoted(folded(items, product), arithmetic(items[0].kind));
    case Reduction::mean: return quotient(folded(items, plus), count);
    case Reduction::amin:
    case Reduction::all:
      return folded(items, [&](const Value& a, const Value& b) { return extreme(Op::min, a, b, name); });
    case Reduction::amax:
    case Reduction::any:
      return folded(items, [&](const Value& a, const Value& b) { return extreme(Op::max, a, b, name); });
    case Reduction::argmin:
    case Reduction::argmax: return place_of_extreme(items, reduction == Reduction::argmax, name);
    default: break;
  }
  const Value mean = reduce_items(Reduction::mean, items);
  for (Value& item : items) {
    const Value step = add_or_subtract(Op::subtract, item, mean);
    item = {step.kind.part(), step.real * step.real};
    if (step.imaginary) item.real = item.real + step.imaginary * step.imaginary;
  }
  const Value variance = reduce_items(Reduction::mean, items);
  return reduction == Reduction::var ? variance : Value{variance.kind, apply(Op::sqrt, variance.real)};
}

}  // namespace

int level_of(const Value& value) {
  const auto level = [](Term part) { return part ? part.builder->entries()[part.id].level : 0; };
  return std::max({level(value.real), level(value.imaginary), level(value.as_real)});
}

Reduced reduce_domain(Graph& graph, Reduction reduction, const Value& value, const Stage& stage, Term count,
                      Type index_type) {
  const int number = number_in(graph.stages, stage);
  return {ReductionLowering(graph, number, count, index_type).run(reduction, value), number};
}

Tensor reduce_tensor(Reduction reduction, const Tensor& tensor, const std::optional<std::vector<i32>>& axes) {
  Dims kept = axes ? tensor.shape : Dims::filled(tensor.shape.size(), 1);
  Dims shape = axes ? tensor.shape : Dims();
  Dims reduced = axes ? checked_axes(*axes, tensor.shape.size(), "the reduction's axes") : Dims();
  std::ranges::sort(reduced, std::greater());
  for (const i64 axis : reduced) {
    kept[static_cast<int>(axis)] = 1;
    shape.erase(static_cast<int>(axis));
  }
  std::vector<std::vector<Value>> lines(shape.product());
  const Dims strides = packed_strides(kept);
  for (i64 at = 0; at < std::ssize(tensor.items); ++at) {
    i64 line = 0, rest = at;
    for (int axis = kept.size() - 1; axis >= 0; rest /= tensor.shape[axis--])
      line += rest % tensor.shape[axis] % kept[axis] * strides[axis];
    lines[line].push_back(tensor.items[at]);
  }
  Tensor result(shape, {});
  for (std::vector<Value>& line : lines) result.items.push_back(reduce_items(reduction, std::move(line)));
  return result;
}

}  // namespace graft::formula
